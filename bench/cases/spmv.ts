import { createEngine } from '@isobit/engine';
import { sparseMatrix } from '@isobit/graph';
import { race, type Benchmark } from '../harness.ts';
import { plainProduct, randomProblem, checkProduct } from '../sparse-problem.ts';

const benchmark: Benchmark = {
  title: 'SpMV of 4-vectors, 200k rows and 4M entries',
  async run(report) {
    const { matrix: csr, x } = randomProblem(200_000, 4_000_000);
    const expected = new Float32Array(x.length);
    // The CPU has few shards, so memory is also measured with the tables that each kind of GPU uses.
    for (const strategy of ['row blocks', 'workgroups', 'segments']) {
      const strategies = { 'neighbour sum': strategy };
      const engine = await createEngine({ backend: 'cpu', threads: 2, strategies });
      const matrix = sparseMatrix(engine, csr);
      const { liveBytes } = await engine.profile({ reset: true });
      const vector = engine.buffer(x, 'f32x4');
      const sums = matrix.multiply(vector);
      if (strategy === 'row blocks') {
        const [ours, plain] = await race(
          [
            { name: 'isobit', run: () => (matrix.multiply(vector, sums), engine.finish()) },
            { name: 'plain loop', run: () => plainProduct(csr, x, expected) },
          ],
          { rounds: 15, warmUps: 5 },
        );
        report.speedUp('two CPU threads against a typed-array loop', ours, plain, { atLeast: 2 });
      }
      checkProduct(await sums.read(), expected);
      const { peakBytes } = await engine.profile();
      report.figure(`CSR and shard tables (${strategy})`, liveBytes / 1e6, 'MB', { atMost: 40 });
      report.figure(`with partials and both vectors (${strategy})`, peakBytes / 1e6, 'MB', {
        atMost: 52,
      });
      await engine.dispose();
    }
  },
};

export default benchmark;
