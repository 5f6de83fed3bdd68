import { fromBits, type Scalar } from '@isobit/ir';

/** The first position at which two runs of words differ, or at which the shorter ends. */
export function firstDifference(a: ArrayLike<number>, b: ArrayLike<number>): number | undefined {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) if (a[index] !== b[index]) return index;
  return a.length === b.length ? undefined : shared;
}

/** How many steps lie between two words: floats in ulps, with the two zeros one step apart. */
export function ulpDistance(scalar: Scalar, a: number, b: number): number {
  const rank = (bits: number): number => {
    if (scalar !== 'f32') return fromBits(scalar, bits);
    return bits < 0x80000000 ? bits : 0x7fffffff - bits;
  };
  return Math.abs(rank(a) - rank(b));
}

/** A word's bit pattern, and the number that it stands for. */
export function describeWord(scalar: Scalar, bits: number | undefined): string {
  if (bits === undefined) return 'nothing';
  const value = fromBits(scalar, bits);
  return `0x${bits.toString(16).padStart(8, '0')} (${Object.is(value, -0) ? '-0' : value})`;
}

/** Says where two runs of words first differ, if they do. */
export function describeDifference(
  scalar: Scalar,
  expected: ArrayLike<number>,
  actual: ArrayLike<number>,
): string | undefined {
  const index = firstDifference(expected, actual);
  if (index === undefined) return undefined;
  const [wanted, got] = [expected, actual].map((words) => describeWord(scalar, words[index]));
  const isComparable = scalar === 'f32' && index < Math.min(expected.length, actual.length);
  const distance = isComparable
    ? `, ${ulpDistance(scalar, expected[index], actual[index])} ulp apart`
    : '';
  return `index ${index}: expected ${wanted}, got ${got}${distance}`;
}
