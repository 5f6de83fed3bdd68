import type { DeviceBuffer, Engine } from '@isobit/engine';
import { input, kernel, output, u32, variants, type NumericType } from '@isobit/ir';
import { checkBuffer } from './checks.ts';
import { kernelName } from './names.ts';
import { asWords, fromWords } from './widening.ts';

const gatherWords = variants((type: NumericType) =>
  kernel(
    kernelName('gather', type),
    { values: input(type), indices: input(u32), gathered: output(type) },
    ({ values, indices }, position) => ({ gathered: values.at(indices.at(position)) }),
  ),
);

/** `values[indices[i]]` for each `i`. An index out of range gives zero. */
export function gather<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  indices: DeviceBuffer<'u32'>,
): DeviceBuffer<T> {
  checkBuffer('gather: values', values);
  checkBuffer('gather: indices', indices, ['u32']);
  return engine.scope(() => {
    const words = asWords(engine, values);
    const args = { values: words, indices };
    return fromWords(
      engine,
      engine.run(gatherWords(words.type), indices.length, args).gathered,
      values.type,
    );
  });
}
