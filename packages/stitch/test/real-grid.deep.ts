import { describe, expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { stitchImages } from '../src/index.ts';
import { correctedPositions, positionsOf, tilesIn } from './real-grid.ts';

const folder = sharedData('stitching/mist-5x5');

describe.skipIf(!folder)("NIST's grid", () => {
  onEachBackend('its images', (setup) => {
    test('give the corrected positions', async () => {
      const options = { rows: 5, columns: 5, order: 'columns' };
      const stitching = await stitchImages(setup.engine, tilesIn(folder), options);
      expect(positionsOf(stitching)).toEqual(correctedPositions(folder));
    });
  });
});
