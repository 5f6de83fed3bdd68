import { createEngine, seededRandom, type Engine, type EngineOptions } from '@isobit/engine';
import {
  dot,
  f32,
  f32x4,
  input,
  kernel,
  output,
  range,
  rsqrt,
  uniform,
  variable,
} from '@isobit/ir';
import { race, type Benchmark, type Contender } from '../harness.ts';

const MODES: Record<string, EngineOptions> = {
  exact: {},
  fast: { fast: true },
  flush: { flush: true },
  softFloat: { softFloat: true },
};

const saxpy = kernel(
  'saxpy',
  { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
  ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
);

const allPairs = kernel(
  'allPairs',
  { bodies: input(f32x4), out: output(f32x4) },
  ({ bodies }, i) => {
    const [own, pull] = [bodies.at(i), variable(f32x4(0))];
    range(0, bodies.length, (j) => {
      const offset = bodies.at(j).sub(own);
      const inverse = rsqrt(dot(offset, offset).add(0.01));
      pull.set(pull.add(offset.mul(inverse.mul(inverse).mul(inverse))));
    });
    return { out: pull };
  },
);

const randomFloats = (length: number): Float32Array =>
  new Float32Array(length).map(seededRandom(1));

/** Each gives a function that queues the work once. */
const WORK: Record<string, (engine: Engine) => () => unknown> = {
  'saxpy of 4M'(engine) {
    const [x, y, out] = [0, 1, 2].map(() => engine.buffer(randomFloats(1 << 22)));
    return () => engine.run(saxpy, x.length, { a: 2, x, y, out });
  },
  'all pairs of 1,024'(engine) {
    const [bodies, out] = [0, 1].map(() => engine.buffer(randomFloats(4096), f32x4));
    return () => engine.run(allPairs, bodies.length, { bodies, out });
  },
};

const benchmark: Benchmark = {
  title: 'What each float mode costs a kernel',
  async run(report) {
    for (const backend of ['cpu', 'webgpu'] as const) {
      const engines = new Map<string, Engine>();
      for (const [mode, options] of Object.entries(MODES))
        engines.set(mode, await createEngine({ backend, threads: 2, ...options }));
      const where = `${backend}${engines.get('exact')!.info.software ? ' (software driver)' : ''}`;
      for (const [work, prepare] of Object.entries(WORK)) {
        const contenders = [...engines].map(([name, engine]): Contender => {
          const queue = prepare(engine);
          return { name, run: () => (queue(), engine.finish()) };
        });
        const [exact, ...others] = await race(contenders, { rounds: 11, warmUps: 4 });
        for (const other of others) {
          const what = `${work}, ${where}: time of ${other.name} over exact`;
          report.figure(what, other.medianMs / exact.medianMs, '×', {}, [other, exact]);
        }
      }
      for (const engine of engines.values()) await engine.dispose();
    }
  },
};

export default benchmark;
