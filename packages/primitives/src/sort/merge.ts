import { mergeSort } from '@isobit/engine';
import { input, kernel, output, u32, uniform, variants } from '@isobit/ir';
import { gather } from '../gather.ts';
import { rankIn, sortKernelName, type KeyOrder, type Sorter } from './job.ts';

const rankKeys = variants((order: KeyOrder) =>
  kernel(
    sortKernelName('rankKeys', order),
    { mask: uniform(u32), keys: input(u32), ranks: output(u32) },
    ({ mask, keys }, index) => ({ ranks: rankIn(order, keys.at(index)).and(mask) }),
  ),
);

export const byMerging: Sorter = (engine, { keys, order, mask, payload, values }) => {
  if (order === 'u32' && mask === 0xffffffff)
    return mergeSort(engine, keys, payload === 'words' ? values : undefined);
  const { ranks } = engine.run(rankKeys(order), keys.length, { mask, keys });
  const positions = mergeSort(engine, ranks).values;
  return {
    keys: gather(engine, keys, positions),
    values: payload === 'words' ? gather(engine, values, positions) : positions,
  };
};
