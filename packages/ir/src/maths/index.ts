/**
 * Functions for kernels, made of exact operations and so the same on every back end. No float
 * operation inside them leaves the normal range: subnormals are raised out of it as integers.
 */
export { exp, exp2, tanh } from './exponential.ts';
export { dot, length } from './geometry.ts';
export { packHalves, unpackHalves } from './half-floats.ts';
export type { BinaryFloatFunction, FloatFunction } from './lane-wise.ts';
export { log, log2, pow } from './logarithm.ts';
export { philox, unitFloat } from './random.ts';
export { reciprocal, rsqrt } from './reciprocals.ts';
export { atan2, cos, sin, tan } from './trigonometry.ts';
export { add64, mul64, mulWide } from './wide-integers.ts';
