import { openScene } from '@isobit/splats';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { convert } from './helpers.ts';

const folder = sharedData('splats');
const names = folder ? readdirSync(folder).filter((name) => /\.(ply|splat|spz)$/.test(name)) : [];
const cellSize = [0.05, 0.08];
const cpu = await openEngine('cpu');
afterAll(() => cpu.dispose());

describe.skipIf(!folder)('one digest', () => {
  onEachBackend('for each real file', (setup) => {
    test.each(names)('%s', async (name) => {
      const scene = await openScene(join(folder, name));
      const found = await convert(setup.engine, scene, { cellSize, lodCount: 2 });
      expect(found.digest).toBe(
        (await convert(cpu, scene, { cellSize, lodCount: 2, chunkSize: 1000 })).digest,
      );
    });
  });
});
