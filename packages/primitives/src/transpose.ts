import type { DeviceBuffer, Engine, Operation } from '@isobit/engine';
import {
  input,
  kernel,
  lanesOf,
  when,
  output,
  range,
  storage,
  u32,
  uniform,
  variants,
  type NumericType,
} from '@isobit/ir';
import { checkBuffer, checkMatrix, checkSides } from './checks.ts';
import { transposed as transposedQuads } from './fold/steps.ts';
import { kernelName, times } from './names.ts';
import type { Word } from './ordering.ts';
import { asWords, fromWords } from './widening.ts';

export interface MatrixShape {
  readonly rows: number;
  readonly columns: number;
}

type Transpose = (
  engine: Engine,
  args: MatrixShape & { values: DeviceBuffer; transposed: DeviceBuffer },
) => void;

/** Small enough that the lines which a task reads and writes all stay in the cache. */
const TILE = 32;

const transposeTiles = variants((type: NumericType) =>
  kernel(
    kernelName('transposeTiles', type),
    { rows: uniform(u32), columns: uniform(u32), values: input(type), transposed: storage(type) },
    ({ rows, columns, values, transposed }, tile) => {
      const down = rows.add(TILE - 1).div(TILE);
      const [top, left] = [tile.rem(down).mul(TILE), tile.div(down).mul(TILE)];
      const oneByOne = (): void =>
        range(left, left.add(TILE).min(columns), (column) =>
          range(top, top.add(TILE).min(rows), (row) =>
            transposed.put(column.mul(rows).add(row), values.at(row.mul(columns).add(column))),
          ),
        );
      if (lanesOf(type) > 1) return oneByOne();

      const fourByFour = (row: Word, column: Word): void => {
        const quads = times(4, (k) => values.vectorAt(row.add(k).mul(columns).add(column), 4));
        transposedQuads(quads).forEach((quad, k) =>
          transposed.put(column.add(k).mul(rows).add(row), quad),
        );
      };
      const inQuads = (first: Word, body: (at: Word) => void): void =>
        range(first, first.add(TILE), body, { step: 4 });
      const isWhole = top.add(TILE).le(rows).and(left.add(TILE).le(columns));
      when(
        isWhole,
        () => inQuads(left, (column) => inQuads(top, (row) => fourByFour(row, column))),
        oneByOne,
      );
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

const transposeElements = variants((type: NumericType) =>
  kernel(
    kernelName('transposeElements', type),
    { rows: uniform(u32), columns: uniform(u32), values: input(type), transposed: output(type) },
    ({ rows, columns, values }, i) => ({
      transposed: values.at(i.rem(rows).mul(columns).add(i.div(rows))),
    }),
  ),
);

export const transposeOperation: Operation<Transpose> = {
  name: 'transpose',
  strategies: [
    {
      name: 'tasks',
      needs: ['tasks', 'workgroups', 'stores'],
      run(engine, args) {
        const tiles = Math.ceil(args.rows / TILE) * Math.ceil(args.columns / TILE);
        engine.run(transposeTiles(args.values.type), tiles, args);
      },
    },
    {
      name: 'gathers',
      needs: [],
      run: (engine, args) =>
        engine.run(transposeElements(args.values.type), args.values.length, args),
    },
  ],
};

/** A matrix of this shape, stored row by row, as `columns` rows of `rows` elements. */
export function transpose<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  shape: MatrixShape,
): DeviceBuffer<T> {
  checkBuffer('transpose: values', values);
  checkSides('transpose', shape, ['rows', 'columns']);
  const { rows, columns } = shape;
  checkMatrix('transpose: values', values, rows, columns);
  return engine.scope(() => {
    const words = asWords(engine, values);
    const transposed = engine.scratch(words.type, words.length);
    engine.choose(transposeOperation)(engine, { rows, columns, values: words, transposed });
    return fromWords(engine, transposed, values.type);
  });
}
