import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import type { BatchOptions } from './batch.ts';
import { checkNames, onDevice } from './checks.ts';
import { NUFFT_OPTIONS, planNufft, type NufftOptions, type NufftProblem } from './plan.ts';

/** One transform, from the host and back. Complex numbers are real and imaginary parts in turn. */
export async function nufft(
  engine: Engine,
  input: NufftProblem & { readonly values: Float32Array },
  options: NufftOptions & BatchOptions = {},
): Promise<Float32Array> {
  checkNames('the input', input, ['type', 'points', 'values', 'modes', 'targets', 'dimensions']);
  checkNames('the options', options, [...NUFFT_OPTIONS, 'batch']);
  const { values, ...problem } = input;
  const { batch, ...planOptions } = options;
  if (!ArrayBuffer.isView(values))
    throw new InputError('values must be a Float32Array; for device buffers, use planNufft');
  const uploaded = onDevice(engine, 'values', values);
  const held: { dispose(): void }[] = [uploaded];
  try {
    const plan = await planNufft(engine, problem, planOptions);
    held.push(plan);
    const output = plan.execute(uploaded, { batch });
    held.push(output);
    const result = await output.read();
    if (result.includes(Infinity) || result.includes(-Infinity))
      throw new InputError(
        'the result is past the range of single precision: scale the values down',
      );
    return result;
  } finally {
    for (const each of held) each.dispose();
  }
}
