import { seededRandom } from '@isobit/engine';
import { blendMosaic, cellCulture, photograph, stitchImages } from '@isobit/stitch';
import { timed } from '../job.ts';
import { NIGHT, Picture, rampColour } from '../picture.ts';
import type { Demo } from './demo.ts';

const [ROWS, COLUMNS, JITTER] = [4, 6, 6];
const TILE = { width: 240, height: 192 };
const [STEP_X, STEP_Y] = [196, 156];
const BLANK_TILE = 16;
/** The tiles' levels that are drawn as black and as white. */
const [DARK, BRIGHT] = [4000, 19000];

const demo: Demo = async (engine) => {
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
  const [{ tiles, shifts }, computeMs] = await timed(() =>
    stitchImages(engine, source, { rows: ROWS, columns: COLUMNS }),
  );

  const mosaic = await blendMosaic(source, tiles);
  const picture = new Picture(mosaic.width, mosaic.height, NIGHT);
  let at = 0;
  for await (const { data } of mosaic.bands()) {
    for (const level of data) {
      const grey = (255 * (level - DARK)) / (BRIGHT - DARK);
      if (level > 0)
        picture.pixel(at % mosaic.width, Math.floor(at / mosaic.width), [grey, grey, grey]);
      at++;
    }
  }
  const centres = new Map(
    tiles.map(({ name, x, y }) => [name, [x + TILE.width / 2, y + TILE.height / 2] as const]),
  );
  for (const { from, to, modelled } of shifts.filter(({ used }) => used)) {
    const colour = rampColour(modelled ? 1 : 0.3);
    picture.line(...centres.get(from)!, ...centres.get(to)!, colour);
    for (const end of [from, to]) picture.dot(...centres.get(end)!, 4, colour);
  }
  return {
    summary: `${tiles.length} noisy microscope tiles, one of them blank, and the tree that placed them`,
    result: [Float64Array.from(tiles.flatMap(({ x, y }) => [x, y]))],
    computeMs,
    png: picture.png(),
  };
};

export default demo;
