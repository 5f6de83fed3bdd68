/**
 * A radix sort in which a workgroup marks its keys in one bit set for each digit. A key's rank is
 * the number of marks before its own, so a block takes two barriers.
 */
import {
  barrier,
  kernel,
  localIndex,
  range,
  u32,
  variable,
  variants,
  when,
  workgroupArray,
  workgroupAtomics,
  workgroupIndex,
  type Readable,
} from '@isobit/ir';
import type { Word } from '../ordering.ts';
import { sortKernelName, type Payload, type KeyOrder, type Sorter } from './job.ts';
import { countParameters, digitOf, moveKey, moveParameters, radixSorter } from './radix.ts';

const DIGIT_BITS = 6;
/** One for each digit. */
const MEMBERS = 64;
const BLOCK = 1024;
const MARK_WORDS = 32;

export const RADIX_LIMITS = { workgroupSize: MEMBERS, workgroupBytes: 16384 };

/** Visits this member's keys. Neighbouring members read neighbouring words. */
function eachKey(keys: Readable<'u32'>, visit: (key: Word, source: Word) => void): void {
  const first = workgroupIndex().mul(BLOCK).named('first');
  const end = first.add(BLOCK).min(keys.length).named('end');
  range(first.add(localIndex()), end, (source) => visit(keys.at(source).named('key'), source), {
    step: MEMBERS,
    name: 'source',
  });
}

const count = variants((order: KeyOrder) =>
  kernel(
    sortKernelName('countGroupDigits', order),
    countParameters,
    (given) => {
      const seen = workgroupAtomics(u32, MEMBERS, 'seen');
      eachKey(given.keys, (key) => seen.update('add', digitOf(given, order, key), 1));
      barrier();
      const digit = localIndex().named('ownDigit');
      given.counts.put(digit.mul(given.blocks).add(workgroupIndex()), seen.at(digit));
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

const move = variants((order: KeyOrder, payload: Payload) =>
  kernel(
    sortKernelName('moveGroupKeys', order, payload),
    moveParameters,
    (given) => {
      const marks = workgroupAtomics(u32, MARK_WORDS * MEMBERS, 'marks');
      const places = workgroupArray(u32, MARK_WORDS * MEMBERS, 'places');
      const markOf = (key: Word, source: Word): { cell: Word; bit: Word } => ({
        cell: source
          .div(32)
          .rem(MARK_WORDS)
          .mul(MEMBERS)
          .add(digitOf(given, order, key))
          .named('cell'),
        bit: u32(1).shl(source).named('bit'),
      });

      eachKey(given.keys, (key, source) => {
        const { cell, bit } = markOf(key, source);
        marks.update('or', cell, bit);
      });
      barrier();
      const digit = localIndex().named('ownDigit');
      when(digit.le(given.digitMask), () => {
        const next = variable(
          given.starts.at(digit.mul(given.blocks).add(workgroupIndex())),
          'next',
        );
        range(0, MARK_WORDS, (word) => {
          const cell = word.mul(MEMBERS).add(digit).named('cell');
          places.put(cell, next.get());
          next.set(next.add(marks.at(cell).countOnes()));
        });
      });
      barrier();
      eachKey(given.keys, (key, source) => {
        const { cell, bit } = markOf(key, source);
        const place = places.at(cell).add(marks.at(cell).and(bit.sub(1)).countOnes());
        moveKey(given, payload, { key, source, place: place.named('place') });
      });
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

export const byWorkgroupRadix: Sorter = /* @__PURE__ */ radixSorter({
  members: MEMBERS,
  shape: () => ({ blockSize: BLOCK, digitBits: DIGIT_BITS }),
  count,
  move,
});
