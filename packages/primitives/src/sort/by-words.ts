/** Keys that are not one word are ranked, and sorted by each word of the rank, the lowest first. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { bytesOf, input, isWide, kernel, output, u32, variants, type Value } from '@isobit/ir';
import { kernelName } from '../names.ts';
import { rankOf, unsignedOf, type NumericScalar, type Word } from '../ordering.ts';
import { maskOf, type Sorter } from './job.ts';

/** Halves are ranked as the floats that they equal. */
export const rankBitsOf = (scalar: NumericScalar): number =>
  scalar === 'f16' ? 32 : 8 * bytesOf(scalar);

function wordOfRank(key: Value<NumericScalar>, scalar: NumericScalar, word: number): Word {
  if (isWide(scalar))
    return rankOf(key.bitcast(unsignedOf(scalar)) as Word, scalar)
      .shr(32 * word)
      .to(u32);
  if (scalar === 'f16') return rankOf(key.to('f32').bitcast(u32) as Word, 'f32');
  return (key.to(u32) as Word).add(scalar[0] === 'i' ? 1 << (8 * bytesOf(scalar) - 1) : 0);
}

const rankWords = variants((scalar: NumericScalar, word: number) =>
  kernel(
    kernelName('rankWord', `${word}`, scalar),
    { keys: input(scalar), order: input(u32), ranks: output(u32) },
    ({ keys, order }, i) => ({
      ranks: wordOfRank(keys.at(word > 0 ? order.at(i) : i), scalar, word),
    }),
  ),
);

/** Where each key of the sorted list came from. It runs in a scope. */
export function orderByWords(
  engine: Engine,
  sorter: Sorter,
  keys: DeviceBuffer<NumericScalar>,
  bits: number,
  descending: boolean,
): DeviceBuffer<'u32'> {
  let order = engine.scratch(u32, 0);
  for (let word = 0; word === 0 || 32 * word < bits; word++) {
    order = engine.scope(() => {
      const { ranks } = engine.run(rankWords(keys.type, word), keys.length, { keys, order });
      return sorter(engine, {
        keys: ranks,
        order: descending ? 'u32Descending' : 'u32',
        mask: maskOf(Math.min(bits - 32 * word, 32)),
        payload: word > 0 ? 'words' : 'positions',
        values: word > 0 ? order : ranks,
      }).values;
    });
  }
  return order;
}
