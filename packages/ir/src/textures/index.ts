export * from './formats.ts';
export * from './interface.ts';
export * from './over-texels.ts';
export type { SamplerTraits, TextureTraits } from './sampling.ts';
export * from './specialise.ts';
export { decodeTexel, encodeTexel, wordsTypeOf } from './texels.ts';
