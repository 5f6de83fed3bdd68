import { openScene } from '@isobit/splats';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { backends, isDeep, openEngine } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { checkLcc, convert, splatsOf } from './helpers.ts';

const folder = sharedData('splats');
const facts = folder ? JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')) : {};
/** Larger files are decoded in full by the deep test. */
const MOST_DECODED = 10_000;

describe.skipIf(!folder)('real files', async () => {
  const cpu = await openEngine('cpu');
  afterAll(() => cpu.dispose());

  test.each(Object.entries(facts))('%s', async (name, expected) => {
    const scene = await openScene(join(folder, name), { keepAxes: true });
    const cellSize = [0, 1].map((k) => (expected.boundsMax[k] - expected.boundsMin[k]) / 5.5);
    const { grid, files } = await convert(cpu, scene, { cellSize });
    const bound = (value) => (name.includes('compressed') ? expect.closeTo(value, 6) : value);
    expect(grid).toMatchObject({
      lods: [{ count: expected.splats, dropped: expected.nonFinite }],
      shDegree: expected.shDegree,
      ranges: {
        position: { min: expected.boundsMin.map(bound), max: expected.boundsMax.map(bound) },
      },
      warnings: [],
    });
    if (expected.splats > MOST_DECODED) return;
    checkLcc(files, {
      lods: [await splatsOf(scene.lods[0], 1000)],
      cellSize,
      hasSh: grid.shDegree > 0,
    });
  });

  test.runIf(isDeep).each(backends.filter((name) => name !== 'cpu'))(
    'one digest on %s',
    async (backend) => {
      const engine = await openEngine(backend);
      const scene = await openScene(join(folder, 'yashica-brush.ply'));
      const found = await convert(engine, scene, { cellSize: 4 }).finally(() => engine.dispose());
      expect(found.digest).toBe((await convert(cpu, scene, { cellSize: 4 })).digest);
    },
  );
});
