/** Narrow numbers on the host. */
import type { NarrowScalar, NarrowType } from '../types.ts';

export const bitsIn = (type: NarrowType): 8 | 16 => (type[1] === '8' ? 8 : 16);

export const HALF_SIGN = 0x8000;
export const HALF_INFINITY = 0x7c00;
export const HALF_NAN = 0x7e00;
export const HALF_SMALLEST_NORMAL = 0x400;

const cell = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));
/** Adding this leaves a double no room for a fraction. */
const ROUNDER = 0x10000000000000;

/** The nearest half, in one rounding. */
function halfBitsOf(value: number): number {
  if (Number.isNaN(value)) return HALF_NAN;
  cell.setFloat64(0, value);
  const top = cell.getUint16(0);
  // Counted from the subnormals' binade, in which one step is 2^-24.
  const binade = Math.min(Math.max(((top & 0x7fff) >> 4) - 1009, 0), 30);
  const steps = (Math.abs(value) * 0x1000000) / (1 << binade) + ROUNDER - ROUNDER;
  return Math.min((binade << 10) + steps, HALF_INFINITY) | (top & HALF_SIGN);
}

function halfValueOf(bits: number): number {
  const size = bits & (HALF_SIGN - 1);
  if (size > HALF_INFINITY) return NaN;
  const binade = Math.max((size >> 10) - 1, 0);
  const value = ((size - (binade << 10)) * (1 << binade)) / 0x1000000;
  return (size === HALF_INFINITY ? Infinity : value) * (bits & HALF_SIGN ? -1 : 1);
}

/** The low bits of a word that hold `value`: halves round to nearest and integers wrap. */
export function narrowBitsOf(scalar: NarrowScalar, value: number): number {
  return scalar === 'f16' ? halfBitsOf(value) : value & ((1 << bitsIn(scalar)) - 1);
}

export function narrowValueOf(scalar: NarrowScalar, bits: number): number {
  if (scalar === 'f16') return halfValueOf(bits);
  const spare = 32 - bitsIn(scalar);
  return scalar[0] === 'i' ? (bits << spare) >> spare : (bits << spare) >>> spare;
}
