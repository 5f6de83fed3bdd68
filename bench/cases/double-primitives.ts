import { createEngine, seededRandom } from '@isobit/engine';
import { planFft, reduce } from '@isobit/primitives';
import assert from 'node:assert/strict';
import { relativeError } from '../../conformance/src/oracles/dft.ts';
import { race, type Benchmark } from '../harness.ts';

const SUMS = [1 << 18, 1 << 24];
const SHAPES = [[1024, 1024], [128, 128, 128], [2_000_000], [1040, 1392]];

const benchmark: Benchmark = {
  title: 'Sums and FFTs in f64, beside the same in f32, on two CPU threads',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const random = seededRandom(1);
    const both = (length: number): [Float64Array, Float32Array] => {
      const singles = new Float32Array(length).map(() => random() - 0.25);
      return [Float64Array.from(singles), singles];
    };

    async function compare(
      what: string,
      jobs: (() => { read(): Promise<ArrayLike<number>> })[],
    ): Promise<void> {
      const programs = jobs.map((job) => engine.record(job));
      const timings = await race(
        programs.map((program, k) => ({
          name: k === 0 ? 'f64' : 'f32',
          run: () => (program.run(), engine.finish()),
        })),
        { rounds: 21, warmUps: 20 },
      );
      const [double, single] = await Promise.all(programs.map(({ result }) => result.read()));
      assert.ok(relativeError(single, double) < 1e-6);
      report.figure(
        `${what}: time over f32's`,
        timings[0].medianMs / timings[1].medianMs,
        '×',
        { atMost: 2.2 },
        timings,
      );
      for (const program of programs) program.dispose();
    }

    for (const length of SUMS) {
      const buffers = both(length).map((values) => engine.buffer(values));
      await compare(
        `sum of ${length}`,
        buffers.map((values) => () => reduce(engine, values)),
      );
      for (const buffer of buffers) buffer.dispose();
    }
    for (const shape of SHAPES) {
      const [doubles, singles] = both(shape.reduce((a, b) => a * b, 2));
      const [wide, narrow] = [engine.buffer(doubles, 'f64x2'), engine.buffer(singles, 'f32x2')];
      const [double, single] = [
        planFft(engine, shape, { precision: 'double' }),
        planFft(engine, shape),
      ];
      await compare(`FFT of ${shape.join('×')}`, [
        () => double.forward(wide),
        () => single.forward(narrow),
      ]);
      for (const each of [wide, narrow, double, single]) each.dispose();
    }
    await engine.dispose();
  },
};

export default benchmark;
