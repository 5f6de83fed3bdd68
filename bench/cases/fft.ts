import { createEngine, seededRandom } from '@isobit/engine';
import { planFft } from '@isobit/primitives';
import assert from 'node:assert/strict';
import { relativeError } from '../../conformance/src/oracles/dft.ts';
import { race, type Benchmark, type Goal } from '../harness.ts';
import { startPython, timedBy } from '../python.ts';

const SHAPES: [number[], Goal?][] = [
  [[1024, 1024], { atMost: 1.5 }],
  [[2048, 2048]],
  [[192, 192, 192]],
  [[2_000_000]],
  [[1040, 1392]],
];

const benchmark: Benchmark = {
  title: 'Complex FFT in single precision, out of place, on two CPU threads',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const scipy = await startPython('scipy_fft.py');
    for (const [shape, goal] of SHAPES) {
      const random = seededRandom(1);
      const values = new Float32Array(shape.reduce((a, b) => a * b, 2)).map(() => random() - 0.5);
      await scipy.save('values', values);
      await scipy.ask({ shape });
      const plan = planFft(engine, shape);
      const buffer = engine.buffer(values, 'f32x2');
      const program = engine.record(() => plan.forward(buffer));

      const [ours, peer, ducc] = await race(
        [
          { name: 'isobit', run: () => (program.run(), engine.finish()) },
          ...['scipy', 'ducc0'].map((library) => timedBy(scipy, library, { library })),
        ],
        { rounds: 15, warmUps: 5 },
      );
      const expected = new Float64Array(await scipy.load('spectrum'));
      assert.ok(relativeError(await program.result.read(), expected) < 5e-7);
      const what = `${shape.join('×')}: time over scipy's`;
      report.figure(what, ours.medianMs / peer.medianMs, '×', goal, [ours, peer]);
      report.speedUp(`${shape.join('×')}: speed over ducc0`, ours, ducc);
      for (const each of [program, plan, buffer]) each.dispose();
    }
    await Promise.all([engine.dispose(), scipy.close()]);
  },
};

export default benchmark;
