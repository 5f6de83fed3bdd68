import { seededRandom } from '@isobit/engine';
import { expect, test } from 'vitest';
import { treeTotal } from '../../../../conformance/src/cases/primitives-oracles.ts';
import { onEachBackendIfDeep } from '../../../../test/engines.ts';
import { sparseMatrix } from '../../src/index.ts';

const random = seededRandom(5);
const doubles = (length) => Float64Array.from({ length }, () => (random() - 0.5) / 3);
/** The last row is a hub. */
const rowStarts = Uint32Array.of(0, 3, 3, 40, 400);
const columns = Uint32Array.from({ length: 400 }, () => 4 * random());
const [weights, x] = [doubles(400), doubles(4)];

function productWith(given) {
  const terms = Array.from(columns, (column, entry) => x[column] * given[entry]);
  const addition = { identity: 0, combine: (a, b) => a + b };
  return x.map((_, row) => treeTotal(terms.slice(rowStarts[row], rowStarts[row + 1]), addition));
}

onEachBackendIfDeep('a sparse matrix and doubles', (setup) => {
  test.each([
    [weights, { precision: 'double' }],
    [weights, { precision: 'double', storage: 'sell' }],
    [Float32Array.from(weights), {}],
  ])('%#: the product adds in the order of reduce', async (given, options) => {
    const matrix = sparseMatrix(
      setup.engine,
      { rowStarts, columns, weights: given },
      { shardSize: 8, ...options },
    );
    expect(await matrix.multiply(setup.engine.buffer(x)).read()).toEqual(productWith(given));
  });

  test('precisions are not mixed where that would lose digits', () => {
    const { engine } = setup;
    const [single, double] = ['single', 'double'].map((precision) =>
      sparseMatrix(engine, { rowStarts, columns, weights }, { precision }),
    );
    expect(() => single.multiply(engine.buffer(x))).toThrow(/precision: 'double'/);
    expect(() => double.multiply(engine.allocate('f32', 4))).toThrow(/takes f64/);
    expect(() => double.multiply(engine.allocate('i64', 4))).toThrow(/f32 or f64/);
  });
});
