/** A counting sort for each digit, in which each task walks one long block. */
import { kernel, range, u32, variants, workgroupArray, type Handles } from '@isobit/ir';
import { times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { sortKernelName, type Payload, type KeyOrder, type Sorter } from './job.ts';
import { countParameters, digitOf, moveKey, moveParameters, radixSorter } from './radix.ts';

const MOST_DIGIT_BITS = 11;
const DIGITS = 2048;
/** Below this, clearing and scanning wide counts costs more than another pass. */
const LEAST_FOR_WIDE_DIGITS = 1 << 14;
const LEAST_BLOCK = 1 << 15;
const BLOCKS_PER_THREAD = 4;

type Block = Pick<Handles<typeof countParameters>, 'keys' | 'blockSize'>;

/** Visits a block's keys in order, loading several ahead of their use. */
function eachKey(
  { keys, blockSize }: Block,
  block: Word,
  visit: (key: Word, at: Word) => void,
): void {
  const first = block.mul(blockSize).named('first');
  const size = keys.length.sub(first).min(blockSize).named('size');
  const lastQuad = first.add(size.and(0xfffffffc)).named('lastQuad');
  const quad = (at: Word): void =>
    times(4, (k) => keys.at(at.add(k))).forEach((key, k) => visit(key, at.add(k)));
  range(first, lastQuad, quad, { step: 4 });
  range(lastQuad, first.add(size), (at) => visit(keys.at(at), at));
}

const count = variants((order: KeyOrder) =>
  kernel(
    sortKernelName('countTaskDigits', order),
    countParameters,
    (given, block) => {
      const seen = workgroupArray(u32, DIGITS, 'seen');
      eachKey(given, block, (key) => {
        const digit = digitOf(given, order, key);
        seen.put(digit, seen.at(digit).add(1));
      });
      range(0, given.digitMask.add(1), (digit) =>
        given.counts.put(digit.mul(given.blocks).add(block), seen.at(digit)),
      );
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

const move = variants((order: KeyOrder, payload: Payload) =>
  kernel(
    sortKernelName('moveTaskKeys', order, payload),
    moveParameters,
    (given, block) => {
      const next = workgroupArray(u32, DIGITS, 'next');
      range(0, given.digitMask.add(1), (digit) =>
        next.put(digit, given.starts.at(digit.mul(given.blocks).add(block))),
      );
      eachKey(given, block, (key, source) => {
        const digit = digitOf(given, order, key);
        const place = next.at(digit).named('place');
        next.put(digit, place.add(1));
        moveKey(given, payload, { key, source, place });
      });
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

export const byTaskRadix: Sorter = /* @__PURE__ */ radixSorter({
  members: 1,
  shape: ({ info }, length) => ({
    blockSize: Math.max(Math.ceil(length / (BLOCKS_PER_THREAD * info.threads)), LEAST_BLOCK),
    digitBits: length < LEAST_FOR_WIDE_DIGITS ? 8 : MOST_DIGIT_BITS,
  }),
  count,
  move,
});
