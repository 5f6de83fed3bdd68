/** LCC spreads 16 bits evenly over a scene's sizes, so a few huge splats would flatten all the rest. */
import type { Engine } from '@isobit/engine';
import { filtered, joined, rewritten } from '../edit/rewrite.ts';
import { counted, packedLayout, type SplatFile } from '../files/splat-file.ts';
import { buildGrid, type SplatGrid } from '../grid/build-grid.ts';
import type { PassOptions } from '../grid/passes.ts';
import { exponential, naturalLog } from '../maths/elementary.ts';
import type { Losses } from '../output/losses.ts';
import { LONGEST } from '../space/sample.ts';

/** Up to this many times the median size, a step is a sixteenth of that size at most. */
const MOST_RATIO = 4096;

/** The grid, or if it has giants one in which they are in the environment, which has its own range. */
export async function withoutGiants(
  engine: Engine,
  grid: SplatGrid,
  losses: Losses,
  options: PassOptions,
): Promise<SplatGrid> {
  const { signal } = options;
  const limit = grid.surveys[0].sample.quantiles(LONGEST, 0.5)[0] + naturalLog(MOST_RATIO);
  const mostSize = exponential(limit);
  if (!(mostSize > 0 && Math.max(...grid.ranges.scale.max) > mostSize)) return grid;

  const isGiantIn = ({ shDegree }: SplatFile): ((rows: Float32Array, row: number) => boolean) => {
    const { scale } = packedLayout(shDegree);
    return (rows, row) =>
      Math.max(rows[row + scale], rows[row + scale + 1], rows[row + scale + 2]) > limit;
  };
  const without = (file: SplatFile): Promise<SplatFile> => {
    const isGiant = isGiantIn(file);
    return filtered(file, (rows, row) => !isGiant(rows, row), signal);
  };
  async function shrunk(file: SplatFile): Promise<SplatFile> {
    const { stride, scale } = packedLayout(file.shDegree);
    losses.clamped.size += (await filtered(file, isGiantIn(file), signal)).count;
    return rewritten(file, (rows) => {
      for (let row = scale; row < rows.length; row += stride)
        for (let at = row; at < row + 3; at++)
          if (rows[at] < Infinity) rows[at] = Math.min(rows[at], limit);
      return rows;
    });
  }

  const levels = grid.layers.map(({ file }) => file);
  const giants = await filtered(levels[0], isGiantIn(levels[0]), signal);
  // The environment shows at every level, so the coarser ones do without their own giants.
  const lods = [];
  for (const file of levels) lods.push(await (giants.count > 0 ? without : shrunk)(file));
  const parts = [grid.scene.environment ?? [], giants.count > 0 ? giants : []].flat();
  const environment = parts.length > 0 ? joined(parts) : undefined;
  const fitted = await buildGrid(
    engine,
    { lods, environment },
    { signal, chunkSize: options.chunkSize, cellSize: grid.cellSize },
  );
  const moved = grid.lods[0].count - fitted.lods[0].count;
  if (moved > 0) {
    losses.note(
      `moved ${counted(moved)} over ${MOST_RATIO} times the usual size to the environment, ` +
        "so that LCC keeps the others' sizes",
    );
  }
  return fitted;
}
