import { seededRandom } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { stitchImages } from '../src/index.ts';
import { beads, photographsOf, scan, worstError } from './scan.ts';

test.each([1, 2, 3, 4, 5, 6])('a strip of 200 small tiles is one row (seed %i)', async (seed) => {
  const how = { seed, size: { width: 64, height: 64 }, overlapOfRow: () => 0.25, jitter: 1 };
  const { source, cuts } = scan({ rows: 1, columns: 200 }, how);
  const engine = await openEngine('cpu');
  const stitching = await stitchImages(engine, source).finally(() => engine.dispose());
  expect(stitching.tiles.map(({ row }) => row)).toEqual(cuts.map(() => 0));
  expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
});

async function stitchBeads(grid, how, area) {
  const { specimen, cuts } = scan(grid, how);
  const source = photographsOf(beads(specimen, area, how.seed), cuts, how.size);
  const engine = await openEngine('cpu', { threads: 1 });
  return worstError(await stitchImages(engine, source).finally(() => engine.dispose()), cuts);
}

test.each([1, 2, 3])(
  'so is one of blurred beads, where strangers match (seed %i)',
  async (seed) => {
    const how = { seed, size: { width: 64, height: 64 }, overlapOfRow: () => 0.25, jitter: 1 };
    expect(await stitchBeads({ rows: 1, columns: 200 }, how, 160)).toBeLessThan(16);
  },
);

test.each(
  [1, 2, 3, 4, 5, 6].flatMap((seed) => [
    [seed, true],
    [seed, false],
  ]),
)('a few beads are placed rightly or refused (seed %i, shuffled: %s)', async (seed, isShuffled) => {
  const keys = Array.from({ length: 25 }, seededRandom(seed));
  const order = [...keys.keys()].sort((a, b) => (isShuffled ? keys[a] - keys[b] : 0));
  const how = { seed, size: { width: 320, height: 256 }, nameOf: (visit) => `${order[visit]}.tif` };
  const outcome = await stitchBeads({ rows: 5, columns: 5 }, how, 2000 * seed).catch(
    (error) => error,
  );
  // The stage model places the tiles that share no bead.
  if (typeof outcome === 'number') expect(outcome).toBeLessThan(32);
  else expect(outcome).toBeInstanceOf(InputError);
});
