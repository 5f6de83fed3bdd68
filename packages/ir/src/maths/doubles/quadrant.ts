/** Reduces an angle of any size to a number of quarter turns and a rest within about pi/4. */
import { variable, when } from '../../builder/control.ts';
import { select } from '../../builder/value.ts';
import { wordLike, type Word } from '../lane-wise.ts';
import { bitsOf, exponentOf, twoTo, type Double, type Long } from './exponents.ts';
import { exactSum, orderedSum, pairLike, pairOf, product, sum, type Pair } from './pairs.ts';

export interface Reduced extends Pair {
  /** Only its two lowest bits count. */
  readonly quarters: Word;
}

/** pi/2 in parts. The first three have 33 bits, so their multiples up to 2^20 are exact. */
const QUARTER_TURN_PARTS = [
  1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32,
];
const QUARTER_TURN = [Math.PI / 2, 6.123233995736766e-17];
const LARGEST_MODERATE = 0x100000;

/** The binary digits of 2/pi, after 34 zeros. */
const TWO_OVER_PI = [
  0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea, 0xf7aef158,
  0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf, 0xba208d7d, 0x4baed121,
  0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e, 0xc7fe25ff, 0xf7816603,
  0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b, 0x5d49eeb1, 0xfaf97c5e,
  0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11,
];
/** No double is nearer than 2^-62 of a quarter turn to a whole number of them, so six words are enough. */
const WORDS = 6;

/** For a finite, positive angle. Large angles are rare, so only they pay for the long way. */
export function reduceAngle(size: Double): Reduced {
  const near = reduceModerate(size.min(LARGEST_MODERATE));
  const [quarters, high, low] = [
    variable(near.quarters, 'quarters'),
    variable(near.high, 'rest'),
    variable(near.low, 'restLow'),
  ];
  const isLarge = size.gt(LARGEST_MODERATE);
  when(
    isLarge.lanes().reduce((any, lane) => any.or(lane)),
    () => {
      const far = reduceLarge(size.max(LARGEST_MODERATE));
      quarters.set(select(isLarge, far.quarters, near.quarters));
      high.set(select(isLarge, far.high, near.high));
      low.set(select(isLarge, far.low, near.low));
    },
  );
  return { quarters: quarters.get(), high: high.get(), low: low.get() };
}

function reduceModerate(x: Double): Reduced {
  const whole = x.mul(2 / Math.PI).round();
  const [first, second, third, fourth] = QUARTER_TURN_PARTS.map((part) => whole.mul(-part));
  const coarse = exactSum(x.add(first), second);
  const fine = exactSum(coarse.high, third);
  const rest = orderedSum(fine.high, coarse.low.add(fine.low).add(fourth));
  return { quarters: whole.to('u32'), ...rest };
}

/** The digits from `position` on, the lowest word first. A function has no arrays, so it selects. */
function digitsFrom(position: Word): Long[] {
  let words = TWO_OVER_PI.map((word) => wordLike(position, word));
  for (let step = 16; step >= 1; step /= 2) {
    const [skips, all] = [position.and(32 * step).ne(0), words];
    words = all.slice(step).map((later, k) => select(skips, later, all[k]));
  }
  const count = position.and(31);
  return words
    .slice(0, WORDS)
    .map((word, k) => word.shl(count).or(words[k + 1].shr(1).shr(count.xor(31))))
    .map((word) => word.to('u64'))
    .toReversed();
}

const lowWord = (long: Long): Long => long.and(0xffffffff);

/** Multiplies by some digits of 2/pi in integers. Earlier digits would only add whole turns. */
function reduceLarge(size: Double): Reduced {
  const bits = bitsOf(size);
  const digits = digitsFrom(exponentOf(size).sub(20).to('u32'));
  const turns: Long[] = [];
  [lowWord(bits), bits.shr(32).and(0xfffff).or(0x100000)].forEach((factor, row) => {
    let carry: Long | number = 0;
    for (let k = row; k < WORDS; k++) {
      const total: Long = factor
        .mul(digits[k - row])
        .add(turns[k] ?? 0)
        .add(carry);
      [turns[k], carry] = [lowWord(total), total.shr(32)];
    }
  });

  // Below the two bits of quarter turns lies a signed fraction of one.
  const [top, ...lower] = turns.map((word) => word.to('u32')).toReversed();
  const fraction = lower.reduce(
    (total, word, k) => sum(total, pairOf(word.to('f64').mul(twoTo(-62 - 32 * k)))),
    pairOf(top.shl(2).bitcast('i32').to('f64').mul(twoTo(-32))),
  );
  const { high, low } = product(fraction, pairLike(size, QUARTER_TURN));
  return { quarters: top.add(1 << 29).shr(30), ...orderedSum(high, low) };
}
