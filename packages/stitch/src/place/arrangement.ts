/** A way of laying the tiles out, with what was measured of it, and the positions that follow. */
import { least, median } from '../lists.ts';
import type { Bench } from '../register/bench.ts';
import type { Direction } from '../register/features.ts';
import { DIRECTIONS, stepAlong, stepOf, type Link, type Neighbours } from '../register/links.ts';
import type { Offset } from '../register/overlap.ts';
import type { Cell, Point, Size, Stitching } from '../types.ts';
import { placeTiles } from './place-tiles.ts';

export interface Arrangement {
  readonly links: readonly Link[];
  readonly cells: readonly Cell[];
  /** Roughly. They join only the tiles that no chain of links does. */
  readonly corners: readonly Point[];
  /** The directions whose overlap nothing shows. */
  readonly assumed: readonly Direction[];
  readonly notes: readonly string[];
}

export function placeArrangement(
  { engine, sizes, signal }: Bench,
  names: readonly string[],
  { links, cells, corners }: Omit<Arrangement, 'assumed' | 'notes'>,
): Promise<Stitching> {
  const inRows = [...cells.keys()].sort(
    (a, b) => cells[a].row - cells[b].row || cells[a].column - cells[b].column,
  );
  const bridges = inRows.slice(1).map((to, at) => {
    const from = inRows[at];
    const steps =
      Math.abs(cells[to].row - cells[from].row) + Math.abs(cells[to].column - cells[from].column);
    const [x, y] = [
      Math.round(corners[to].x - corners[from].x),
      Math.round(corners[to].y - corners[from].y),
    ];
    return { from, to, x, y, quality: -1 - steps, modelled: true };
  });
  const rows = [...links.map((link) => ({ ...link, ...stepAlong(sizes, link) })), ...bridges];
  const table = {
    names,
    from: Uint32Array.from(rows, ({ from }) => from),
    to: Uint32Array.from(rows, ({ to }) => to),
    dx: Float64Array.from(rows, ({ x }) => x),
    dy: Float64Array.from(rows, ({ y }) => y),
    quality: Float64Array.from(rows, ({ quality }) => quality),
    modelled: Uint8Array.from(rows, ({ modelled }) => Number(modelled)),
  };
  return placeTiles(engine, table, { cells, bridges: bridges.length, signal });
}

/** Counts the usual steps from the first tile to each, so that a turned camera does not skew the grid. */
export function cellsAt(
  corners: readonly Point[],
  pairs: readonly (Neighbours & Offset)[],
  sizes: readonly Size[],
  size: Size,
): Cell[] {
  const [right, down] = DIRECTIONS.map((direction): Point => {
    const steps = pairs
      .filter((pair) => pair.direction === direction)
      .map((pair) => stepOf(sizes[pair.from], direction, pair));
    return steps.length > 0
      ? { x: median(steps.map(({ x }) => x)), y: median(steps.map(({ y }) => y)) }
      : stepOf(size, direction, { overlap: 0, slide: 0 });
  });
  const area = right.x * down.y - right.y * down.x || 1;
  const counts = corners.map((corner) => {
    const [x, y] = [corner.x - corners[0].x, corner.y - corners[0].y];
    return {
      row: Math.round((right.x * y - right.y * x) / area),
      column: Math.round((x * down.y - y * down.x) / area),
    };
  });
  const [top, left] = [
    least(counts.map(({ row }) => row)),
    least(counts.map(({ column }) => column)),
  ];
  return counts.map(({ row, column }) => ({ row: (row - top) | 0, column: (column - left) | 0 }));
}
