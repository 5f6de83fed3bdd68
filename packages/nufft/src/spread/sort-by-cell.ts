/** A stable sort of folded points by their keys, which takes their offsets along. */
import type { DeviceBuffer, Engine, Operation } from '@isobit/engine';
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
  vectorOf,
  when,
  workgroupArray,
  type Handles,
} from '@isobit/ir';
import { gather, scan, sort } from '@isobit/primitives';
import type { ComplexBuffer } from '../complex.ts';
import { times } from '../lists.ts';
import { floatsOf, precisionOf } from '../precision.ts';
import type { Word } from './bins.ts';
import type { FoldedPoints } from './fold.ts';

export interface Ordering {
  /** For each sorted point, where its value is: in the input or, with `places`, among the dealt values. */
  readonly order: DeviceBuffer<'u32'>;
  /**
   * Where each point was dealt to. Values that go there first, and then to their sorted places, miss
   * the cache far less than if they went at once.
   */
  readonly places?: DeviceBuffer<'u32'>;
}

/** It runs in a scope. */
type SortByCell = (
  engine: Engine,
  points: FoldedPoints,
  dimensions: number,
  lastKey: number,
) => FoldedPoints & Ordering;

const byGathering: SortByCell = (engine, folded, dimensions, lastKey) => {
  const bits = 32 - Math.clz32(lastKey);
  const { keys, values: order } = sort(engine, folded.keys, { values: 'indices', bits });
  const { type } = folded.offsets;
  const perPoint = vectorOf(type, dimensions);
  return { keys, order, offsets: gather(engine, folded.offsets.as(perPoint), order).as(type) };
};

/** The leading bits of a key are its bucket. With more buckets, the writes to them miss the cache. */
const [USUAL_BUCKETS, MOST_BUCKETS] = [512, 8192];
const MOST_CELL_BITS = 14;
const LEAST_BLOCK = 1 << 15;
const BLOCKS_PER_THREAD = 8;
/** The values of fewer points stay in cache. */
const LEAST_DEALT_VALUES = 1 << 18;
const MOST_CACHED_POINTS = 1 << 15;
const LINE_WORDS = 16;
const TASK = { workgroupSize: 1, anyOrder: true };

/** A block is a run of the input. `starts` lies bucket by bucket, with the blocks in order within each. */
const blockParameters = {
  shift: uniform(u32),
  buckets: uniform(u32),
  blocks: uniform(u32),
  blockSize: uniform(u32),
};

function eachInBlock(
  { blockSize }: Handles<typeof blockParameters>,
  count: Word,
  block: Word,
  visit: (point: Word) => void,
): void {
  const first = block.mul(blockSize);
  range(first, first.add(blockSize).min(count), visit);
}

const countBuckets = variants(() =>
  kernel(
    'countBucketsOfPoints',
    { ...blockParameters, keys: input(u32), counts: storage(u32) },
    (given, block) => {
      const seen = workgroupArray(u32, MOST_BUCKETS, 'seen');
      eachInBlock(given, given.keys.length, block, (point) => {
        const bucket = given.keys.at(point).shr(given.shift);
        seen.put(bucket, seen.at(bucket).add(1));
      });
      range(0, given.buckets, (bucket) =>
        given.counts.put(bucket.mul(given.blocks).add(block), seen.at(bucket)),
      );
    },
    TASK,
  ),
);

/** A record is a point's key and the words of its offsets. `links` leads from points to records, or else back. */
const dealPoints = variants((words: number) =>
  kernel(
    `dealPoints${words}d`,
    {
      ...blockParameters,
      starts: input(u32),
      keys: input(u32),
      offsets: input(u32),
      dealsValues: uniform(u32),
      links: storage(u32),
      records: storage(u32),
    },
    (given, block) => {
      const next = workgroupArray(u32, MOST_BUCKETS, 'next');
      range(0, given.buckets, (bucket) =>
        next.put(bucket, given.starts.at(bucket.mul(given.blocks).add(block))),
      );
      eachInBlock(given, given.keys.length, block, (point) => {
        const key = given.keys.at(point).named('key');
        const offsets = times(words, (k) => given.offsets.at(point.mul(words).add(k)));
        const place = next.at(key.shr(given.shift)).named('place');
        next.put(key.shr(given.shift), place.add(1));
        const from = select(given.dealsValues.ne(0), point, place);
        given.links.put(from, point.xor(place).xor(from));
        const record = place.mul(1 + words);
        [key, ...offsets].forEach((word, field) => given.records.put(record.add(field), word));
      });
    },
    TASK,
  ),
);

/** A task takes the buckets that start in its block, so that crowded buckets go to different tasks. */
const sortBuckets = variants((words: number) =>
  kernel(
    `sortBucketsOfPoints${words}d`,
    {
      ...blockParameters,
      starts: input(u32),
      records: input(u32),
      dealsValues: uniform(u32),
      links: input(u32),
      keys: storage(u32),
      order: storage(u32),
      offsets: storage(u32),
    },
    (given, block) => {
      const { starts, blocks, records } = given;
      const next = workgroupArray(u32, 1 << MOST_CELL_BITS, 'next');
      const cells = u32(1).shl(given.shift).named('cells');
      const fieldOf = (at: Word, field: number): Word => records.at(at.mul(1 + words).add(field));
      const advance = (key: Word): Word => {
        const cell = key.and(cells.sub(1)).and((1 << MOST_CELL_BITS) - 1);
        const place = next.at(cell);
        next.put(cell, place.add(1));
        return place;
      };
      range(0, given.buckets, (bucket) => {
        const [first, end] = [bucket, bucket.add(1)].map((each) => starts.at(each.mul(blocks)));
        when(first.lt(end).and(first.div(given.blockSize).eq(block)), () => {
          range(0, cells, (cell) => next.put(cell, u32x4(0)), { step: 4 });
          range(first, end, (at) => void advance(fieldOf(at, 0)));
          const total = variable(first, 'total');
          range(0, cells, (cell) => {
            const size = next.at(cell);
            next.put(cell, total);
            total.set(total.add(size));
          });
          // Lines that are fetched in their order come sooner than those that a scatter asks for.
          const claimLines = (at: Word): void => {
            for (const target of [given.keys, given.order]) target.put(at, 0);
            times(words, (k) =>
              given.offsets.put(
                at
                  .mul(words)
                  .add(k * LINE_WORDS)
                  .min(end.mul(words).sub(1)),
                0,
              ),
            );
          };
          when(end.sub(first).le(MOST_CACHED_POINTS), () =>
            range(first, end, claimLines, { step: LINE_WORDS }),
          );
          range(first, end, (at) => {
            const [key, ...offsets] = times(1 + words, (field) => fieldOf(at, field));
            const place = advance(key).named('place');
            given.keys.put(place, key);
            given.order.put(place, at);
            offsets.forEach((word, k) => given.offsets.put(place.mul(words).add(k), word));
          });
          when(given.dealsValues.eq(0), () =>
            range(first, end, (at) => given.order.put(at, given.links.at(given.order.at(at)))),
          );
        });
      });
    },
    TASK,
  ),
);

/** Deals whole points into buckets that fit in cache, and sorts each there, in place of the input. */
const byBuckets: SortByCell = (engine, folded, dimensions, lastKey) => {
  let shift = 0;
  while (shift < MOST_CELL_BITS && lastKey >>> shift > USUAL_BUCKETS) shift++;
  const buckets = (lastKey >>> shift) + 1;
  if (buckets > MOST_BUCKETS) return byGathering(engine, folded, dimensions, lastKey);
  const { keys } = folded;
  const words = dimensions * floatsOf(precisionOf(folded.offsets)).words;
  const [count, offsets] = [keys.length, folded.offsets.as(u32)];
  const blockSize = Math.max(
    Math.ceil(count / (BLOCKS_PER_THREAD * engine.info.threads)),
    LEAST_BLOCK,
  );
  const blocks = Math.ceil(count / blockSize);
  const cut = { shift, buckets, blocks, blockSize };
  // One more, so that the last bucket has an end.
  const counts = engine.allocate(u32, buckets * blocks + 1);
  engine.run(countBuckets(), blocks, { ...cut, keys, counts });
  const [links, order, records] = [count, count, (1 + words) * count].map((length) =>
    engine.scratch(u32, length),
  );
  const given = {
    ...cut,
    starts: scan(engine, counts, { exclusive: true }),
    keys,
    offsets,
    records,
    links,
    dealsValues: Number(count >= LEAST_DEALT_VALUES),
  };
  engine.run(dealPoints(words), blocks, given);
  engine.run(sortBuckets(words), blocks, { ...given, order });
  return { ...folded, order, places: given.dealsValues ? links : undefined };
};

const dealValues = variants((complex: 'f32x2') =>
  kernel(
    `dealValues${floatsOf(precisionOf({ type: complex })).suffix}`,
    { places: input(u32), values: input(complex), dealt: storage(complex) },
    ({ places, values, dealt }, point) => dealt.put(places.at(point), values.at(point)),
    { anyOrder: true },
  ),
);

/** The values as `order` expects them. */
export function dealt(engine: Engine, { places }: Ordering, values: ComplexBuffer): ComplexBuffer {
  if (!places) return values;
  const given = { places, values, dealt: engine.scratch(values.type, values.length) };
  return engine.run(dealValues(values.type), values.length, given).dealt;
}

export const undealt = (
  engine: Engine,
  { places }: Ordering,
  values: ComplexBuffer,
): ComplexBuffer => (places ? gather(engine, values, places) : values);

export const sortByCellOperation: Operation<SortByCell> = {
  name: 'sort points',
  strategies: [
    {
      name: 'buckets',
      needs: ['tasks', 'workgroups', 'stores'],
      limits: { workgroupBytes: 0x10000 },
      run: byBuckets,
    },
    { name: 'sort and gather', needs: [], run: byGathering },
  ],
};
