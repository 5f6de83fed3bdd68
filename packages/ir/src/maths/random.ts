import { u32x4 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import type { Value } from '../builder/value.ts';
import type { Type, WithScalar } from '../types.ts';
import type { Word } from './lane-wise.ts';

const ROUNDS = 10;
const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57];
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85];

/**
 * Philox4x32-10: four random words that depend on the counter and the key alone. Put the seed in
 * the key, and what tells draws apart, such as the invocation and the time step, in the counter.
 */
export const philox = /* @__PURE__ */ fn(
  'philox',
  ['u32x4', 'u32x2'],
  (counter, key) => {
    let [a, b, c, d] = counter.lanes();
    for (let round = 0; round < ROUNDS; round++) {
      const [first, second] = key.lanes().map((word, k) => word.add((round * KEY_STEPS[k]) >>> 0));
      [a, b, c, d] = [
        c.mulHigh(MULTIPLIERS[1]).xor(b).xor(first),
        c.mul(MULTIPLIERS[1]),
        a.mulHigh(MULTIPLIERS[0]).xor(d).xor(second),
        a.mul(MULTIPLIERS[0]),
      ];
    }
    return u32x4(a, b, c, d);
  },
  { names: ['counter', 'key'] },
);

/** Random words as floats that are uniform over the multiples of 2^-24 from 0 up to but not including 1. */
export function unitFloat<T extends WithScalar<Type, 'u32'>>(
  words: Value<T>,
): Value<WithScalar<T, 'f32'>> {
  const unit = (words as Value as Word)
    .shr(8)
    .bitcast('i32')
    .to('f32')
    .mul(1 / 0x1000000);
  return unit as Value as Value<WithScalar<T, 'f32'>>;
}
