/** The package as it was just bundled, with the types of its sources. */
const built = <M>(name: string): Promise<M> =>
  import(new URL(`../../dist/node/${name}.js`, import.meta.url).href);

export const isobit = await built<typeof import('../../src/index.ts')>('index');
export const graph = await built<typeof import('../../src/graph.ts')>('graph');
export const nufft = await built<typeof import('../../src/nufft.ts')>('nufft');
export const primitives = await built<typeof import('../../src/primitives.ts')>('primitives');
export const splats = await built<typeof import('../../src/splats.ts')>('splats');
export const stitch = await built<typeof import('../../src/stitch.ts')>('stitch');
export const lcc = await built<typeof import('../../src/lcc.ts')>('lcc');
