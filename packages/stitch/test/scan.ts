import { seededRandom } from '@isobit/engine';
import { cellCulture, photograph } from '../src/index.ts';

export const TILE = { width: 120, height: 96 };
const MARGIN = 40;

/** The cells of a grid in the order in which a stage visits them. */
function route({ rows, columns, order = 'rows', snake = false, start = 'top-left' }) {
  const [lines, length] = order === 'rows' ? [rows, columns] : [columns, rows];
  return Array.from({ length: rows * columns }, (_, visit) => {
    const line = Math.floor(visit / length) % lines;
    const along = snake && line % 2 === 1 ? length - 1 - (visit % length) : visit % length;
    const [row, column] = order === 'rows' ? [line, along] : [along, line];
    return {
      row: start.startsWith('top') ? row : rows - 1 - row,
      column: start.endsWith('left') ? column : columns - 1 - column,
    };
  });
}

/** Noisy, vignetted tiles cut from one specimen, and where each was really cut. */
export function scan(grid, options = {}) {
  const {
    seed = 1,
    specimenSeed = seed,
    size = TILE,
    jitter = 3,
    overlapOfRow = () => 0.2,
    isBlank = () => false,
    isMissing = () => false,
    nameOf = (visit) => `tile_${visit + 1}.tif`,
  } = options;
  const random = seededRandom(seed);
  const stray = () => Math.round(jitter * (2 * random() - 1));
  const specimen = cellCulture(
    { width: grid.columns * size.width + 2 * MARGIN, height: grid.rows * size.height + 2 * MARGIN },
    90,
    specimenSeed,
  );
  const cuts = route(grid)
    .map((cell, visit) => ({
      ...cell,
      visit,
      name: nameOf(visit, cell),
      x: MARGIN + Math.round(cell.column * size.width * (1 - overlapOfRow(cell.row))) + stray(),
      y: MARGIN + Math.round(cell.row * size.height * 0.8) + stray(),
      blank: isBlank(cell),
    }))
    .filter((cut) => !isMissing(cut));
  const byName = new Map(cuts.map((cut) => [cut.name, cut]));
  const read = (name) => {
    const { x, y, blank, visit } = byName.get(name);
    const exposure = { noise: 0.01, vignetting: 0.3, seed: 1000 * seed + visit };
    return photograph(blank ? undefined : specimen, [x, y], size, exposure);
  };
  return { cuts, specimen, source: { names: cuts.map(({ name }) => name), read } };
}

/** How far the worst of `cuts` is from where it was placed, once the first is made to agree. */
export function worstError({ tiles }, cuts) {
  const errors = cuts.map(({ name, x, y }) => {
    const tile = tiles.find((placed) => placed.name === name);
    return [tile.x - x, tile.y - y];
  });
  return Math.max(...errors.flatMap((error) => error.map((e, k) => Math.abs(e - errors[0][k]))));
}

/** The tiles of a scan, taken of another specimen. */
export function photographsOf(specimen, cuts, size = TILE) {
  const read = (name) => {
    const { x, y, visit } = cuts.find((cut) => cut.name === name);
    return photograph(specimen, [x, y], size, { noise: 0.003, seed: visit + 1 });
  };
  return { names: cuts.map(({ name }) => name), read };
}

/** Blurred beads that are all alike, one for every `area` pixels. */
export function beads({ width, height }, area, seed) {
  const random = seededRandom(seed);
  const light = new Float32Array(width * height).fill(0.1);
  for (let bead = 0; bead < light.length / area; bead++) {
    const [x, y] = [width, height].map((side) => 12 + Math.floor((side - 24) * random()));
    const brightness = 0.2 + 0.3 * random();
    for (let v = -12; v <= 12; v++)
      for (let u = -12; u <= 12; u++)
        light[(y + v) * width + x + u] += brightness * Math.exp(-(u * u + v * v) / 18);
  }
  return { width, height, light };
}
