/** Combines records of floats, as integers, so that their order cannot show. */
import {
  add64,
  atomic,
  collective,
  fixedPoint,
  i32,
  inout,
  input,
  kernel,
  lanesOf,
  output,
  partitionPoint,
  select,
  u32,
  u32x2,
  uniform,
  variants,
  when,
  type CollectiveOp,
  type Value,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';
import type { Operation } from '../strategy.ts';
import { mergeSort } from './merge-sort.ts';
import { scanEqualKeys } from './scan-equal-keys.ts';

type Word = Value<'u32'>;
type Words = DeviceBuffer<'u32'>;
type Wides = DeviceBuffer<'u32x2'>;

const NONE = 0xffffffff;
const SIGN = 0x80000000;
const NAN = 0x7fc00000;

/** Gives each lane of a record the index of its word. */
const indexLanes = /* @__PURE__ */ variants(() =>
  kernel(
    'indexLanes',
    { lanes: uniform(u32), size: uniform(u32), indices: input(u32), words: output(u32) },
    ({ lanes, size, indices }, word) => {
      const index = indices.at(word.div(lanes));
      return { words: select(index.lt(size), index.mul(lanes).add(word.rem(lanes)), NONE) };
    },
  ),
);

const signFill = (bits: Word): Word => bits.bitcast(i32).shr(31).bitcast(u32);

/** The least rank wins: NaN's is 0, and no float's is `NONE`. `flip` is all ones for a maximum. */
function rankOf(bits: Word, flip: Word): Word {
  return select(bits.shl(1).gt(0xff000000), 0, bits.xor(signFill(bits).or(SIGN)).xor(flip));
}

const rankRecords = /* @__PURE__ */ variants(() =>
  kernel(
    'rankRecords',
    { flip: uniform(u32), indices: input(u32), values: input(u32), ranks: collective(u32, 'min') },
    ({ flip, indices, values, ranks }, record) =>
      ranks.emit(indices.at(record), rankOf(values.at(record), flip)),
  ),
);

const takeRanks = /* @__PURE__ */ variants(() =>
  kernel(
    'takeRanks',
    { flip: uniform(u32), ranks: input(u32), target: inout(u32) },
    ({ flip, ranks, target }, index) => {
      const rank = ranks.at(index).min(rankOf(target.get(), flip));
      const ordered = rank.xor(flip);
      const bits = select(rank.eq(0), NAN, ordered.xor(signFill(ordered.not()).or(SIGN)));
      when(ranks.at(index).ne(NONE), () => target.set(bits));
    },
  ),
);

const findPeaks = /* @__PURE__ */ variants(() =>
  kernel(
    'findPeaks',
    { indices: input(u32), values: input(u32), peaks: collective(u32, 'max') },
    ({ indices, values, peaks }, record) =>
      peaks.emit(indices.at(record), fixedPoint.exponentOf(values.at(record))),
  ),
);

/** The scale of a word's sum depends on its own addends alone. */
const scaleOf = (old: Word, peak: Word, count: Word): [peak: Word, precision: Word] => [
  peak.max(fixedPoint.exponentOf(old)),
  count.leadingZeros().add(31),
];

const quantise = /* @__PURE__ */ variants(() =>
  kernel(
    'quantiseRecords',
    {
      indices: input(u32),
      values: input(u32),
      peaks: input(u32),
      counts: input(u32),
      target: input(u32),
      fixed: output(u32x2),
    },
    ({ indices, values, peaks, counts, target }, record) => {
      const index = indices.at(record);
      const scale = scaleOf(target.at(index), peaks.at(index), counts.at(index));
      return { fixed: fixedPoint.from(values.at(record), ...scale) };
    },
  ),
);

const takeSums = /* @__PURE__ */ variants(() =>
  kernel(
    'takeSums',
    { sums: input(u32x2), peaks: input(u32), counts: input(u32), target: inout(u32) },
    ({ sums, peaks, counts, target }, index) =>
      when(counts.at(index).gt(0), () => {
        const scale = scaleOf(target.get(), peaks.at(index), counts.at(index));
        const sum = add64(sums.at(index), fixedPoint.from(target.get(), ...scale));
        target.set(fixedPoint.toBits(sum, ...scale));
      }),
  ),
);

/** Counts the records of each of `size` words, and can add up a wide integer from each. */
type Grouping = (
  engine: Runner,
  indices: Words,
  size: number,
) => { counts: Words; sumsOf(addends: Wides): Wides };

const countRecords = /* @__PURE__ */ variants(() =>
  kernel(
    'countRecords',
    { indices: input(u32), counts: collective(u32, 'add') },
    ({ indices, counts }, record) => counts.emit(indices.at(record), 1),
  ),
);

const addWithCarry = /* @__PURE__ */ variants(() =>
  kernel(
    'addRecordsWithCarry',
    { indices: input(u32), addends: input(u32x2), sums: atomic(u32) },
    ({ indices, addends, sums }, record) => {
      const [index, { x: low, y: high }] = [indices.at(record), addends.at(record)];
      when(index.lt(sums.length.shr(1)), () => {
        const wrapped = sums.update('add', index.mul(2), low).add(low).lt(low);
        sums.update('add', index.mul(2).add(1), high.add(u32(wrapped)));
      });
    },
    { anyOrder: true },
  ),
);

const byAtomics: Grouping = (engine, indices, size) => ({
  ...engine.run(countRecords(), indices.length, { indices, counts: engine.allocate(u32, size) }),
  sumsOf(addends) {
    const sums = engine.allocate(u32, 2 * size);
    return engine.run(addWithCarry(), indices.length, { indices, addends, sums }).sums.as(u32x2);
  },
});

const findRuns = /* @__PURE__ */ variants(() =>
  kernel(
    'findRuns',
    { keys: input(u32), ends: output(u32), counts: output(u32) },
    ({ keys }, index) => {
      const end = partitionPoint(u32(0), keys.length, (k) => keys.at(k).le(index));
      return {
        ends: end,
        counts: end.sub(partitionPoint(u32(0), end, (k) => keys.at(k).lt(index))),
      };
    },
  ),
);

const pickWides = /* @__PURE__ */ variants(() =>
  kernel(
    'pickWides',
    { back: uniform(u32), places: input(u32), wides: input(u32x2), picked: output(u32x2) },
    ({ back, places, wides }, k) => ({ picked: wides.at(places.at(k).sub(back)) }),
  ),
);

const bySorting: Grouping = (engine, indices, size) => {
  const { keys, values: order } = mergeSort(engine, indices);
  const { ends, counts } = engine.run(findRuns(), size, { keys });
  const pick = (wides: Wides, places: Words, back: number): Wides =>
    engine.run(pickWides(), places.length, { back, places, wides }).picked;
  return {
    counts,
    sumsOf: (addends) => pick(scanEqualKeys(engine, 'add', keys, pick(addends, order, 0)), ends, 1),
  };
};

export const floatSumOperation: Operation<Grouping> = {
  name: 'scatter add of floats',
  strategies: [
    { name: 'atomics', needs: ['atomics', 'stores'], run: byAtomics },
    { name: 'sorted', needs: [], run: bySorting },
  ],
};

export function combineFloats(
  engine: Runner,
  {
    op,
    ...records
  }: { op: CollectiveOp; indices: Words; values: DeviceBuffer; target: DeviceBuffer },
): void {
  const lanes = lanesOf(records.target.type);
  const [values, target] = [records.values.as(u32), records.target.as(u32)];
  const spread = { lanes, size: records.target.length, indices: records.indices };
  const indices =
    lanes > 1 ? engine.run(indexLanes(), values.length, spread).words : records.indices;
  const [count, size] = [indices.length, target.length];
  if (op !== 'add') {
    const [flip, ranks] = [op === 'max' ? NONE : 0, engine.allocate(u32, size, NONE)];
    engine.run(rankRecords(), count, { flip, indices, values, ranks });
    engine.run(takeRanks(), size, { flip, ranks, target });
    return;
  }
  const { counts, sumsOf } = engine.choose(floatSumOperation)(engine, indices, size);
  const { peaks } = engine.run(findPeaks(), count, {
    indices,
    values,
    peaks: engine.allocate(u32, size),
  });
  const { fixed } = engine.run(quantise(), count, { indices, values, peaks, counts, target });
  engine.run(takeSums(), size, { sums: sumsOf(fixed), peaks, counts, target });
}
