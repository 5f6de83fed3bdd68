import {
  cellCulture,
  photograph,
  stitchImages,
  stitchShifts,
  Thumbnails,
  type Stitching,
} from '@isobit/stitch';
import golden from '../../golden/stitch.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { checkClose, defineCase, type Area } from '../suite/case.ts';

const TILE = { width: 48, height: 48 };
/** Three tiles of a 2 × 2 grid. The fourth is blank. */
const CORNERS = [
  [2, 0],
  [33, 2],
  [0, 34],
];
const SCATTERED_TILES = 150;

const positionsOf = ({ tiles }: Stitching): Float64Array =>
  Float64Array.from(tiles.flatMap(({ x, y }) => [x, y]));

/** In eighths of a pixel, with the first at the origin. */
function scatteredCorners(): number[][] {
  const dice = new Dice(1);
  return Array.from({ length: SCATTERED_TILES }, (_, tile) =>
    [0, 1].map(() => (tile && dice.below(80000)) / 8),
  );
}

export const stitch: Area = {
  name: 'stitch',
  golden,
  cases: () => [
    defineCase({
      name: 'a deep tree of true shifts among false ones',
      async run(engine) {
        const [corners, dice] = [scatteredCorners(), new Dice(2)];
        const shifts = corners.slice(1).flatMap(([x, y], before) => {
          const [from, to] = [Math.max(before - dice.below(3), 0), `${before + 1}`];
          const [dx, dy] = [x - corners[from][0], y - corners[from][1]];
          return [
            { from: `${dice.below(SCATTERED_TILES)}`, to, dx: 1, dy: 2, quality: dice.below(50) },
            { from: `${from}`, to, dx, dy, quality: 50 + dice.below(50) },
          ];
        });
        return { positions: positionsOf(await stitchShifts(engine, shifts)) };
      },
      expected: () => ({ positions: Float64Array.from(scatteredCorners().flat()) }),
    }),
    defineCase({
      name: 'noisy, vignetted tiles, one of them blank',
      async run(engine) {
        const specimen = cellCulture({ width: 96, height: 96 }, 60);
        const read = (name: string): ReturnType<typeof photograph> => {
          const corner = CORNERS[Number(name)];
          const exposure = { noise: 0.005, vignetting: 0.3, seed: Number(name) };
          return photograph(corner && specimen, corner ?? [0, 0], TILE, exposure);
        };
        const grid = {
          rows: 2,
          columns: 2,
          order: 'rows',
          snake: false,
          start: 'top-left',
        } as const;
        const stitching = await stitchImages(engine, { names: ['0', '1', '2', '3'], read }, grid);
        return {
          positions: positionsOf(stitching),
          qualities: Float64Array.from(stitching.shifts, ({ quality }) => quality),
        };
      },
      check({ positions, qualities }) {
        checkClose('the positions', positions.subarray(0, 6), CORNERS.flat(), 0);
        checkClose("the blank tile's position", positions.subarray(6), [31, 36], 0);
        checkClose('which pairs were measured', qualities.map(Math.sign), [1, 1, 0, 0], 0);
      },
    }),
    defineCase({
      name: 'thumbnails that show which tiles are neighbours',
      async run(engine) {
        const specimen = cellCulture({ width: 96, height: 96 }, 60);
        const thumbnails = new Thumbnails({ engine, size: TILE });
        CORNERS.forEach((corner, tile) => {
          const { data } = photograph(specimen, corner, TILE, { noise: 0.005, seed: tile });
          thumbnails.add(tile, { ...TILE, data: Float32Array.from(data) });
        });
        const leads: number[] = [];
        const window = { overlap: [14, 19], slide: [-3, 3] } as const;
        await thumbnails.compare([0], [1, 2], 'right', window, ({ overlap, slide, score }) =>
          leads.push(overlap, slide, score),
        );
        return { leads: Float64Array.from(leads) };
      },
      check({ leads }) {
        checkClose("the neighbour's offset", leads.subarray(0, 2), [17, 2], 0);
        checkClose(
          'which tile is the neighbour',
          [leads[2], leads[5]].map((score) => Number(score > 0.6)),
          [1, 0],
          0,
        );
      },
    }),
  ],
};
