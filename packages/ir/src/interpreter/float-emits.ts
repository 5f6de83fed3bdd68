/** What the floats that are emitted to one word make of it. */
import { fromBits, toBits } from '../bits.ts';

const NAN = 0x7fc00000;

/** Subnormals share the scale of the smallest normals. */
const exponentOf = (bits: number): number => Math.max((bits >>> 23) & 0xff, 1);

/** `2^exponent`, for a whole one. Unlike `**`, this is exact in every JavaScript engine. */
const powerOfTwo = (exponent: number): number =>
  exponent < 0 ? 1 / powerOfTwo(-exponent) : Number(1n << BigInt(exponent));

/** The first word is the old value. */
function sumOf(words: readonly number[], numbers: readonly number[]): number {
  const wild = numbers.filter((x) => !Number.isFinite(x));
  if (wild.length > 0) return wild.reduce((a, b) => a + b);
  const peak = words.reduce((most, bits) => Math.max(most, exponentOf(bits)), 1);
  const unit = powerOfTwo(peak - 126 - (31 + Math.clz32(words.length - 1)));
  const units = (x: number): bigint => BigInt(Math.sign(x) * Math.round(Math.abs(x) / unit));
  const sum = numbers.reduce((total, x) => total + units(x), 0n);
  // A double would round a longer sum a first time, so its last bits become one that says they exist.
  const isLong = (sum < 0n ? -sum : sum) >> 50n > 0n;
  return Number(isLong && sum & 0xffffn ? (sum & ~0xffffn) | 0x8000n : sum) * unit;
}

export function combineFloatWords(op: string, old: number, emitted: readonly number[]): number {
  const words = [old, ...emitted];
  const numbers = words.map((bits) => fromBits('f32', bits));
  const result =
    op === 'add'
      ? sumOf(words, numbers)
      : numbers.reduce((a, b) => Math[op as 'min' | 'max'](a, b));
  return Number.isNaN(result) ? NAN : toBits('f32', result);
}
