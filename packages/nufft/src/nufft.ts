import { pause, type Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { batchSize, type BatchOptions } from './batch.ts';
import { checkFits, checkNames, classOf, onDevice } from './checks.ts';
import { vectorOf } from './complex.ts';
import { NUFFT_OPTIONS, planNufft, type NufftOptions, type NufftProblem } from './plan.ts';
import { floatsOf } from './precision.ts';
import { holding, readOnce } from './release.ts';

const INPUTS = ['type', 'points', 'values', 'modes', 'targets', 'dimensions', 'units'];

/**
 * One transform, from the host and back, in the precision of the values. Complex numbers are real
 * and imaginary parts in turn.
 */
export function nufft<Values extends Float32Array | Float64Array>(
  engine: Engine,
  input: NufftProblem & { readonly values: Values },
  options?: Omit<NufftOptions, 'precision'> & BatchOptions,
): Promise<Values extends Float64Array ? Float64Array : Float32Array>;
export async function nufft(
  engine: Engine,
  input: NufftProblem & { readonly values: Float32Array | Float64Array },
  options: Omit<NufftOptions, 'precision'> & BatchOptions = {},
): Promise<Float32Array | Float64Array> {
  checkNames('the input', input, INPUTS);
  checkNames('the options', options, [...NUFFT_OPTIONS, 'batch']);
  const { values, ...problem } = input;
  const { batch, ...planOptions } = options;
  if (!/^Float(32|64)Array$/.test(classOf(values)))
    throw new InputError(
      'values must be a Float32Array or a Float64Array; for device buffers, use planNufft',
    );
  const precision = values.BYTES_PER_ELEMENT === 8 ? 'double' : 'single';
  const result = await holding(async (hold) => {
    const uploaded = hold(onDevice(engine, 'values', values as Float32Array, precision));
    const { execute, inputLength, outputLength } = hold(
      await planNufft(engine, problem, { ...planOptions, precision: precision as 'single' }),
    );
    const count = batchSize('values', uploaded.length, inputLength, batch);
    const { signal } = options;
    if (!signal || count < 2) return readOnce(execute(uploaded, { batch }), signal);

    // One vector at a time, so that an abort leaves little work queued.
    checkFits(engine, 'a result', [count, outputLength], precision);
    const all = new (floatsOf(precision).Holder)(2 * count * outputLength);
    for (let which = 0; which < count; which++) {
      await pause(signal);
      const one = engine.scope(() => execute(vectorOf(engine, uploaded, which, inputLength)));
      all.set(await readOnce(one, signal), 2 * which * outputLength);
    }
    return all;
  });
  if (result.includes(Infinity) || result.includes(-Infinity))
    throw new InputError(
      `the result is past the range of ${precision} precision: scale the values down`,
    );
  return result;
}
