/** Keys cross main memory once, into buckets. A task then sorts each bucket in its cache, by digits. */
import type { Engine } from '@isobit/engine';
import {
  input,
  kernel,
  output,
  range,
  storage,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  when,
  workgroupArray,
  type Handles,
  type Value,
  type Writable,
} from '@isobit/ir';
import { kernelName } from '../names.ts';
import type { Word } from '../ordering.ts';
import { dealIntoBuckets, TASK, type Buckets } from './buckets.ts';
import type { Sorted, Sorter, SortJob } from './job.ts';
import { keyOfRank, rankArguments, rankOfKey, rankParameters } from './ranks.ts';
import { advance, eachFour, eachQuad } from './runs.ts';

const DIGIT_BITS = 12;
const DIGITS = 1 << DIGIT_BITS;
export const SORT_SCRATCH_BYTES = 0x10000;
/** Up to this many keys are one bucket. */
const MOST_UNDEALT = 1 << 15;
const TASKS_PER_THREAD = 16;

const bucketParameters = {
  ...rankParameters,
  buckets: uniform(u32),
  bucketsPerTask: uniform(u32),
  stride: uniform(u32),
  starts: input(u32),
  keys: storage(u32),
  values: storage(u32),
  spareKeys: storage(u32),
  spareValues: storage(u32),
};
type Given = Handles<typeof bucketParameters>;

/** Keys and their values, from `first` on. */
interface Run {
  readonly keys: Writable<'u32'>;
  readonly values: Writable<'u32'> | undefined;
  readonly first: Word;
}

/** Turns keys into ranks in place, and gives the least and the greatest. */
function rankKeys(given: Given, first: Word, end: Word): Word[] {
  const [least, most] = [variable(u32x4(0xffffffff), 'least'), variable(u32x4(0), 'most')];
  eachQuad(given.keys, first, end, (quad, at) => {
    const ranks = rankOfKey(given, quad);
    given.keys.put(at, ranks);
    least.set(least.min(ranks.and(given.mask) as Value as Value<'u32x4'>));
    most.set(most.max(ranks.and(given.mask) as Value as Value<'u32x4'>));
  });
  return [least.lanes().reduce((a, b) => a.min(b)), most.lanes().reduce((a, b) => a.max(b))];
}

/** Sorts by one digit. `digitMask` leaves out the bits that do not count. */
function moveByDigit(from: Run, to: Run, size: Word, shift: Word, digitMask: Word): void {
  const next = workgroupArray(u32, DIGITS, 'next');
  const digitsOf = (ranks: readonly Word[]): Word[] =>
    ranks.map((rank) => rank.shr(shift).and(digitMask));
  const [end, digits] = [from.first.add(size), digitMask.add(1)];
  range(0, digits, (digit) => next.put(digit, u32x4(0)), { step: 4 });
  eachFour(from.keys, from.first, end, (ranks) => void advance(next, digitsOf(ranks)));
  const total = variable(to.first, 'total');
  range(0, digits, (digit) => {
    const count = next.at(digit);
    next.put(digit, total);
    total.set(total.add(count));
  });
  eachFour(from.keys, from.first, end, (ranks, at) =>
    advance(next, digitsOf(ranks)).forEach((place, k) => {
      to.keys.put(place, ranks[k]);
      to.values?.put(place, from.values!.at(at.add(k)));
    }),
  );
}

/** Digits are taken in turn from the bits in which the ranks differ, to the spare run and back. */
function sortBucket(given: Given, home: Run, spare: Run, size: Word): void {
  const end = home.first.add(size);
  const [least, most] = rankKeys(given, home.first, end);
  const bits = u32(32).sub(most.sub(least).leadingZeros()).named('bits');
  // With few keys, long tables of digits would cost more than further passes.
  const widest = u32(32).sub(size.leadingZeros()).clamp(4, DIGIT_BITS);
  const passes = bits.add(widest).sub(1).div(widest).named('passes');
  const width = bits.add(passes).sub(1).div(passes.max(1)).named('width');
  eachQuad(home.keys, home.first, end, (ranks, at) => home.keys.put(at, ranks.sub(least)));
  range(0, passes, (pass) => {
    const shift = pass.mul(width).named('shift');
    const digitMask = u32(1).shl(bits.sub(shift).min(width)).sub(1).named('digitMask');
    when(
      pass.and(1).eq(0),
      () => moveByDigit(home, spare, size, shift, digitMask),
      () => moveByDigit(spare, home, size, shift, digitMask),
    );
  });
  when(passes.and(1).eq(1), () => {
    for (const name of ['keys', 'values'] as const) {
      const [from, to] = [spare[name], home[name]];
      if (!from || !to) continue;
      eachQuad(from, spare.first, spare.first.add(size), (quad, at) =>
        to.put(at.sub(spare.first).add(home.first), quad),
      );
    }
  });
  eachQuad(home.keys, home.first, end, (ranks, at) =>
    home.keys.put(at, keyOfRank(given, ranks.add(least))),
  );
}

const sortBuckets = variants((hasValues: boolean) =>
  kernel(
    kernelName('sortBuckets', hasValues && 'withValues'),
    bucketParameters,
    (given, task) => {
      const { keys, spareKeys, bucketsPerTask } = given;
      const [values, spareValues] = hasValues ? [given.values, given.spareValues] : [];
      const startOf = (bucket: Word): Word => given.starts.at(bucket.mul(given.stride));
      const firstBucket = task.mul(bucketsPerTask);
      // All of a task's buckets use the start of its share, so the rest is seldom even touched.
      const spare = { keys: spareKeys, values: spareValues, first: startOf(firstBucket) };
      range(firstBucket, firstBucket.add(bucketsPerTask).min(given.buckets), (bucket) => {
        const [first, end] = [startOf(bucket), startOf(bucket.add(1))];
        when(end.sub(first).gt(1), () =>
          sortBucket(given, { keys, values, first }, spare, end.sub(first)),
        );
      });
    },
    TASK,
  ),
);

const numberKeys = variants(() =>
  kernel('numberKeys', { positions: output(u32) }, (_, position) => ({ positions: position })),
);

function asOneBucket(engine: Engine, { keys, payload, values }: SortJob, target: Sorted): Buckets {
  engine.copy(keys, target.keys);
  if (payload === 'words') engine.copy(values, target.values);
  if (payload === 'positions') engine.run(numberKeys(), keys.length, { positions: target.values });
  const starts = engine.allocate(u32, 2);
  engine.fill(starts, keys.length, 1);
  return { buckets: 1, stride: 1, starts };
}

export const byBuckets: Sorter = (engine, job) => {
  const [{ length }, hasValues] = [job.keys, job.payload !== 'none'];
  const [keys, values, spareKeys, spareValues] = [true, hasValues, true, hasValues].map((isUsed) =>
    engine.scratch(u32, isUsed ? length : 0),
  );
  const deal = length > MOST_UNDEALT ? dealIntoBuckets : asOneBucket;
  const dealt = deal(engine, job, { keys, values });
  const bucketsPerTask = Math.ceil(dealt.buckets / (TASKS_PER_THREAD * engine.info.threads));
  engine.run(sortBuckets(hasValues), Math.ceil(dealt.buckets / bucketsPerTask), {
    ...{ ...rankArguments(job), ...dealt, bucketsPerTask },
    ...{ keys, values, spareKeys, spareValues },
  });
  return { keys, values };
};
