/** How a length is cut up. It depends on the length alone, because it decides the bits. */

const ODD_RADICES = [31, 29, 23, 19, 17, 13, 11, 7, 5, 3];
/** The longest transform that is done in one sweep, and so must fit a core's cache. */
const LONGEST_SWEEP = 4096;
/** Each part of a longer one. */
const LONGEST_PART = 2048;

/** The prime factors that have butterflies, largest first, and what is left. */
function factorise(length: number): { primes: number[]; rest: number } {
  const primes: number[] = [];
  let rest = length;
  for (const prime of [...ODD_RADICES, 2])
    for (; rest % prime === 0; rest /= prime) primes.push(prime);
  return { primes, rest };
}

export function hasLargePrime(length: number): boolean {
  return factorise(length).rest > 1;
}

/** The radix of each stage of a sweep, in order. */
export function radicesOf(length: number): number[] {
  const { primes } = factorise(length);
  const radices: number[] = [];
  let twos = primes.filter((prime) => prime === 2).length;
  while (twos > 0) {
    const taken = twos === 4 ? 2 : Math.min(twos, 3);
    radices.push(1 << taken);
    twos -= taken;
  }
  return [...radices, ...primes.filter((prime) => prime !== 2)];
}

/** Those of every fast length, in the order of their stages. */
const USUAL_RADICES = [8, 4, 2, 5, 3];

/** The usual radices and those of some other primes, in the order of their stages. */
export const radicesWith = (primes: readonly number[]): number[] =>
  USUAL_RADICES.toSpliced(3, 0, ...primes);

export const unusualPrimesOf = (length: number): number[] =>
  ODD_RADICES.filter((prime) => length % prime === 0 && !USUAL_RADICES.includes(prime));

/** Lengths of about equal size whose product is `length`. */
export function sweepLengthsOf(length: number): number[] {
  if (length <= LONGEST_SWEEP) return [length];
  for (let count = 2; ; count++) {
    const parts = Array<number>(count).fill(1);
    for (const prime of factorise(length).primes) parts[parts.indexOf(Math.min(...parts))] *= prime;
    if (Math.max(...parts) <= LONGEST_PART) return parts;
  }
}

/** The least length from `least` up that is a multiple of 4 with no prime factor above 5. */
export function fastLength(least: number): number {
  let best = Infinity;
  for (let fives = 4; fives < best; fives *= 5) {
    for (let threes = fives; threes < best; threes *= 3) {
      let length = threes;
      while (length < least) length *= 2;
      best = Math.min(best, length);
    }
  }
  return best;
}
