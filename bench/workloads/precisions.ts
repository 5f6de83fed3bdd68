/** The same kernels in single and in double precision. */
import assert from 'node:assert/strict';
import type { Engine } from '@isobit/engine';
import { coerce, input, kernel, output, range, uniform, variable, type Value } from '@isobit/ir';
import { race, type Contender, type Report } from '../harness.ts';
import { randomValues } from '../nufft-problems.ts';

type Float = 'f32' | 'f64';

interface Job extends Contender {
  /** Its first results, which the other precision must come near. */
  sample(): Promise<ArrayLike<number>>;
}

const SAMPLE = 16;

function numbers(type: Float, length: number): Float32Array {
  const values = randomValues(length / 2);
  return (type === 'f64' ? Float64Array.from(values) : values) as Float32Array;
}

function mapIn(precision: Float, engine: Engine, length: number): Job {
  const type = precision as 'f32';
  const saxpy = kernel(
    'saxpy',
    { a: uniform(type), x: input(type), y: input(type), out: output(type) },
    ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
  );
  const [x, y, out] = [0, 1, 2].map(() => engine.buffer(numbers(type, length)));
  return {
    name: type,
    run() {
      for (let round = 0; round < 8; round++) engine.run(saxpy, length, { a: 2, x, y, out });
      return engine.finish();
    },
    sample: () => out.read(0, SAMPLE),
  };
}

function nBodyIn(precision: Float, engine: Engine, count: number): Job {
  const type = `${precision}x4` as 'f32x4';
  const allPairs = kernel(
    'allPairs',
    { bodies: input(type), out: output(type) },
    ({ bodies }, i) => {
      const own = bodies.at(i);
      const pull = variable(own.sub(own));
      range(0, bodies.length, (j) => {
        const offset = bodies.at(j).sub(own);
        const squared = offset
          .mul(offset)
          .lanes()
          .reduce((a, b): Value<'f32'> => a.add(b))
          .add(0.01);
        pull.set(pull.add(offset.mul(coerce(squared.type, 1).div(squared.mul(squared.sqrt())))));
      });
      return { out: pull };
    },
  );
  const [bodies, out] = [0, 1].map(() => engine.buffer(numbers(precision, 4 * count), type));
  return {
    name: precision,
    run() {
      engine.run(allPairs, count, { bodies, out });
      return engine.finish();
    },
    sample: () => out.read(0, SAMPLE),
  };
}

const inBoth =
  (make: typeof mapIn) =>
  (engine: Engine, size: number): Job[] => [make('f32', engine, size), make('f64', engine, size)];

export const map = inBoth(mapIn);
export const nBody = inBoth(nBodyIn);

export async function comparePrecisions(
  report: Report,
  what: string,
  jobs: Job[],
  atMost?: number,
): Promise<void> {
  const firsts = await race(jobs, { rounds: 1, warmUps: 0 });
  const [single, double] = await race(jobs);
  const [rough, fine] = await Promise.all(jobs.map((job) => job.sample()));
  Array.from(fine).forEach((x, k) =>
    assert.ok(Math.abs(x - rough[k]) <= 1e-3 * (1 + Math.abs(x)), what),
  );
  report.speedUp(what, single, double, { atMost });
  report.speedUp(`${what}, first call`, firsts[0], firsts[1]);
}
