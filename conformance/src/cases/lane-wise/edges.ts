import { toBits, type Scalar } from '@isobit/ir';

const floats = (...values: number[]): number[] => values.map((value) => toBits('f32', value));

const INTEGERS = [
  0, 1, 2, 3, 7, 31, 32, 33, 91, 768, 0xffff, 0x10000, 0x1000001, 0x1000003, 0x7fffffc0, 0x7fffffff,
  0x80000000, 0x80000001, 0x80000080, 0xfffffff9, 0xfffffffe, 0xffffffff,
];

/** Subnormals, the smallest normal, infinities, the one NaN, and a signalling NaN with a sign. */
const EXTREMES = [
  1, 0x80000003, 0x007fffff, 0x00800000, 0x7f800000, 0xff800000, 0x7fc00000, 0xff800123,
];

/** Operands on which implementations tend to go wrong. */
export function edgesOf(scalar: Scalar): number[] {
  if (scalar !== 'f32') return scalar === 'bool' ? [0, 1] : INTEGERS;
  return [
    ...floats(
      0,
      -0,
      1,
      -1,
      0.1,
      -0.25,
      0.49999997,
      -0.5,
      1.0000001,
      1.5,
      -2.5,
      3,
      1.9999999,
      5.9604645e-8,
    ),
    ...floats(
      8388607.5,
      -8388609,
      16777216,
      2147483520,
      2147483648,
      -2147483904,
      4294967040,
      4294967296,
    ),
    0x00800001,
    0x8c7fffff,
    0x7effffff,
    0xff7fffff,
    ...EXTREMES,
  ];
}

/** Constants for which compilers have short cuts. */
export function literalsOf(scalar: Scalar): number[] {
  if (scalar === 'f32') return floats(0, -0, 1, -1, 1e-44, NaN, 3, 0.1);
  return scalar === 'bool' ? [0, 1] : [0, 1, 7, 32, 0x80000000, 0xffffffff];
}
