export * from './clamped.ts';
export * from './constructors.ts';
export { roundToHalf, roundWiderToHalf } from './halves.ts';
export { bitsIn } from './numbers.ts';
export { GIVEN, packedKernel, packingOf, type PackedBuffer, type Packing } from './pack.ts';
export { supportNarrowTypes } from './support.ts';
export { wideBitsOf, widen } from './widen.ts';
