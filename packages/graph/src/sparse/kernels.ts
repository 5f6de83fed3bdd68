import {
  barrier,
  input,
  kernel,
  localIndex,
  output,
  range,
  select,
  storage,
  u32,
  u32x3,
  uniform,
  variants,
  when,
  workgroupArray,
  workgroupIndex,
  type FloatType,
  type Readable,
  type Value,
} from '@isobit/ir';
import { pairUp, stretchSum, treeSum, unrolledRowSum, type Sum } from './order.ts';
import { FAN_IN, SLICE } from './shards.ts';
import { kernelName, termParameters, termsOf, type TermKind } from './terms.ts';

type Index = Value<'u32'>;

export const LARGEST_SHARD = 1024;
export const HUB_WORKGROUP = 64;

const typed = (stem: string, type: FloatType): string => `${stem}F${type.slice(1)}`;
const lengthOf = (rowStarts: Readable<'u32'>, row: Index): Index =>
  rowStarts.at(row.add(1)).sub(rowStarts.at(row)).named('rowLength');
const shardsIn = (length: Index, shardSize: Index): Index =>
  length.add(shardSize).sub(1).shr(shardSize.trailingZeros()).named('shardCount');

export const shardPartials = variants((sliced: boolean, ...kind: TermKind) =>
  kernel(
    kernelName('shardPartials', kind, sliced ? 'sliced' : ''),
    {
      firstShard: uniform(u32),
      shardSize: uniform(u32),
      rowStarts: input(u32),
      shards: input(u32x3),
      ...termParameters(...kind),
      partials: output(kind[1]),
    },
    (handles, index) => {
      const { firstShard, shardSize, rowStarts, shards } = handles;
      const [row, start, skipped] = shards.at(firstShard.add(index)).named('shard').lanes();
      const length = lengthOf(rowStarts, row).sub(skipped).min(shardSize).named('length');
      const stretch = {
        start,
        length,
        skipped,
        longest: LARGEST_SHARD,
        stride: sliced ? SLICE : 1,
      };
      return { partials: stretchSum(kind[1], termsOf(kind, handles, row), stretch) };
    },
  ),
);

/** The tree over `FAN_IN` partials that lie `reach` apart, of which those from `end` on are absent. */
function joined(partials: Readable<FloatType>, first: Index, end: Index, reach: Index): Sum {
  return pairUp(
    Array.from({ length: FAN_IN }, (_, k) => {
      const place = first.add(reach.mul(k));
      return select(place.lt(end), partials.at(place.min(end.sub(1))), 0);
    }),
  );
}

/** After the pass with `reach`, a hub's every `reach * FAN_IN`th partial holds that many. */
export const reduceSegments = variants((type: FloatType) =>
  kernel(
    typed('reduceHubSegments', type),
    {
      reach: uniform(u32),
      shardSize: uniform(u32),
      rowStarts: input(u32),
      shards: input(u32x3),
      partials: input(type),
      reduced: output(type),
    },
    ({ reach, shardSize, rowStarts, shards, partials, reduced }, shard) => {
      const [row, , skipped] = shards.at(shard).named('record').lanes();
      const place = skipped.shr(shardSize.trailingZeros()).named('place');
      when(place.and(reach.mul(FAN_IN).sub(1)).eq(0), () => {
        const end = shard.sub(place).add(shardsIn(lengthOf(rowStarts, row), shardSize));
        reduced.set(joined(partials, shard, end, reach));
      });
    },
  ),
);

/** One workgroup for each hub. Each member sums an aligned span of its partials. */
export const reduceInWorkgroups = variants((type: FloatType) =>
  kernel(
    typed('reduceHubsInWorkgroups', type),
    {
      shardSize: uniform(u32),
      hubs: input(u32),
      rowStarts: input(u32),
      firstShards: input(u32),
      partials: input(type),
      reduced: storage(type),
    },
    ({ shardSize, hubs, rowStarts, firstShards, partials, reduced }) => {
      const spans = workgroupArray(type, HUB_WORKGROUP, 'spans');
      const [row, member] = [hubs.at(workgroupIndex()).named('row'), localIndex()];
      const first = firstShards.at(row).named('first');
      const count = shardsIn(lengthOf(rowStarts, row), shardSize);
      const least = count
        .sub(1)
        .div(HUB_WORKGROUP)
        .or(FAN_IN - 1);
      const span = u32(1).shl(u32(32).sub(least.leadingZeros())).named('span');
      const from = member.mul(span).min(count).named('from');
      const leaves = count
        .sub(from)
        .min(span)
        .add(FAN_IN - 1)
        .div(FAN_IN);
      const leaf = (k: Index): Sum =>
        joined(partials, first.add(from).add(k.mul(FAN_IN)), first.add(count), u32(1));
      spans.put(member, treeSum(type, leaves, 0x8000, leaf));
      barrier();
      when(member.rem(8).eq(0), () =>
        spans.put(member, pairUp(Array.from({ length: 8 }, (_, k) => spans.at(member.add(k))))),
      );
      barrier();
      when(member.eq(0), () =>
        reduced.put(first, pairUp(Array.from({ length: 8 }, (_, k) => spans.at(8 * k)))),
      );
    },
    { workgroupSize: HUB_WORKGROUP, anyOrder: true },
  ),
);

/** The compact write: each row of a tile joins its few partials, or takes its hub's total. */
export const writeRows = variants((type: FloatType) =>
  kernel(
    typed('writeRowSums', type),
    {
      firstRow: uniform(u32),
      firstShard: uniform(u32),
      shardSize: uniform(u32),
      rowStarts: input(u32),
      firstShards: input(u32),
      partials: input(type),
      hubTotals: input(type),
      sums: output(type),
    },
    (handles, index) => {
      const { firstRow, firstShard, shardSize, rowStarts, firstShards, partials, sums } = handles;
      const row = firstRow.add(index).named('row');
      const first = firstShards.at(row).named('first');
      const count = shardsIn(lengthOf(rowStarts, row), shardSize);
      when(
        count.gt(FAN_IN),
        () => sums.set(handles.hubTotals.at(first)),
        () =>
          sums.set(treeSum(type, count, FAN_IN, (k) => partials.at(first.sub(firstShard).add(k)))),
      );
    },
  ),
);

/** One task for each block of rows. Only hubs go through partials. */
export const sumRowBlocks = variants((...kind: TermKind) =>
  kernel(
    kernelName('sumRowBlocks', kind),
    {
      shardSize: uniform(u32),
      blockStarts: input(u32),
      rowStarts: input(u32),
      firstShards: input(u32),
      hubTotals: input(kind[1]),
      ...termParameters(...kind),
      sums: storage(kind[1]),
    },
    (handles, block) => {
      const { shardSize, blockStarts, rowStarts, firstShards, hubTotals, sums } = handles;
      const sumRow = (row: Index): void => {
        const [start, length] = [rowStarts.at(row), lengthOf(rowStarts, row)];
        const stretch = { start, length, longest: FAN_IN * LARGEST_SHARD };
        when(
          length.gt(shardSize.mul(FAN_IN)),
          () => sums.put(row, hubTotals.at(firstShards.at(row))),
          () => sums.put(row, unrolledRowSum(kind[1], termsOf(kind, handles, row), stretch)),
        );
      };
      range(blockStarts.at(block), blockStarts.at(block.add(1)), sumRow, { name: 'row' });
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);
