import { expect } from 'vitest';
import { Dice } from '../../../conformance/src/dice.ts';

export * as oracle from '../../../conformance/src/cases/primitives-oracles.ts';
export {
  backends,
  onEachBackend,
  onEachBackendIfDeep,
  openEngine,
  takesRepeats,
} from '../../../test/engines.ts';
export { Dice };

export const NONE = 0xffffffff;

/** Either side of a run, a share, a pass's fan, and each strategy's tile. */
export const LENGTHS = [0, 1, 7, 8, 9, 33, 129, 1024, 2047, 2049, 8192, 8193, 16385, 35001];

export function fill(Type, length, make) {
  const array = new Type(length);
  for (let k = 0; k < length; k++) array[k] = make(k);
  return array;
}

export function words(length, seed = 1, bound = 2 ** 32) {
  const dice = new Dice(seed);
  return fill(Uint32Array, length, () => dice.below(bound));
}

export const integers = (length, seed) => new Int32Array(words(length, seed).buffer);

/** Of both signs and many sizes, so that another order gives another sum. */
export function floats(length, seed = 1, lowest = -6, highest = 6) {
  const dice = new Dice(seed);
  return new Float32Array(fill(Uint32Array, length, () => dice.floatBits(lowest, highest)).buffer);
}

export const EDGE_FLOATS = Float32Array.of(
  ...[1, 0, -0, Infinity, -1e-45, 3.4e38, 1e-45, -Infinity, -1, -3.4e38, 0, -0, 1e-38],
);

export const lane = (array, lanes, which) => array.filter((_, word) => word % lanes === which);

/** Compares a buffer element by element, telling zeros apart, and disposes of it. */
export async function expectHolds(buffer, expected, what = '') {
  const actual = await buffer.read();
  buffer.dispose();
  expect(actual.length, `${what}: length`).toBe(expected.length);
  let at = 0;
  while (at < actual.length && Object.is(actual[at], expected[at])) at++;
  expect(actual[at], `${what}: element ${at} of ${actual.length}`).toBe(expected[at]);
}
