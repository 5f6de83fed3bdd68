import { createEngine, seededRandom } from '@isobit/engine';
import { f32x2 } from '@isobit/ir';
import { afterAll, beforeAll } from 'vitest';

export * from '../../../conformance/src/oracles/direct-sum.ts';

export const countOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** Seeded numbers within `radius` of `centre`. */
export function draw(seed, length, radius = 1, centre = 0, Holder = Float32Array) {
  const random = seededRandom(seed);
  return new Holder(length).map(() => centre + radius * (2 * random() - 1));
}

export const joined = (...arrays) => Float32Array.from(arrays.flatMap((array) => [...array]));

/** Runs a plan's method on a host array. */
export async function applied(engine, method, values, options) {
  const result = engine.scope(() => method(engine.buffer(values, f32x2), options));
  return result.read().finally(() => result.dispose());
}

/** Σ conj(a)·b. */
export function innerProduct(a, b) {
  let [re, im] = [0, 0];
  for (let at = 0; at < a.length; at += 2) {
    re += a[at] * b[at] + a[at + 1] * b[at + 1];
    im += a[at] * b[at + 1] - a[at + 1] * b[at];
  }
  return [re, im];
}

/** A CPU engine for the whole file. */
export function onTheCpu() {
  const setup = { engine: undefined };
  beforeAll(async () => {
    setup.engine = await createEngine({ backend: 'cpu', threads: 2, selfTest: false });
  });
  afterAll(() => setup.engine.dispose());
  return setup;
}
