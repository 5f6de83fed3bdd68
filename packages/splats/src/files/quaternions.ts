/**
 * Stores a unit quaternion, given three components in order and the place of the one left out.
 * `wPlace` is where w comes in that order: first (0) or last (3).
 */
export function storeSmallestThree(
  rows: Float32Array,
  at: number,
  wPlace: 0 | 3,
  omitted: number,
  a: number,
  b: number,
  c: number,
): void {
  const shift = 4 - wPlace;
  rows[at + ((omitted + shift) & 3)] = Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c));
  rows[at + (((omitted > 0 ? 0 : 1) + shift) & 3)] = a;
  rows[at + (((omitted > 1 ? 1 : 2) + shift) & 3)] = b;
  rows[at + (((omitted > 2 ? 2 : 3) + shift) & 3)] = c;
}

/** A component between -√½ and √½, from the low ten bits of a word. */
export const tenBitComponent = (word: number): number => ((word & 1023) / 1023 - 0.5) * Math.SQRT2;
