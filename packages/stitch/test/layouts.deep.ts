import { expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { stitchImages } from '../src/index.ts';
import { scan, worstError } from './scan.ts';

test.each([1, 2, 3, 4, 5, 6])('a strip of 200 small tiles is one row (seed %i)', async (seed) => {
  const how = { seed, size: { width: 64, height: 64 }, overlapOfRow: () => 0.25, jitter: 1 };
  const { source, cuts } = scan({ rows: 1, columns: 200 }, how);
  const engine = await openEngine('cpu');
  const stitching = await stitchImages(engine, source).finally(() => engine.dispose());
  expect(stitching.tiles.map(({ row }) => row)).toEqual(cuts.map(() => 0));
  expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
});
