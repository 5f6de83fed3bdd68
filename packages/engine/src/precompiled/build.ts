/** Compiled code suits only the build that made it. The bundler puts a digest of the sources here. */
export const BUILD: string = 'source';
