import type { DeviceBuffer, Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import type { ComplexOf } from '@isobit/primitives';
import { checkComplex, checkCount, checkFits, checkNames } from './checks.ts';
import { vectorOf, type LinearMap } from './complex.ts';
import { floatsOf, type Precision } from './precision.ts';

export interface BatchOptions {
  /** How many vectors lie end to end. The default is as many as the buffer holds. */
  readonly batch?: number;
}

/** Queues the work and gives a new buffer, so it can be recorded. */
export type Batched<P extends Precision = 'single'> = (
  values: DeviceBuffer<ComplexOf<P>>,
  options?: BatchOptions,
) => DeviceBuffer<ComplexOf<P>>;

export function batchSize(what: string, length: number, each: number, batch?: number): number {
  if (batch !== undefined) checkCount('batch', batch);
  const count = batch ?? (each === 0 ? 1 : Math.floor(length / each));
  if (count * each === length && (count > 0 || batch === 0)) return count;
  const expected =
    batch === undefined ? `${each}, or a multiple for a batch` : `${batch} × ${each}`;
  throw new InputError(`${what} has ${length} complex numbers: expected ${expected}`);
}

/** Makes a public method of a map from `takes` numbers to `gives`. */
export function batched(
  engine: Engine,
  takes: number,
  gives: number,
  map: LinearMap,
  precision: Precision = 'single',
): Batched {
  const { complex } = floatsOf(precision);
  const mapOne: LinearMap = (vector) =>
    takes > 0 && gives > 0 ? engine.scope(() => map(vector)) : engine.allocate(complex, gives);
  return (values, options = {}) => {
    checkComplex('values', values, precision);
    checkNames('the options', options, ['batch']);
    const count = batchSize('values', values.length, takes, options.batch);
    if (count === 1) return mapOne(values);
    checkFits(engine, 'a result', [count, gives], precision);
    if (takes === 0 || gives === 0) return engine.allocate(complex, count * gives);
    return engine.scope(() => {
      const results = engine.scratch(complex, count * gives);
      for (let which = 0; which < count; which++) {
        engine.scope(() => {
          const result = mapOne(vectorOf(engine, values, which, takes));
          engine.copy(result, results, { to: which * gives });
        });
      }
      return results;
    });
  };
}
