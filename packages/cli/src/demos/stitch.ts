import { NIGHT, rampColour } from '@isobit/io/colours';
import { Picture } from '@isobit/io/picture';
import { microscopeTiles, TILE } from '@isobit/samples';
import { blendMosaic, stitchImages } from '@isobit/stitch';
import { timed } from '../job.ts';
import type { Demo } from './demo.ts';

/** The tiles' levels that are drawn as black and as white. */
const [DARK, BRIGHT] = [4000, 19000];

const demo: Demo = async (engine) => {
  const { source, ...grid } = microscopeTiles();
  const [{ tiles, shifts }, computeMs] = await timed(() => stitchImages(engine, source, grid));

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
