import { placeScene } from '@isobit/io/splats/formats';
import {
  buildGrid,
  C0,
  NO_CELL,
  readCells,
  type Cell,
  type SplatFile,
  type SplatGrid,
} from '@isobit/splats';
import type { Engine } from 'isobit';
import { middleRange } from '../percentiles.ts';
import { counted } from '../state/phrases.ts';
import {
  measured,
  withEngine,
  type JobResult,
  type Progress,
  type Request,
} from '../worker/job.ts';
import type { SplatsSettings } from './fields.ts';
import { reporter, sceneOf } from './scene.ts';

/** An even sample of a level's splats. */
export interface Dots {
  readonly xs: Float32Array;
  readonly ys: Float32Array;
  readonly zs: Float32Array;
  /** Red, green, blue and 255 for each. */
  readonly colours: Uint8ClampedArray;
  readonly cells: Uint32Array;
}

export interface SplatsResult extends JobResult {
  readonly cells: readonly Cell[];
  readonly cellSize: readonly [number, number];
  readonly origin: readonly number[];
  readonly levels: readonly { readonly count: number; readonly dots: Dots }[];
}

const [MOST_DOTS, CELLS_ACROSS, CHUNK] = [200_000, 12, 1 << 16];

/** The bulk of the scene is then about a dozen cells across. */
async function fittingCellSize(file: SplatFile): Promise<number> {
  const { stride, position } = file.layout;
  const step = stride * Math.ceil(file.count / MOST_DOTS);
  const axes: number[][] = [[], []];
  for await (const rows of file.chunks(CHUNK)) {
    for (let at = position; at < rows.length; at += step)
      axes.forEach((values, axis) => values.push(rows[at + axis]));
  }
  const spans = axes.map((values) => middleRange(values, 0.01)).map(([low, high]) => high - low);
  return Number((Math.max(...spans) / CELLS_ACROSS).toPrecision(1)) || 1;
}

async function dotsOf(engine: Engine, grid: SplatGrid, lod: number): Promise<Dots> {
  const step = Math.ceil(grid.lods[lod].count / MOST_DOTS) || 1;
  const length = Math.ceil(grid.lods[lod].count / step);
  const [xs, ys, zs] = [0, 1, 2].map(() => new Float32Array(length));
  const [colours, cells] = [new Uint8ClampedArray(4 * length).fill(255), new Uint32Array(length)];
  let seen = 0;
  for await (const { rows, layout, cells: found } of readCells(engine, grid, { lod })) {
    found.forEach((cell, row) => {
      if (cell === NO_CELL || seen++ % step > 0) return;
      const [dot, start] = [(seen - 1) / step, row * layout.stride];
      [xs, ys, zs].forEach((values, k) => {
        values[dot] = rows[start + layout.position + k];
        colours[4 * dot + k] = 255 * (0.5 + C0 * rows[start + layout.colour + k]);
      });
      cells[dot] = cell;
    });
  }
  return { xs, ys, zs, colours, cells };
}

export async function gridSplats(
  request: Request<SplatsSettings>,
  progress: Progress,
): Promise<SplatsResult> {
  const { backend, settings } = request;
  const notes: string[] = [];
  const given = await sceneOf(request, (text) => void notes.push(text));
  const scene = await placeScene(given, { up: settings.up }, 'ply');
  const options = {
    cellSize: settings.cellSize ?? (await fittingCellSize(scene.lods[0])),
    lodCount: settings.lodCount,
    onProgress: reporter(progress),
  };
  return withEngine({ backend }, async (engine) => {
    const [grid, measurement] = await measured(
      engine,
      () => buildGrid(engine, scene, options),
      ({ cells }) => [Uint32Array.from(cells.flatMap(({ x, y, counts }) => [x, y, ...counts]))],
    );
    const { cells, cellSize, lods, ranges, warnings } = grid;
    const levels = [];
    for (const [lod, { count }] of lods.entries())
      levels.push({ count, dots: await dotsOf(engine, grid, lod) });
    const [{ count, dropped }] = lods;
    return {
      ...measurement,
      summary: `${settings.scene ?? scene.lods[0].name}: ${counted(count, 'splat')} in ${counted(cells.length, 'cell')} of ${cellSize.join(' × ')}`,
      notes: [
        ...notes,
        ...warnings,
        ...(dropped > 0 ? [`Dropped for a NaN or an infinity: ${dropped}.`] : []),
      ],
      cells,
      cellSize,
      origin: ranges.position.min,
      levels,
    };
  });
}
