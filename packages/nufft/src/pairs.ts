/** Numbers of about 104 bits on the host, for phases that must outlast many whole turns. */

/** The number `high + low`. */
export type Pair = readonly [high: number, low: number];

export const TURNS_PER_RADIAN: Pair = [0.15915494309189535, -9.839338337591243e-18];

const WORD = 0x100000000;
const SPLITTER = 0x8000001;

/** The leading 26 bits, and the rest. */
export function halvesOf(x: number): Pair {
  const scale = Math.abs(x) > 1e290 ? WORD : 1;
  const spread = SPLITTER * (x / scale);
  const leading = (spread - (spread - x / scale)) * scale;
  return [leading, x - leading];
}

export function difference(a: number, b: number): Pair {
  const high = a - b;
  const share = high - a;
  return [high, a - (high - share) - (b + share)];
}

export function product([a, aLow]: Pair, [b, bLow]: Pair): Pair {
  const [[a1, a2], [b1, b2], high] = [halvesOf(a), halvesOf(b), a * b];
  return [high, a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2 + (a * bLow + aLow * b)];
}

export function quotient([a, aLow]: Pair, divisor: Pair): Pair {
  const high = a / divisor[0];
  const [taken, takenLow] = product([high, 0], divisor);
  return [high, (a - taken - takenLow + aLow) / divisor[0]];
}

/** The angle that is left of some turns, in radians. */
export const restOfTurns = ([high, low]: Pair): number =>
  2 * Math.PI * (high - Math.round(high) + (low - Math.round(low)));

/** Coordinates as fractions of a turn, each in three words, the highest first. */
export interface Turns {
  readonly fractions: Uint32Array;
}

/** `turnsAt` gives no more than a few turns. */
export function turnsFrom(length: number, turnsAt: (at: number) => Pair): Turns {
  const fractions = new Uint32Array(3 * length);
  for (let at = 0; at < length; at++) {
    const [high, low] = turnsAt(at);
    const first = Math.round(high * WORD);
    const rest = (high * WORD - first + low * WORD) * WORD;
    const second = Math.floor(rest);
    fractions[3 * at] = first + Math.floor(second / WORD);
    fractions[3 * at + 1] = second;
    fractions[3 * at + 2] = Math.min((rest - second) * WORD, WORD - 1);
  }
  return { fractions };
}
