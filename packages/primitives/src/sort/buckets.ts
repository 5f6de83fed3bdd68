/**
 * Deals keys, in their order, into buckets that each fit in cache. The range of a sample is cut into
 * equal cells, and a bucket is a run of cells that holds about its share of the sample.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  coerce,
  input,
  kernel,
  range,
  select,
  storage,
  u32,
  uniform,
  variable,
  variants,
  workgroupArray,
  type Handles,
} from '@isobit/ir';
import { kernelName } from '../names.ts';
import type { Word } from '../ordering.ts';
import { scan } from '../scan.ts';
import type { Payload, Sorted, SortJob } from './job.ts';
import { rankArguments, rankOfKey, rankParameters, type Ranking } from './ranks.ts';
import { advance, eachGroup } from './runs.ts';

export const TASK = { workgroupSize: 1, anyOrder: true };
const CELL_BITS = 12;
const CELLS = 1 << CELL_BITS;
/** With more, the writes to them miss the cache. Values take as many runs again. */
const MOST_BUCKETS = 512;
const BUCKET_KEYS = 1 << 11;
const SAMPLES_PER_BUCKET = 16;
const LEAST_BLOCK = 1 << 15;
const BLOCKS_PER_THREAD = 4;
const NONE = 0xffffffff;

type Bounds = readonly [low: Word, high: Word];

/** The first and last cells take whatever lies beyond the bounds. */
function cellOf(ranking: Ranking, [low, high]: Bounds, key: Word): Word {
  const rank = rankOfKey(ranking, key).and(ranking.mask);
  const shift = u32(32 - CELL_BITS).sub(
    high
      .sub(low)
      .leadingZeros()
      .min(32 - CELL_BITS),
  );
  const within = rank
    .sub(low)
    .shr(shift)
    .clamp(1, CELLS - 2);
  return select(rank.lt(low), 0, select(rank.gt(high), coerce(rank.type, CELLS - 1), within));
}

/** `table` gets each cell's bucket, and then the bounds. */
const chooseBuckets = variants(() =>
  kernel(
    'chooseBuckets',
    { ...rankParameters, buckets: uniform(u32), keys: input(u32), table: storage(u32) },
    (given) => {
      const { keys, buckets, table } = given;
      const eachSample = (visit: (key: Word) => void): void =>
        range(0, buckets.mul(SAMPLES_PER_BUCKET), (sample) =>
          visit(keys.at(sample.mul(0x9e3779b9).mulHigh(keys.length))),
        );
      const extremesBut = (others: Bounds): Bounds => {
        const [low, high] = [variable(u32(NONE), 'low'), variable(u32(0), 'high')];
        eachSample((key) => {
          const rank = rankOfKey(given, key).and(given.mask);
          low.set(select(rank.eq(others[0]), low, low.min(rank)));
          high.set(select(rank.eq(others[1]), high, high.max(rank)));
        });
        return [low.get(), high.get()];
      };
      // The least and greatest ranks are often markers, far from the rest.
      const bounds = extremesBut(extremesBut([u32(NONE), u32(0)]));
      bounds.forEach((bound, k) => table.put(CELLS + k, bound));
      const seen = workgroupArray(u32, CELLS, 'seen');
      eachSample((key) => {
        const cell = cellOf(given, bounds, key);
        seen.put(cell, seen.at(cell).add(1));
      });
      const before = variable(u32(0), 'before');
      range(0, CELLS, (cell) => {
        // Counting from its middle gives a crowded cell a bucket to itself.
        const middle = before.add(seen.at(cell).shr(1));
        table.put(cell, middle.div(SAMPLES_PER_BUCKET).min(buckets.sub(1)));
        before.set(before.add(seen.at(cell)));
      });
    },
    TASK,
  ),
);

/** A block is a run of the input. Counts and starts lie bucket by bucket, with the blocks in order within each. */
const blockParameters = {
  ...rankParameters,
  buckets: uniform(u32),
  blocks: uniform(u32),
  blockSize: uniform(u32),
  table: input(u32),
  keys: input(u32),
};

function eachInBlock(
  given: Handles<typeof blockParameters>,
  block: Word,
  visit: (cells: Word[], at: Word) => void,
): void {
  const { keys, table, blockSize } = given;
  const bounds = [table.at(CELLS), table.at(CELLS + 1)] as const;
  const first = block.mul(blockSize).named('first');
  const end = first.add(blockSize).min(keys.length);
  eachGroup(
    keys,
    [first, end],
    (quad) => cellOf(given, bounds, quad),
    (cells, at) =>
      visit(
        cells.map((cell) => cell.and(CELLS - 1)),
        at,
      ),
  );
}

const countBuckets = variants(() =>
  kernel(
    'countBuckets',
    { ...blockParameters, counts: storage(u32) },
    (given, block) => {
      const seen = workgroupArray(u32, CELLS, 'seen');
      eachInBlock(given, block, (cells) => void advance(seen, cells));
      range(0, CELLS, (cell) => {
        const place = given.table.at(cell).mul(given.blocks).add(block);
        given.counts.put(place, given.counts.at(place).add(seen.at(cell)));
      });
    },
    TASK,
  ),
);

const dealKeys = variants((payload: Payload) =>
  kernel(
    kernelName('dealKeys', payload !== 'none' && kernelName('with', payload)),
    {
      ...blockParameters,
      starts: input(u32),
      values: input(u32),
      dealtKeys: storage(u32),
      dealtValues: storage(u32),
    },
    (given, block) => {
      const [bucketOf, next] = [CELLS, MOST_BUCKETS].map((size) => workgroupArray(u32, size));
      range(0, CELLS, (cell) => bucketOf.put(cell, given.table.at(cell)));
      range(0, given.buckets, (bucket) =>
        next.put(bucket, given.starts.at(bucket.mul(given.blocks).add(block))),
      );
      eachInBlock(given, block, (cells, first) => {
        const buckets = cells.map((cell) => bucketOf.at(cell).and(MOST_BUCKETS - 1));
        advance(next, buckets).forEach((place, k) => {
          const at = first.add(k);
          given.dealtKeys.put(place, given.keys.at(at));
          if (payload !== 'none')
            given.dealtValues.put(place, payload === 'words' ? given.values.at(at) : at);
        });
      });
    },
    TASK,
  ),
);

export interface Buckets {
  readonly buckets: number;
  /** A bucket starts at every `stride`th of `starts`, and one more ends the last. */
  readonly stride: number;
  readonly starts: DeviceBuffer<'u32'>;
}

export function dealIntoBuckets(engine: Engine, job: SortJob, target: Sorted): Buckets {
  const { keys, values, payload } = job;
  const buckets = Math.min(
    Math.ceil(keys.length / BUCKET_KEYS),
    MOST_BUCKETS / (payload === 'none' ? 1 : 2),
  );
  const blockSize = Math.max(
    Math.ceil(keys.length / (BLOCKS_PER_THREAD * engine.info.threads)),
    LEAST_BLOCK,
  );
  const blocks = Math.ceil(keys.length / blockSize);
  const sampled = { ...rankArguments(job), buckets, keys, table: engine.scratch(u32, CELLS + 2) };
  engine.run(chooseBuckets(), 1, sampled);
  const given = { ...sampled, blocks, blockSize };
  const counts = engine.allocate(u32, buckets * blocks + 1);
  engine.run(countBuckets(), blocks, { ...given, counts });
  const starts = scan(engine, counts, { exclusive: true });
  engine.run(dealKeys(payload), blocks, {
    ...given,
    starts,
    values,
    dealtKeys: target.keys,
    dealtValues: target.values,
  });
  return { buckets, stride: blocks, starts };
}
