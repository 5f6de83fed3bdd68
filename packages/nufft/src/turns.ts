/** Angles as fractions of a turn, from arithmetic that every JavaScript engine rounds alike. */
import { variants } from '@isobit/ir';
import { exponentOfNumber, timesPowerOfTwo } from './powers-of-two.ts';

const TAYLOR_TERMS = 8;

/** The cosine and sine of `turns` whole circles. */
export function unitCircle(turns: number): [cosine: number, sine: number] {
  const fraction = turns - Math.floor(turns);
  const quarters = Math.round(4 * fraction);
  const angle = 2 * Math.PI * (fraction - quarters / 4);
  const square = angle * angle;
  let [cosine, sine] = [1, 1];
  for (let order = 2 * TAYLOR_TERMS; order > 0; order -= 2) {
    cosine = 1 - cosine * (square / (order * (order - 1)));
    sine = 1 - sine * (square / (order * (order + 1)));
  }
  const sign = quarters & 2 ? -1 : 1;
  sine *= sign * angle;
  cosine *= sign;
  return quarters & 1 ? [-sine, cosine] : [cosine, sine];
}

function arccotangent(x: bigint, one: bigint): bigint {
  let sum = 0n;
  for (let [power, order] = [one / x, 1n]; power !== 0n; order += 2n) {
    sum += power / order;
    power /= -x * x;
  }
  return sum;
}

const PRECISION = 1280n;

const turnsPerRadian = variants(() => {
  const one = 1n << PRECISION;
  return (one * one) / (32n * arccotangent(5n, one) - 8n * arccotangent(239n, one));
});

/** The fraction of a turn that whole·2^exponent radians leave: 128 bits, the high word first. */
function wordsOfTurns(whole: bigint, exponent: number): number[] {
  const turns = (whole * turnsPerRadian()) >> (PRECISION - BigInt(exponent + 128));
  return [96n, 64n, 32n, 0n].map((places) => Number(BigInt.asUintN(32, turns >> places)));
}

/** The same for `radians`·2^`exponent`. */
export function turnsOfProduct(radians: number, exponent: number): number[] {
  const places = exponentOfNumber(radians) - 52;
  if (places === -Infinity) return [0, 0, 0, 0];
  return wordsOfTurns(BigInt(timesPowerOfTwo(radians, -places)), exponent + places);
}

/** The same for 2^exponent radians, for each exponent from `lowest`, in rows of four words. */
export function turnsOfPowers(lowest: number, count: number): Uint32Array {
  const table = new Uint32Array(4 * count);
  // A row is the one before it moved up by a bit, so only every 32nd takes long arithmetic.
  for (let first = 0; first < count; first += 32) {
    const words = [...wordsOfTurns(1n, lowest + first), wordsOfTurns(1n, lowest + first + 32)[3]];
    for (let at = 4 * first; at < 4 * Math.min(first + 32, count); at++) {
      const places = (at >> 2) - first;
      const k = at & 3;
      table[at] = (words[k] << places) | ((words[k + 1] >>> 1) >>> (31 - places));
    }
  }
  return table;
}
