import { seededRandom } from '@isobit/engine';
import { cellCulture, photograph, type TileSource } from '@isobit/stitch';

const [ROWS, COLUMNS, JITTER] = [4, 6, 6];
export const TILE = { width: 240, height: 192 };
const [STEP_X, STEP_Y] = [196, 156];
const BLANK_TILE = 16;

/** A noisy, unevenly lit scan by a stage that jitters. One tile shows empty glass. */
export function microscopeTiles(): { source: TileSource; rows: number; columns: number } {
  const random = seededRandom(1);
  const specimen = cellCulture({ width: (COLUMNS + 1) * STEP_X, height: (ROWS + 1) * STEP_Y }, 350);
  const images = new Map(
    Array.from({ length: ROWS * COLUMNS }, (_, tile) => {
      const corner = [(tile % COLUMNS) * STEP_X, Math.floor(tile / COLUMNS) * STEP_Y].map(
        (nominal) => nominal + Math.floor((2 * JITTER + 1) * random()),
      );
      const exposure = { noise: 0.01, vignetting: 0.25, seed: tile };
      return [
        `tile${tile}`,
        photograph(tile === BLANK_TILE ? undefined : specimen, corner, TILE, exposure),
      ];
    }),
  );
  const source = { names: [...images.keys()], read: (name: string) => images.get(name)! };
  return { source, rows: ROWS, columns: COLUMNS };
}
