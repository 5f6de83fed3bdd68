import { mergeSort, mergeSortKeys, type DeviceBuffer } from '@isobit/engine';
import { input, kernel, output, u32, uniform, variants } from '@isobit/ir';
import { gather } from '../gather.ts';
import {
  keyOfRank,
  rankIn,
  sortKernelName,
  type KeyOrder,
  type Sorted,
  type Sorter,
} from './job.ts';

type Words = DeviceBuffer<'u32'>;

const rankKeys = variants((order: KeyOrder) =>
  kernel(
    sortKernelName('rankKeys', order),
    { mask: uniform(u32), keys: input(u32), ranks: output(u32) },
    ({ mask, keys }, index) => ({ ranks: rankIn(order, keys.at(index)).and(mask) }),
  ),
);

const restoreKeys = variants((order: KeyOrder) =>
  kernel(
    sortKernelName('restoreKeys', order),
    { ranks: input(u32), keys: output(u32) },
    ({ ranks }, index) => ({ keys: keyOfRank(order, ranks.at(index)) }),
  ),
);

const packKeys = variants((order: KeyOrder) =>
  kernel(
    sortKernelName('packKeys', order),
    { mask: uniform(u32), scale: uniform(u32), keys: input(u32), packed: output(u32) },
    ({ mask, scale, keys }, index) => ({
      packed: rankIn(order, keys.at(index)).and(mask).mul(scale).add(index),
    }),
  ),
);

const unpackKeys = variants(() =>
  kernel(
    'unpackKeys',
    {
      scale: uniform(u32),
      keys: input(u32),
      packed: input(u32),
      sortedKeys: output(u32),
      positions: output(u32),
    },
    ({ scale, keys, packed }, index) => {
      const position = packed.at(index).and(scale.sub(1)).named('position');
      return { sortedKeys: keys.at(position), positions: position };
    },
  ),
);

export const byMerging: Sorter = (engine, { keys, order, mask, payload, values }) => {
  const { length } = keys;
  const carrying = (sorted: Words, positions: Words): Sorted => ({
    keys: sorted,
    values: payload === 'words' ? gather(engine, values, positions) : positions,
  });
  // A key with room for its position needs no second word to go with it.
  const scale = 0x100000000 / (mask + 1);
  if (mask > 0 && mask < 0xffffffff && length <= scale) {
    const { packed } = engine.run(packKeys(order), length, { mask, scale, keys });
    const sorted = engine.run(unpackKeys(), length, {
      scale,
      keys,
      packed: mergeSortKeys(engine, packed),
    });
    return carrying(sorted.sortedKeys, sorted.positions);
  }
  const isWhole = mask === 0xffffffff;
  const areRanks = isWhole && order === 'u32';
  const ranks = areRanks ? keys : engine.run(rankKeys(order), length, { mask, keys }).ranks;
  const restored = (sorted: Words): Words =>
    areRanks ? sorted : engine.run(restoreKeys(order), length, { ranks: sorted }).keys;
  if (isWhole && payload === 'none') {
    const sorted = restored(mergeSortKeys(engine, ranks));
    return { keys: sorted, values: sorted };
  }
  const { keys: sorted, values: positions } = mergeSort(engine, ranks);
  return carrying(isWhole ? restored(sorted) : gather(engine, keys, positions), positions);
};
