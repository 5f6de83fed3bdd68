/** Integer operations, built from simpler ones for targets that lack them. */
import { select } from '../builder/value.ts';
import { addFlag } from './float-bits.ts';
import { laneWise, literalLike, type Word } from './lane-wise.ts';

/** Expanded in place, so that a literal factor is split at compile time. */
export function mulHighByHalves(a: Word, b: Word): Word {
  const [lowA, highA, lowB, highB] = [a.and(0xffff), a.shr(16), b.and(0xffff), b.shr(16)];
  const first = highA.mul(lowB).add(lowA.mul(lowB).shr(16));
  const second = lowA.mul(highB).add(first.and(0xffff));
  return highA.mul(highB).add(first.shr(16)).add(second.shr(16));
}

export const countOnesByAdding = /* @__PURE__ */ laneWise('onesIn', ['u32'], (a) => {
  const pairs = a.sub(a.shr(1).and(0x55555555));
  const nibbles = pairs.and(0x33333333).add(pairs.shr(2).and(0x33333333));
  return nibbles.add(nibbles.shr(4)).and(0x0f0f0f0f).mul(0x01010101).shr(24);
});

export function leadingZerosBySmearing(a: Word): Word {
  return [1, 2, 4, 8, 16]
    .reduce((smeared, distance) => smeared.or(smeared.shr(distance)), a)
    .not()
    .countOnes();
}

/** Unrolled, since some drivers ration a shader's loop iterations. It uses no right shift. */
export const longDivision = /* @__PURE__ */ laneWise('longDivision', ['u32', 'u32'], (a, b) => {
  let [quotient, rest] = [literalLike(a, 0), literalLike(a, 0)];
  for (let position = 31; position >= 0; position--) {
    rest = addFlag(rest.shl(1), a.and((1 << position) >>> 0).ne(0));
    const fits = rest.ge(b);
    rest = select(fits, rest.sub(b), rest);
    quotient = addFlag(quotient.shl(1), fits);
  }
  return quotient;
});
