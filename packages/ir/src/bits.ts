import { named, narrow } from './narrow-types.ts';
import { isNarrow, isWide, type Scalar } from './types.ts';

const floatCell = /* @__PURE__ */ new Float32Array(1);
const wordCell = /* @__PURE__ */ new Uint32Array(floatCell.buffer);

const wideCell = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The word that holds a `value` of up to 32 bits: floats round to nearest and integers wrap. */
export function toBits(scalar: Scalar, value: number): number {
  if (isNarrow(scalar)) return named(narrow.toBits)(scalar, value);
  if (scalar !== 'f32') return value >>> 0;
  if (Number.isNaN(value)) return 0x7fc00000;
  floatCell[0] = value;
  return wordCell[0];
}

/** The number that a word stands for. A `bool` is 0 or 1. */
export function fromBits(scalar: Scalar, bits: number): number {
  if (isNarrow(scalar)) return named(narrow.fromBits)(scalar, bits);
  if (scalar !== 'f32') return scalar === 'i32' ? bits | 0 : bits;
  wordCell[0] = bits;
  return floatCell[0];
}

/** `toBits` for a scalar of any size. The low word comes first. */
export function toWords(scalar: Scalar, value: number | bigint): number[] {
  if (!isWide(scalar)) return [toBits(scalar, Number(value))];
  if (Number.isNaN(value)) return [0, 0x7ff80000];
  if (scalar === 'f64') wideCell.setFloat64(0, Number(value));
  else wideCell.setBigInt64(0, BigInt(value));
  return [wideCell.getUint32(4), wideCell.getUint32(0)];
}

/** The numbers that some words stand for. 64-bit integers are `bigint`s. */
export function fromWords(scalar: Scalar, words: readonly number[]): (number | bigint)[] {
  if (!isWide(scalar)) return words.map((word) => fromBits(scalar, word));
  return Array.from({ length: words.length / 2 }, (_, lane) => {
    wideCell.setUint32(4, words[2 * lane]);
    wideCell.setUint32(0, words[2 * lane + 1]);
    if (scalar === 'f64') return wideCell.getFloat64(0);
    return scalar === 'i64' ? wideCell.getBigInt64(0) : wideCell.getBigUint64(0);
  });
}

/**
 * Whether `value` can be written as a `scalar` without wrapping or dropping a fraction. Past 2^53 a
 * number may have lost its last bits already, so only a `bigint` will do.
 */
export function fitsScalar(scalar: Scalar, value: number | bigint): boolean {
  if (scalar[0] === 'f') return typeof value === 'number';
  if (isWide(scalar)) {
    const isWhole = typeof value === 'bigint' || Number.isSafeInteger(value);
    return isWhole && fromWords(scalar, toWords(scalar, value))[0] === BigInt(value);
  }
  if (scalar === 'bool') return value === 0 || value === 1;
  return fromBits(scalar, toBits(scalar, Number(value))) === value;
}
