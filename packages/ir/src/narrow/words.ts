/** Narrow lanes, as the bits that they have in a word and as the wide values that a kernel holds. */
import { construct, u32 } from '../builder/constructors.ts';
import type { Value } from '../builder/value.ts';
import type { Float, Word } from '../maths/lane-wise.ts';
import { vectorOf, type NarrowType } from '../types.ts';
import { bitsOfHalf, halfOfBits } from './halves.ts';
import { bitsIn } from './numbers.ts';
import { wrapped } from './widen.ts';

export const lanesPerWord = (type: NarrowType): number => 32 / bitsIn(type);

export const joined = (words: readonly Word[]): Word =>
  words.length === 1 ? words[0] : construct(vectorOf('u32', words.length) as 'u32', words);

/** A word, with the lane at `place` brought to its low bits. */
export function lowered(type: NarrowType, word: Word, place: Word | number): Word {
  if (typeof place !== 'number') return word.shr(place.mul(bitsIn(type)));
  return place === 0 ? word : word.shr(place * bitsIn(type));
}

/** The values in the low bits of some words. */
export function decoded(type: NarrowType, words: readonly Word[]): Value {
  if (type[0] === 'f') return halfOfBits(joined(words));
  return wrapped(type, joined(words).bitcast((type[0] === 'i' ? 'i32' : 'u32') as 'u32'));
}

/** The bits of each lane of a value that fits in `type`. */
export function encoded(type: NarrowType, value: Value): Word[] {
  if (type[0] === 'f') return bitsOfHalf(value as Float).lanes();
  const word = (value as Word).bitcast('u32');
  return (type[0] === 'i' ? word.and((1 << bitsIn(type)) - 1) : word).lanes();
}

/** Lays encoded lanes end to end. */
export function packed(type: NarrowType, lanes: readonly Word[]): Word[] {
  const perWord = lanesPerWord(type);
  return Array.from({ length: lanes.length / perWord }, (_, word) =>
    lanes
      .slice(word * perWord, (word + 1) * perWord)
      .reduce((sum, lane, place) => sum.or(lane.shl(place * bitsIn(type)))),
  );
}

/** The bits of a word that hold its first `lanes` lanes, which may be more than it has. */
export function maskOfFirst(type: NarrowType, lanes: Word): Word {
  // In two steps, since a shift by 32 is no shift.
  const half = lanes.min(lanesPerWord(type)).mul(bitsIn(type) / 2);
  return u32(1).shl(half).shl(half).sub(1);
}
