import { u32x4 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { select, type Value } from '../builder/value.ts';
import type { Type, WithScalar } from '../types.ts';
import { polynomial } from './approximation.ts';
import { bitsOf, floatOf, SIGN } from './float-bits.ts';
import { laneWise, type Float, type Word } from './lane-wise.ts';
import { log } from './logarithm.ts';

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

// With `p` the chance of lying nearer to zero and `w = -log(1 - p^2)`, these give the variate over `p`.
/** In powers of `w - 2.5`, for `w` up to 5. */
const CENTRE = [
  2.1233134, 0.34880203, -0.005907498, -0.0017716038, 0.00030862473, -7.049373e-6, -4.857897e-6,
  6.6652865e-7, 2.9836148e-8, -1.29878766e-8,
];
/** In powers of `sqrt(w) - 3.5`, beyond. */
const TAIL = [
  4.717089, 1.424635, 0.004632712, -0.0029243624, 0.0015560219, -0.0009327158, 0.00058645965,
  -0.0003699106, 0.00013506677, 3.3974095e-5, -3.175636e-5,
];

/**
 * Random words as standard normal variates, one from each: the quantile of `(word + 1/2) / 2^32`.
 * So they lie within 6.34 of zero. Each is within 4 ulp.
 */
export const normalVariate = /* @__PURE__ */ laneWise(
  'normalVariate',
  ['u32'],
  (word) => {
    const odd = select(word.ge(SIGN), word, word.not()).shl(1).or(1);
    const [p, beyond] = [odd, odd.neg()].map((count): Float =>
      count.to('f32').mul(1 / 0x100000000),
    );
    const w = log(beyond.mul(p.add(1))).abs();
    const ratio = select(
      w.lt(5),
      polynomial(w.sub(2.5), CENTRE),
      polynomial(w.sqrt().sub(3.5), TAIL),
    );
    return floatOf(bitsOf(p.mul(ratio)).or(word.not().and(SIGN)));
  },
  { names: ['word'] },
) as <T extends WithScalar<Type, 'u32'>>(words: Value<T>) => Value<WithScalar<T, 'f32'>>;
