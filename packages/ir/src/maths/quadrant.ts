/** Reduces an angle of any size to a number of quarter turns and a rest within about pi/4. */
import { variable, when } from '../builder/control.ts';
import { select } from '../builder/value.ts';
import { nearestInteger, smallToFloat, type Wide } from './approximation.ts';
import { addFlag, floatOf, FRACTION, hasSign, power, SIGN, SMALLEST_NORMAL } from './float-bits.ts';
import { literalLike, type Word } from './lane-wise.ts';

export interface Reduced extends Wide {
  /** Only its two lowest bits count. */
  readonly quarters: Word;
}

/** pi/2 in parts. The first three have at most 14 bits, so their multiples up to 1023 are exact. */
const QUARTER_TURN = [1.5708008, -4.4703484e-6, 1.589433e-8, -1.0746346e-12];
/** The binary digits of 2/pi, after 32 zeros. */
const TWO_OVER_PI = [
  0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
];
const QUARTER_PI_FIXED = 0xc90fdaa2;

/** For the bits of a finite, positive angle. Angles above 1024 are rare, so only they pay for the long way. */
export function reduceAngle(size: Word): Reduced {
  const near = reduceModerate(size.min(power(10)));
  const [quarters, high, low] = [
    variable(near.quarters, 'quarters'),
    variable(near.high, 'rest'),
    variable(near.low, 'restLow'),
  ];
  const isLarge = size.gt(power(10));
  when(
    isLarge.lanes().reduce((any, lane) => any.or(lane)),
    () => {
      const far = reduceLarge(size.max(power(10)));
      quarters.set(select(isLarge, far.quarters, near.quarters));
      high.set(select(isLarge, far.high, near.high));
      low.set(select(isLarge, far.low, near.low));
    },
  );
  return { quarters: quarters.get(), high: high.get(), low: low.get() };
}

function reduceModerate(size: Word): Reduced {
  const x = floatOf(size);
  const { whole, lowBits } = nearestInteger(x.mul(2 / Math.PI));
  const [first, second, third, fourth] = QUARTER_TURN.map((part) => whole.mul(part));
  const exact = x.sub(first).sub(second);
  const high = exact.sub(third);
  return { quarters: lowBits, high, low: exact.sub(high).sub(third).sub(fourth) };
}

/** The upper word of the pair after shifting it left by less than 32. */
const shiftedIn = (upper: Word, lower: Word, count: Word): Word =>
  upper.shl(count).or(lower.shr(1).shr(count.xor(31)));

/** Multiplies by 96 digits of 2/pi in integers. Earlier digits would only add whole turns. */
function reduceLarge(size: Word): Reduced {
  const significand = size.and(FRACTION).or(SMALLEST_NORMAL);
  const position = size.shr(23).sub(120);
  const words = [0, 1, 2, 3].map((ahead) =>
    [1, 2, 3, 4].reduce(
      (word, start) => select(position.ge(32 * start), TWO_OVER_PI[start + ahead], word),
      literalLike(size, TWO_OVER_PI[ahead]),
    ),
  );
  const digits = [0, 1, 2].map((k) => shiftedIn(words[k], words[k + 1], position.and(31)));
  const carried = significand.mulHigh(digits[2]);
  const lower = significand.mul(digits[1]).add(carried);
  const upper = addFlag(
    significand.mul(digits[0]).add(significand.mulHigh(digits[1])),
    lower.lt(carried),
  );

  // Below the two bits of quarter turns lies a signed fraction of one, with at most 30 leading zeros.
  const fraction = upper.shl(2).or(lower.shr(30));
  const flip = select(hasSign(fraction), literalLike(size, 0xffffffff), 0);
  const zeros = fraction.xor(flip).leadingZeros();
  const angle = shiftedIn(fraction.xor(flip), lower.shl(2).xor(flip), zeros).mulHigh(
    QUARTER_PI_FIXED,
  );
  const unit = floatOf(literalLike(size, power(-31)).sub(zeros.shl(23)).or(flip.and(SIGN)));
  const coarse = smallToFloat(angle.shr(16)).mul(0x10000).mul(unit);
  const fine = smallToFloat(angle.and(0xffff)).mul(unit);
  const high = coarse.add(fine);
  return { quarters: upper.add(1 << 29).shr(30), high, low: coarse.sub(high).add(fine) };
}
