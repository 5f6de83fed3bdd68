/** What `minified.test.ts` bundles and runs in a page. */
import { openDevice } from '@isobit/engine';
import { f32, fn, input, kernel, output, uniform } from '@isobit/ir';
import { areasNamed, mismatchesIn, runSuite } from '../src/index.ts';
import { assertKernelAgrees } from '../src/testing/index.ts';

export async function check() {
  const squareOfValue = fn('square', [f32], (valueToSquare) => valueToSquare.mul(valueToSquare));
  const parameters = { scale: uniform(f32), values: input(f32), results: output(f32) };
  const scaled = kernel('scaled', parameters, ({ scale, values }, invocation) => ({
    results: squareOfValue(values.at(invocation)).mul(scale),
  }));
  const args = { scale: 2, values: Float32Array.of(3, 4) };
  const { results } = await assertKernelAgrees(scaled, 2, args, { backends: ['cpu', 'webgl2'] });

  const candidate = { name: 'webgl2', open: (options) => openDevice('webgl2', options) };
  const report = await runSuite(candidate, areasNamed(['known-faults']), { variants: false });
  return {
    results: [...results],
    cases: Object.keys(report.runs[0].digests).length,
    mismatches: mismatchesIn(report),
  };
}
