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

/**
 * The inverse of `storeSmallestThree`. Gives the place of the largest component, and stores the
 * others as shares of √½, for the unit quaternion in which the largest is positive.
 */
export function smallestThree(
  rows: Float32Array,
  at: number,
  wPlace: 0 | 3,
  into: Float64Array,
): number {
  const shift = 4 - wPlace;
  let largest = 0;
  let squares = 0;
  for (let k = 0; k < 4; k++) {
    squares += rows[at + k] * rows[at + k];
    if (Math.abs(rows[at + k]) > Math.abs(rows[at + largest])) largest = k;
  }
  const factor = Math.sign(rows[at + largest]) * Math.sqrt(2 / squares);
  const omitted = (largest + wPlace) & 3;
  for (let k = 0; k < 3; k++)
    into[k] = factor * rows[at + (((k < omitted ? k : k + 1) + shift) & 3)];
  return omitted;
}

/** A component between -√½ and √½, from the low ten bits of a word. */
export const tenBitComponent = (word: number): number => ((word & 1023) / 1023 - 0.5) * Math.SQRT2;
