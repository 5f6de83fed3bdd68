import assert from 'node:assert/strict';
import { createEngine, type Engine } from '@isobit/engine';
import { coerce, input, kernel, output, range, uniform, variable, type Value } from '@isobit/ir';
import { deviceName } from '../device-name.ts';
import { race, type Benchmark, type Contender, type Report } from '../harness.ts';
import { randomValues } from '../nufft-problems.ts';

type Float = 'f32' | 'f64';

interface Job extends Contender {
  /** Its first results, which the other precision must come near. */
  sample(): Promise<ArrayLike<number>>;
}

const [ELEMENTS, BODIES, SAMPLE] = [1 << 22, 1024, 16];

function numbers(type: Float, length: number): Float32Array {
  const values = randomValues(length / 2);
  return (type === 'f64' ? Float64Array.from(values) : values) as Float32Array;
}

function map(engine: Engine, precision: Float): Job {
  const type = precision as 'f32';
  const saxpy = kernel(
    'saxpy',
    { a: uniform(type), x: input(type), y: input(type), out: output(type) },
    ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
  );
  const [x, y, out] = [0, 1, 2].map(() => engine.buffer(numbers(type, ELEMENTS)));
  return {
    name: type,
    run() {
      for (let round = 0; round < 8; round++) engine.run(saxpy, ELEMENTS, { a: 2, x, y, out });
      return engine.finish();
    },
    sample: () => out.read(0, SAMPLE),
  };
}

function nBody(engine: Engine, precision: Float): Job {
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
  const [bodies, out] = [0, 1].map(() => engine.buffer(numbers(precision, 4 * BODIES), type));
  return {
    name: precision,
    run() {
      engine.run(allPairs, BODIES, { bodies, out });
      return engine.finish();
    },
    sample: () => out.read(0, SAMPLE),
  };
}

async function compare(report: Report, what: string, jobs: Job[], atMost?: number): Promise<void> {
  const firsts = await race(jobs, { rounds: 1, warmUps: 0 });
  const [single, double] = await race(jobs);
  const [rough, fine] = await Promise.all(jobs.map((job) => job.sample()));
  Array.from(fine).forEach((x, k) =>
    assert.ok(Math.abs(x - rough[k]) <= 1e-3 * (1 + Math.abs(x)), what),
  );
  report.speedUp(what, single, double, { atMost });
  report.speedUp(`${what}, first call`, firsts[0], firsts[1]);
}

export default {
  title: 'Doubles: time over that of f32',
  async run(report) {
    for (const backend of ['cpu', 'webgpu', 'webgl2'] as const) {
      const engine = await createEngine({ backend });
      const both = (make: typeof map): Job[] => [make(engine, 'f32'), make(engine, 'f64')];
      const isCpu = backend === 'cpu';
      if (isCpu) await compare(report, `map, ${deviceName(engine)}`, both(map), 2.2);
      await compare(report, `n-body, ${deviceName(engine)}`, both(nBody), isCpu ? undefined : 50);
      await engine.dispose();
    }
  },
} satisfies Benchmark;
