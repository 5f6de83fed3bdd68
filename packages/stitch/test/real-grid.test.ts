import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { onEachBackendIfDeep, openEngine } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { readShifts, stitchImages, stitchShifts } from '../src/index.ts';
import { correctedPositions, mistPositions, positionsOf, tilesIn } from './real-grid.ts';

const folder = sharedData('stitching/mist-5x5');

describe.skipIf(!folder)("NIST's grid", () => {
  onEachBackendIfDeep('its shifts', (setup) => {
    test("give MIST's positions", async () => {
      const shifts = readShifts(readFileSync(join(folder, 'relative-positions-1.txt')));
      expect(positionsOf(await stitchShifts(setup.engine, shifts))).toEqual(mistPositions(folder));
    });
  });

  test.each([{}, { rows: 5, columns: 5 }, { rows: 5, columns: 5, order: 'columns', overlap: 10 }])(
    'its images give the corrected positions, with %j',
    async (options) => {
      const engine = await openEngine('cpu');
      const stitching = await stitchImages(engine, tilesIn(folder), options);
      engine.dispose();
      expect(positionsOf(stitching)).toEqual(correctedPositions(folder));
    },
  );
});
