import type { Scalar } from './types.ts';

const floatCell = /* @__PURE__ */ new Float32Array(1);
const wordCell = /* @__PURE__ */ new Uint32Array(floatCell.buffer);

/** The word that holds `value`: floats round to nearest and integers wrap. */
export function toBits(scalar: Scalar, value: number): number {
  if (scalar !== 'f32') return value >>> 0;
  if (Number.isNaN(value)) return 0x7fc00000;
  floatCell[0] = value;
  return wordCell[0];
}

/** The number that a word stands for. A `bool` is 0 or 1. */
export function fromBits(scalar: Scalar, bits: number): number {
  if (scalar !== 'f32') return scalar === 'i32' ? bits | 0 : bits;
  wordCell[0] = bits;
  return floatCell[0];
}

/** Whether `value` can be written as a `scalar` without wrapping or dropping a fraction. */
export function fitsScalar(scalar: Scalar, value: number): boolean {
  if (scalar === 'f32') return typeof value === 'number';
  if (scalar === 'bool') return value === 0 || value === 1;
  return fromBits(scalar, toBits(scalar, value)) === value;
}
