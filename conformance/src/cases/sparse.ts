import { sparseMatrix, type CsrArrays, type ShardingOptions } from '@isobit/graph';
import { lanesOf, type FloatType } from '@isobit/ir';
import golden from '../../golden/sparse.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { checkClose, defineCase, type Area, type Case } from '../suite/case.ts';

/** Empty rows, rows around the ends of runs and shards, and a hub at any device's shard size. */
const LENGTHS = [0, 1, 7, 8, 9, 31, 32, 33, 0, 64, 65, 257, 4200, 3, 0, 600, 24];

const fractions = (dice: Dice, length: number): Float32Array =>
  Float32Array.from({ length }, () => (dice.below(2001) - 1000) / 997);

function problem(type: FloatType, weighted: boolean): { matrix: CsrArrays; x: Float32Array } {
  const dice = new Dice(lanesOf(type));
  const rowStarts = new Uint32Array(LENGTHS.length + 1);
  LENGTHS.forEach((length, row) => (rowStarts[row + 1] = rowStarts[row] + length));
  const columns = dice.words(rowStarts[LENGTHS.length]).map((word) => word % LENGTHS.length);
  const weights = weighted ? fractions(dice, columns.length) : undefined;
  const x = fractions(dice, lanesOf(type) * LENGTHS.length);
  return { matrix: { rowStarts, columns, weights }, x };
}

function sparseCase(
  name: string,
  form: 'multiply' | 'laplacian',
  type: FloatType,
  weighted: boolean,
  options: ShardingOptions = {},
): Case {
  return defineCase({
    name,
    async run(engine) {
      const { matrix, x } = problem(type, weighted);
      const held = sparseMatrix(engine, matrix, options);
      return { sums: await held[form](engine.buffer(x, type)).read() };
    },
    check({ sums }) {
      const [{ matrix, x }, lanes] = [problem(type, weighted), lanesOf(type)];
      const expected = Float64Array.from(x, (own, place) => {
        const row = Math.floor(place / lanes);
        let sum = 0;
        for (let entry = matrix.rowStarts[row]; entry < matrix.rowStarts[row + 1]; entry++) {
          const other = x[lanes * matrix.columns[entry] + (place % lanes)];
          sum += (matrix.weights?.[entry] ?? 1) * (form === 'laplacian' ? other - own : other);
        }
        return sum;
      });
      checkClose('sums', sums, expected, weighted ? 2e-5 : 1e-3);
    },
  });
}

export const sparse: Area = {
  name: 'sparse',
  golden,
  cases: () => [
    sparseCase('a weighted product of 4-vectors', 'multiply', 'f32x4', true),
    sparseCase('the same in small shards and tiles', 'multiply', 'f32x4', true, {
      shardSize: 8,
      tileShards: 20,
    }),
    sparseCase('the same in sliced storage', 'multiply', 'f32x4', true, {
      storage: 'sell',
      shardSize: 16,
    }),
    sparseCase('the Laplacian of scalars with no weights', 'laplacian', 'f32', false),
  ],
};
