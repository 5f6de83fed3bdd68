/**
 * Deals a band's edges, in their order, into buckets of weights that each fit in cache. The range of
 * a sample is cut into equal cells, and a bucket is a run of cells with about its share of the sample.
 */
import type { Arguments, DeviceBuffer, Engine } from '@isobit/engine';
import {
  input,
  kernel,
  range,
  select,
  storage,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  when,
  workgroupArray,
  type Handles,
} from '@isobit/ir';
import { scan } from '@isobit/primitives';
import type { DeviceGraph } from '../device-graph.ts';
import { NONE } from '../edge-order.ts';
import { eachFlagged } from './flags.ts';
import { TASK, weightArguments, weightOf, weightParameters, type Word } from './ordering.ts';

const CELL_BITS = 12;
const CELLS = 1 << CELL_BITS;
const MOST_BUCKETS = 256;
/** Of the whole graph, of which a band is a part. */
const BUCKET_EDGES = 1 << 13;
const SAMPLES_PER_BUCKET = 16;
/** In words of flags. */
const LEAST_BLOCK = 1 << 10;
const BLOCKS_PER_THREAD = 4;

/** High words between which the sample lies. */
type Bounds = readonly [least: Word, most: Word];

/** Where a weight lies between the bounds, as a fraction in 32 bits. It never falls as weights rise. */
function fractionOf([least, most]: Bounds, [high, low]: readonly Word[]): Word {
  const places = most.sub(least).leadingZeros().min(31);
  const fraction = high
    .sub(least)
    .shl(places)
    .or(low.shr(1).shr(u32(31).sub(places)));
  return fraction.or(u32(high.gt(most)).neg()).and(u32(high.ge(least)).neg());
}

const cellOf = (fraction: Word): Word => fraction.shr(32 - CELL_BITS);

const bandParameters = { ...weightParameters, buckets: uniform(u32), flags: input(u32) };

/** `table` gets each cell's bucket, and then the bounds. */
const chooseBuckets = variants(() =>
  kernel(
    'forestChooseBuckets',
    { ...bandParameters, table: storage(u32) },
    (given) => {
      const { flags, buckets, table } = given;
      const eachSample = (visit: (weight: Word[]) => void): void =>
        range(0, buckets.mul(SAMPLES_PER_BUCKET), (sample) => {
          const word = sample.mul(0x9e3779b9).mulHigh(flags.length);
          const bits = flags.at(word).shr(sample);
          const edge = word.mul(32).add(sample.and(31)).add(bits.trailingZeros());
          when(bits.ne(0), () => visit(weightOf(given, edge)));
        });
      const [least, most, samples] = [NONE, 0, 0].map((start) => variable(u32(start)));
      eachSample(([high]) => {
        least.set(least.min(high));
        most.set(most.max(high));
        samples.set(samples.add(1));
      });
      // A margin keeps the few weights just beyond the sample from all getting one rank.
      const margin = most.sub(least.min(most)).shr(6).add(1);
      const bounds = [
        least.min(most).max(margin).sub(margin),
        most.min(margin.not()).add(margin),
      ] as const;
      bounds.forEach((bound, k) => table.put(CELLS + k, bound));
      const seen = workgroupArray(u32, CELLS, 'seen');
      eachSample((weight) => {
        const cell = cellOf(fractionOf(bounds, weight));
        seen.put(cell, seen.at(cell).add(1));
      });
      const before = variable(u32(0), 'before');
      range(0, CELLS, (cell) => {
        // Counting from its middle gives a crowded cell a bucket to itself.
        table.put(cell, before.add(seen.at(cell).shr(1)).mul(buckets).div(samples.add(1)));
        before.set(before.add(seen.at(cell)));
      });
    },
    TASK,
  ),
);

/** A block is a run of words of flags. Counts and starts lie bucket by bucket, with the blocks in order within each. */
const blockParameters = {
  ...bandParameters,
  blocks: uniform(u32),
  blockSize: uniform(u32),
  table: input(u32),
};
const CHUNK_WORDS = 16;

/** Edges are listed first, so that the loop which loads their weights has no branch to mispredict. */
function eachInBlock(
  given: Handles<typeof blockParameters>,
  block: Word,
  visit: (edge: Word, fraction: Word, high: Word) => void,
): void {
  const { flags, table, blockSize } = given;
  const bounds = [table.at(CELLS), table.at(CELLS + 1)] as const;
  const listed = workgroupArray(u32, 32 * CHUNK_WORDS, 'listed');
  const end = block.add(1).mul(blockSize).min(flags.length);
  const visitChunk = (first: Word): void => {
    const size = variable(u32(0), 'size');
    eachFlagged(flags, first, first.add(CHUNK_WORDS).min(end), (edge) => {
      listed.put(size.and(32 * CHUNK_WORDS - 1), edge);
      size.set(size.add(1));
    });
    range(0, size.get(), (place) => {
      const edge = listed.at(place);
      const weight = weightOf(given, edge);
      visit(edge, fractionOf(bounds, weight), weight[0]);
    });
  };
  range(block.mul(blockSize), end, visitChunk, { step: CHUNK_WORDS });
}

const countBuckets = variants(() =>
  kernel(
    'forestCountBuckets',
    { ...blockParameters, counts: storage(u32) },
    (given, block) => {
      const seen = workgroupArray(u32, CELLS, 'seen');
      eachInBlock(given, block, (_, fraction) =>
        seen.put(cellOf(fraction), seen.at(cellOf(fraction)).add(1)),
      );
      range(0, CELLS, (cell) => {
        const place = given.table.at(cell).mul(given.blocks).add(block);
        given.counts.put(place, given.counts.at(place).add(seen.at(cell)));
      });
    },
    TASK,
  ),
);

const dealParameters = {
  ...blockParameters,
  /** 1 where the high word is the whole of a weight. */
  isShort: uniform(u32),
  starts: input(u32),
  sources: input(u32),
  targets: input(u32),
};

/** A record is an edge's two ends, its index, and a rank that never falls as weights rise. */
const dealEdges = variants(() =>
  kernel(
    'forestDealEdges',
    { ...dealParameters, records: storage(u32x4) },
    (given, block) => {
      const [bucketOf, next] = [CELLS, MOST_BUCKETS].map((size) => workgroupArray(u32, size));
      range(0, CELLS, (cell) => bucketOf.put(cell, given.table.at(cell)));
      range(0, given.buckets, (bucket) =>
        next.put(bucket, given.starts.at(bucket.mul(given.blocks).add(block))),
      );
      eachInBlock(given, block, (edge, fraction, high) => {
        const bucket = bucketOf.at(cellOf(fraction)).and(MOST_BUCKETS - 1);
        const place = next.at(bucket).named('place');
        next.put(bucket, place.add(1));
        const rank = select(given.isShort.ne(0), high, fraction);
        given.records.put(place, u32x4(given.sources.at(edge), given.targets.at(edge), edge, rank));
      });
    },
    TASK,
  ),
);

/** The last of `starts` is the number of edges in the band. */
export type Buckets = Arguments<typeof dealParameters> & {
  readonly buckets: number;
  readonly blocks: number;
  readonly starts: DeviceBuffer<'u32'>;
};

export function countEdges(
  engine: Engine,
  graph: DeviceGraph,
  flags: DeviceBuffer<'u32'>,
): Buckets {
  const buckets = Math.min(Math.ceil(graph.ends.sources.length / BUCKET_EDGES), MOST_BUCKETS);
  const blockSize = Math.max(
    Math.ceil(flags.length / (BLOCKS_PER_THREAD * engine.info.threads)),
    LEAST_BLOCK,
  );
  const blocks = Math.ceil(flags.length / blockSize);
  const band = { ...weightArguments(graph), buckets, flags, table: engine.scratch(u32, CELLS + 2) };
  engine.run(chooseBuckets(), 1, band);
  const given = { ...band, blocks, blockSize };
  const counts = engine.allocate(u32, buckets * blocks + 1);
  engine.run(countBuckets(), blocks, { ...given, counts });
  const starts = scan(engine, counts, { exclusive: true });
  return { ...given, ...graph.ends, starts, isShort: Number(graph.layout !== 'f64') };
}

export function deal(engine: Engine, buckets: Buckets, records: DeviceBuffer<'u32x4'>): void {
  engine.run(dealEdges(), buckets.blocks, { ...buckets, records });
}
