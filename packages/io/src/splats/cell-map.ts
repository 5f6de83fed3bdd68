import type { SplatGrid } from '@isobit/splats';
import { rampColour } from '../colours.ts';
import { Picture } from '../picture.ts';

const LONGEST_SIDE = 1024;
const MARGIN = 16;
/** Smaller cells would not show, and smaller ones than `GAPPED_PIXELS` have no room for a gap. */
const LEAST_PIXELS = 2;
const GAPPED_PIXELS = 6;

/** The cells from above, x to the right and y up, from blue for few splats to red for many. */
export function cellMap({ cells, cellSize }: SplatGrid): Uint8Array {
  const extent = (axis: 'x' | 'y'): number =>
    1 + cells.reduce((most, cell) => Math.max(most, cell[axis]), 0);
  const [columns, rows] = [extent('x'), extent('y')];
  const shape = cellSize.map((side) => side / Math.max(...cellSize));
  const zoom = LONGEST_SIDE / Math.max(columns * shape[0], rows * shape[1]);
  const [across, up] = shape.map((side) => side * zoom);
  const picture = new Picture(
    Math.ceil(columns * across) + 2 * MARGIN,
    Math.ceil(rows * up) + 2 * MARGIN,
  );
  const span = (index: number, size: number): [number, number] => {
    const start = Math.round(index * size);
    const end = Math.round((index + 1) * size) - (size < GAPPED_PIXELS ? 0 : 1);
    return [MARGIN + start, MARGIN + Math.max(end, start + LEAST_PIXELS)];
  };

  // The fullest go on top, where cells share pixels.
  const rising = cells.toSorted((a, b) => a.counts[0] - b.counts[0]);
  const fullest = Math.log1p(rising.at(-1)!.counts[0]);
  for (const { x, y, counts } of rising) {
    const colour = rampColour(Math.log1p(counts[0]) / fullest);
    const [[left, right], [top, bottom]] = [span(x, across), span(rows - 1 - y, up)];
    for (let row = top; row < bottom; row++)
      for (let column = left; column < right; column++) picture.pixel(column, row, colour);
  }
  return picture.png();
}
