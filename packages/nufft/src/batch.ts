import type { Engine } from '@isobit/engine';
import { f32x2, InputError } from '@isobit/ir';
import { checkComplex, checkCount, checkFits, checkNames } from './checks.ts';
import { vectorOf, type ComplexBuffer, type LinearMap } from './complex.ts';

export interface BatchOptions {
  /** How many vectors lie end to end. The default is as many as the buffer holds. */
  readonly batch?: number;
}

/** Queues the work and gives a new buffer, so it can be recorded. */
export type Batched = (values: ComplexBuffer, options?: BatchOptions) => ComplexBuffer;

export function batchSize(what: string, length: number, each: number, batch?: number): number {
  if (batch !== undefined) checkCount('batch', batch);
  const count = batch ?? (each === 0 ? 1 : Math.floor(length / each));
  if (count * each === length && (count > 0 || batch === 0)) return count;
  const expected =
    batch === undefined ? `${each}, or a multiple for a batch` : `${batch} × ${each}`;
  throw new InputError(`${what} has ${length} complex numbers: expected ${expected}`);
}

/** Makes a public method of a map from `takes` numbers to `gives`. */
export function batched(engine: Engine, takes: number, gives: number, map: LinearMap): Batched {
  const mapOne: LinearMap = (vector) =>
    takes > 0 && gives > 0 ? engine.scope(() => map(vector)) : engine.allocate(f32x2, gives);
  return (values, options = {}) => {
    checkComplex('values', values);
    checkNames('the options', options, ['batch']);
    const count = batchSize('values', values.length, takes, options.batch);
    if (count === 1) return mapOne(values);
    checkFits(engine, 'a result', [count, gives]);
    if (takes === 0 || gives === 0) return engine.allocate(f32x2, count * gives);
    return engine.scope(() => {
      const results = engine.scratch(f32x2, count * gives);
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
