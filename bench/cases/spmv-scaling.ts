import { createEngine } from '@isobit/engine';
import { sparseMatrix } from '@isobit/graph';
import { race, type Benchmark, type Contender } from '../harness.ts';
import { checkProduct, plainProduct, randomProblem } from '../sparse-problem.ts';

const benchmark: Benchmark = {
  title: 'SpMV on the GPU back ends: four times the input',
  async run(report) {
    for (const backend of ['webgpu', 'webgl2'] as const) {
      const engine = await createEngine({ backend });
      const contenders: Contender[] = [];
      for (const rows of [25_000, 100_000]) {
        const { matrix: csr, x } = randomProblem(rows, 20 * rows);
        const [matrix, vector] = [sparseMatrix(engine, csr), engine.buffer(x, 'f32x4')];
        const [sums, expected] = [matrix.multiply(vector), new Float32Array(x.length)];
        plainProduct(csr, x, expected);
        checkProduct(await sums.read(), expected);
        const run = (): Promise<void> => (matrix.multiply(vector, sums), engine.finish());
        contenders.push({ name: `${20 * rows} entries`, run });
      }
      const [small, large] = await race(contenders);
      const { adapter, software } = engine.info;
      const what = `${backend} (${adapter}${software ? ', software' : ''})`;
      report.figure(what, large.medianMs / small.medianMs, '×', { atMost: 6 }, [small, large]);
      await engine.dispose();
    }
  },
};

export default benchmark;
