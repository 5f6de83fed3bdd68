import type { DeviceBuffer, Engine } from '@isobit/engine';
import { input, kernel, output, u32, variants, withScalar, type NumericType } from '@isobit/ir';
import { checkBuffer } from './checks.ts';
import { kernelName } from './names.ts';

const gatherWords = variants((type: NumericType) =>
  kernel(
    kernelName('gather', type),
    { values: input(type), indices: input(u32), gathered: output(type) },
    ({ values, indices }, position) => ({ gathered: values.at(indices.at(position)) }),
  ),
);

/** The same memory as unsigned words, which move through any driver unchanged. */
export function asWords(buffer: DeviceBuffer): DeviceBuffer {
  return buffer.as(withScalar(buffer.type, 'u32'));
}

/** `values[indices[i]]` for each `i`. An index out of range gives zero. */
export function gather<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  indices: DeviceBuffer<'u32'>,
): DeviceBuffer<T> {
  checkBuffer('gather: values', values);
  checkBuffer('gather: indices', indices, ['u32']);
  const words = asWords(values);
  const { gathered } = engine.run(gatherWords(words.type), indices.length, {
    values: words,
    indices,
  });
  return gathered.as(values.type);
}
