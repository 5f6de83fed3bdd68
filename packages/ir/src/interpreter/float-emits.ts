/** What the floats that are emitted to one word make of it. */
import { fromBits, fromWords, toBits, toWords } from '../bits.ts';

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

/** How far below the last bit of the largest addend a sum of doubles still counts. */
export const DOUBLE_SUM_GUARD_BITS = 42;

/** Each addend is cut towards zero to that unit. Their exact sum is rounded once. */
function sumOfDoubles(words: readonly number[], numbers: readonly number[]): number {
  const wild = numbers.filter((x) => !Number.isFinite(x));
  if (wild.length > 0) return wild.reduce((a, b) => a + b);
  const parts = (fromWords('u64', words) as bigint[]).map((bits) => {
    const field = Number((bits >> 52n) & 0x7ffn);
    const significand = BigInt.asUintN(52, bits) | (field > 0 ? 1n << 52n : 0n);
    return { sign: bits >> 63n ? -1n : 1n, exponent: Math.max(field, 1), significand };
  });
  const peak = parts.reduce((most, { exponent }) => Math.max(most, exponent), 1);
  const unit = Math.max(peak - DOUBLE_SUM_GUARD_BITS, 1);
  const sum = parts.reduce(
    (total, { sign, exponent, significand }) =>
      total + sign * (significand << BigInt(exponent - unit)),
    0n,
  );
  // The unit is at least the least subnormal, so only the conversion rounds.
  return Number(sum) * scaleOf(unit);
}

const scaleOf = (field: number): number =>
  field > 52 ? powerOfTwo(field - 1075) : powerOfTwo(field - 1) * Number.MIN_VALUE;

/** The first two words are the old value. */
export function combineDoubles(op: string, words: readonly number[]): number[] {
  const numbers = fromWords('f64', words) as number[];
  const result =
    op === 'add'
      ? sumOfDoubles(words, numbers)
      : numbers.reduce((a, b) => Math[op as 'min' | 'max'](a, b));
  return toWords('f64', result);
}
