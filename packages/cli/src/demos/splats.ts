import { NIGHT } from '@isobit/io/colours';
import { Picture } from '@isobit/io/picture';
import { islands, SEA } from '@isobit/samples';
import { buildGrid, C0, NO_CELL, readCells, writeTiles } from '@isobit/splats';
import { timed } from '../job.ts';
import type { Demo } from './demo.ts';

const [CELL, LODS] = [80, 5];
const VIEWER = { x: 420, y: 400 };
/** Each level reaches this much further from the viewer. */
const LEVEL_REACH = 170;

const demo: Demo = async (engine) => {
  const scene = { lods: [islands()] };
  const files = new Map<string, Uint8Array>();
  const [grid, computeMs] = await timed(async () => {
    const built = await buildGrid(engine, scene, { cellSize: CELL, lodCount: LODS });
    await writeTiles(engine, built, files);
    return built;
  });

  // As a streaming viewer would show it: the further a cell, the coarser its level.
  const [left, top] = grid.ranges.position.min;
  const corners = grid.cells.map(({ x, y }) => [left + x * CELL, top + y * CELL]);
  const levels = corners.map(([x, y]) => {
    const distance = Math.hypot(x + CELL / 2 - VIEWER.x, y + CELL / 2 - VIEWER.y);
    return Math.min(Math.floor(distance / LEVEL_REACH), LODS - 1);
  });
  const picture = new Picture(SEA.width, SEA.height);
  for (let lod = 0; lod < LODS; lod++) {
    for await (const { rows, layout, cells } of readCells(engine, grid, { lod })) {
      cells.forEach((cell, row) => {
        if (cell === NO_CELL || levels[cell] !== lod) return;
        const [x, y, , ...rest] = rows.subarray(row * layout.stride, (row + 1) * layout.stride);
        const [red, green, blue] = rest.map((coefficient) => 255 * (0.5 + C0 * coefficient));
        const radius = Math.exp(rows[row * layout.stride + layout.scale]) * (1 + 0.15 * lod);
        picture.dot(x, y, radius, [red, green, blue], 0.85);
      });
    }
  }
  for (const [x, y] of corners.map((corner) => corner.map(Math.round))) {
    for (const step of [0, CELL]) {
      picture.line(x, y + step, x + CELL, y + step, [255, 255, 255], 0.2);
      picture.line(x + step, y, x + step, y + CELL, [255, 255, 255], 0.2);
    }
  }
  picture.dot(VIEWER.x, VIEWER.y, 9, NIGHT);
  picture.dot(VIEWER.x, VIEWER.y, 6, [250, 100, 90]);

  const summary = `${grid.lods[0].count} splats in ${grid.cells.length} cells and ${LODS} levels of detail`;
  return { summary, result: [...files.values()], computeMs, png: picture.png() };
};

export default demo;
