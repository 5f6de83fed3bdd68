import { createEngine, digest } from '@isobit/engine';
import { f32x2 } from '@isobit/ir';
import { planSpreader } from '@isobit/nufft';
import assert from 'node:assert/strict';
import { race, type Benchmark } from '../harness.ts';
import { LAYOUTS, POINTS, pointsOf, randomValues, SHAPES, TOLERANCE } from '../nufft-problems.ts';

const STRATEGIES = ['colours', 'synchronised'];

const benchmark: Benchmark = {
  title:
    'Spreading 4M points by even-odd colouring and by synchronised accumulation, on two CPU threads',
  async run(report) {
    const strengths = randomValues(POINTS);
    const engines = await Promise.all(
      STRATEGIES.map((spread) =>
        createEngine({ backend: 'cpu', threads: 2, strategies: { spread } }),
      ),
    );
    for (const modes of SHAPES) {
      for (const layout of LAYOUTS) {
        const problem = {
          points: pointsOf(layout, modes.length),
          grid: modes.map((side) => 2 * side),
        };
        const programs = [];
        for (const engine of engines) {
          const spreader = await planSpreader(engine, problem, { tolerance: TOLERANCE });
          const values = engine.buffer(strengths, f32x2);
          programs.push({
            engine,
            spreader,
            values,
            program: engine.record(() => spreader.spread(values)),
          });
        }
        const [colours, synchronised] = await race(
          programs.map(({ engine, program }, which) => ({
            name: STRATEGIES[which],
            run: () => (program.run(), engine.finish()),
          })),
          { rounds: 3, warmUps: 1 },
        );
        const digests = programs.map(async ({ program }) => digest(await program.result.read()));
        assert.equal(await digests[0], await digests[1]);
        report.speedUp(
          `${modes.length}D, ${layout}: colouring over synchronising`,
          colours,
          synchronised,
        );
        for (const { program, spreader, values } of programs)
          for (const held of [program, spreader, values]) held.dispose();
      }
    }
    await Promise.all(engines.map((engine) => engine.dispose()));
  },
};

export default benchmark;
