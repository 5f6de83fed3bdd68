import { seededRandom } from '@isobit/engine';
import {
  buildGrid,
  C0,
  colourCoefficient,
  NO_CELL,
  packedLayout,
  readCells,
  writeTiles,
  type SplatFile,
} from '@isobit/splats';
import { timed } from '../job.ts';
import { NIGHT, Picture, type Colour } from '../picture.ts';
import type { Demo } from './demo.ts';

const [WIDTH, HEIGHT, CELL, SPLATS, LODS] = [1280, 800, 80, 150_000, 5];
const VIEWER = { x: 420, y: 400 };
/** Each level reaches this much further from the viewer. */
const LEVEL_REACH = 170;
/** The centre, radius and height of each. */
const HILLS = [
  [400, 390, 330, 0.85],
  [300, 280, 150, 0.35],
  [720, 500, 260, 0.5],
  [980, 300, 250, 0.8],
  [1080, 620, 130, 0.45],
  [170, 640, 120, 0.35],
];
const TERRAIN: readonly (readonly [below: number, colour: Colour])[] = [
  [0.06, [0.15, 0.4, 0.7]],
  [0.13, [0.3, 0.68, 0.8]],
  [0.18, [0.92, 0.85, 0.6]],
  [0.42, [0.4, 0.68, 0.3]],
  [0.65, [0.18, 0.45, 0.25]],
  [0.86, [0.55, 0.5, 0.45]],
  [Infinity, [0.96, 0.96, 1]],
];

/** A smooth wave between -1 and 1, from arithmetic that is the same everywhere. */
function wave(t: number): number {
  const phase = 2 * (t - Math.floor(t)) - 1;
  return 4 * phase * (1 - Math.abs(phase));
}

function heightAt(x: number, y: number): number {
  const u = x + 22 * wave(y / 210) + 7 * wave((x + y) / 67);
  const v = y + 22 * wave(x / 250) + 7 * wave((x - y) / 83);
  return HILLS.reduce((total, [hillX, hillY, radius, height]) => {
    const near = Math.max(
      0,
      1 - ((u - hillX) * (u - hillX) + (v - hillY) * (v - hillY)) / (radius * radius),
    );
    return total + height * near * near;
  }, 0);
}

function islands(): SplatFile {
  const random = seededRandom(1);
  const layout = packedLayout(0);
  const rows = new Float32Array(SPLATS * layout.stride);
  for (let at = 0; at < rows.length;) {
    const [x, y] = [WIDTH * random(), HEIGHT * random()];
    const height = heightAt(x, y);
    if (height < 0.02 * random() + 0.002) continue;
    const light = 0.92 + 0.1 * random() + 12 * (height - heightAt(x - 3, y - 3));
    const [, colour] = TERRAIN.find(([below]) => height < below)!;
    const size = 0.3 + 0.7 * random();
    const coefficients = colour.map((channel) => colourCoefficient(channel * light));
    rows.set([x, y, 100 * height, ...coefficients, 3 * random(), size, size, -2, 1, 0, 0, 0], at);
    at += layout.stride;
  }
  function* chunks(size: number): Generator<Float32Array> {
    for (let at = 0; at < rows.length; at += size * layout.stride)
      yield rows.subarray(at, at + size * layout.stride);
  }
  return { name: 'islands', count: SPLATS, shDegree: 0, layout, chunks };
}

const demo: Demo = async (engine) => {
  const scene = { lods: [islands()] };
  const files = new Map<string, Uint8Array>();
  const [grid, computeMs] = await timed(async () => {
    const built = await buildGrid(engine, scene, { cellSize: CELL, lods: LODS });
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
  const picture = new Picture(WIDTH, HEIGHT);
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

  const summary = `${SPLATS} splats in ${grid.cells.length} cells and ${LODS} levels of detail`;
  return { summary, result: [...files.values()], computeMs, png: picture.png() };
};

export default demo;
