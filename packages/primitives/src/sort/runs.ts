/**
 * Loops over a run of keys. Counters often repeat, so a processor learns to hold loads back until the
 * addresses of earlier stores are known. Several keys are therefore loaded before any is counted.
 */
import { range, u32, workgroupArray, type Readable, type Writable } from '@isobit/ir';
import { times } from '../names.ts';
import type { Word } from '../ordering.ts';

const CHUNK = 256;
const GROUP = 8;

/** Visits the words from `first` to `end` four at a time, and the last few singly. */
export function eachQuad(
  words: Readable<'u32'>,
  first: Word,
  end: Word,
  visit: (quad: Word, at: Word) => void,
): void {
  const lastQuad = end.sub(end.sub(first).and(3)).named('lastQuad');
  range(first, lastQuad, (at) => visit(words.vectorAt(at, 4) as never, at), { step: 4 });
  range(lastQuad, end, (at) => visit(words.at(at), at));
}

/** Visits some keys in fours, with the place of the first. */
export function eachFour(
  keys: Readable<'u32'>,
  first: Word,
  end: Word,
  visit: (keys: Word[], at: Word) => void,
): void {
  const lastFour = end.sub(end.sub(first).and(3)).named('lastFour');
  range(
    first,
    lastFour,
    (at) =>
      visit(
        times(4, (k) => keys.at(at.add(k))),
        at,
      ),
    { step: 4 },
  );
  range(lastFour, end, (at) => visit([keys.at(at)], at));
}

/** Visits digits in groups. For those that take many steps, which a loop of its own works out in vectors. */
export function eachGroup(
  keys: Readable<'u32'>,
  [first, end]: readonly Word[],
  digitOf: (keys: Word) => Word,
  visit: (digits: Word[], at: Word) => void,
): void {
  const digits = workgroupArray(u32, CHUNK, 'digits');
  const visitChunk = (start: Word): void => {
    const size = end.sub(start).min(CHUNK).named('size');
    const grouped = size.and(~(GROUP - 1) >>> 0).named('grouped');
    const four = (k: Word): void => digits.put(k, digitOf(keys.vectorAt(start.add(k), 4) as never));
    range(0, grouped, four, { step: 4 });
    const group = (k: Word): void =>
      visit(
        times(GROUP, (member) => digits.at(k.add(member))),
        start.add(k),
      );
    range(0, grouped, group, { step: GROUP });
    range(start.add(grouped), start.add(size), (at) => visit([digitOf(keys.at(at))], at));
  };
  range(first, end, visitChunk, { step: CHUNK });
}

/** Adds one to a counter for each digit, and gives what each held. */
export function advance(counters: Writable<'u32'>, digits: readonly Word[]): Word[] {
  return digits.map((digit) => {
    const place = counters.at(digit).named('place');
    counters.put(digit, place.add(1));
    return place;
  });
}
