/** Functions for kernels, made of exact operations and so the same on every back end. */
export * from './bit-fields.ts';
export * from './common.ts';
export * from './derived.ts';
export { exp, exp2, tanh } from './exponential.ts';
export * from './exponents.ts';
export * from './fixed-point.ts';
export * from './geometry.ts';
export {
  packHalves,
  packHalves as pack2x16float,
  unpackHalves,
  unpackHalves as unpack2x16float,
} from './half-floats.ts';
export { log, log10, log2, pow } from './logarithm.ts';
export * from './packing.ts';
export * from './random.ts';
export { reciprocal, rsqrt, rsqrt as inverseSqrt } from './reciprocals.ts';
export { floatRemainder } from './remainder.ts';
export * from './subgroups.ts';
export type { LaneFunction } from './arguments.ts';
export type { BinaryFloatFunction, FloatFunction } from './lane-wise.ts';
export { atan2, cos, sin, tan } from './trigonometry.ts';
export { add64, mul64, mulWide } from './wide-integers.ts';
