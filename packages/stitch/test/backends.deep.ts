import { afterAll, expect, test } from 'vitest';
import { backends, openEngine } from '../../../test/engines.ts';
import { stitchImages } from '../src/index.ts';
import { scan, worstError } from './scan.ts';

const engine = await openEngine('cpu');
afterAll(() => engine.dispose());

test('every back end finds the same shifts, to the bit, and places the tiles within a pixel', async () => {
  const grid = { rows: 2, columns: 3 };
  const { source, cuts } = scan(grid, { isBlank: ({ row, column }) => row + column === 3 });
  const expected = await stitchImages(engine, source, grid);
  expect(
    worstError(
      expected,
      cuts.filter(({ blank }) => !blank),
    ),
  ).toBeLessThanOrEqual(1);
  for (const backend of backends) {
    const other = await openEngine(backend, { threads: 1 });
    expect(await stitchImages(other, source, grid), backend).toEqual(expected);
    other.dispose();
  }
});
