import { most } from '../lists.ts';
import type { Cell } from '../types.ts';
import type { Direction } from './features.ts';
import type { Match } from './match.ts';
import type { Offset } from './overlap.ts';
import type { TilePair } from './tile-stream.ts';

/** Two neighbours. The cell is the second tile's. */
export interface GridPair extends TilePair, Cell {
  readonly direction: Direction;
}

export type Matches = Map<GridPair, Match>;

const keyOf = (row: number, column: number): string => `${row} ${column}`;

/** Every pair of neighbours, in an order that needs only the grid's shorter side in memory. */
export function pairsOf(cells: readonly Cell[]): GridPair[] {
  const tileAt = new Map(cells.map(({ row, column }, tile) => [keyOf(row, column), tile]));
  const isWide = most(cells.map(({ column }) => column)) > most(cells.map(({ row }) => row));
  return cells
    .flatMap(({ row, column }, to) =>
      (['right', 'down'] as const).flatMap((direction) => {
        const from = tileAt.get(
          direction === 'right' ? keyOf(row, column - 1) : keyOf(row - 1, column),
        );
        return from === undefined ? [] : [{ from, to, row, column, direction }];
      }),
    )
    .sort((a, b) => (isWide ? a.column - b.column : 0) || a.row - b.row || a.column - b.column);
}

/** The pairs round each square of four tiles whose matches add up to nothing, give or take a pixel. */
export function pairsInClosedLoops(matches: Matches): Set<GridPair> {
  const pairAt = new Map(
    [...matches.keys()].map((pair) => [pair.direction + keyOf(pair.row, pair.column), pair]),
  );
  const closed = new Set<GridPair>();
  for (const { row, column, direction } of matches.keys()) {
    if (direction !== 'right') continue;
    const loop = [
      pairAt.get(`right${keyOf(row - 1, column)}`),
      pairAt.get(`down${keyOf(row, column)}`),
      pairAt.get(`right${keyOf(row, column)}`),
      pairAt.get(`down${keyOf(row, column - 1)}`),
    ].filter((pair) => pair !== undefined);
    if (loop.length < 4) continue;
    const [top, right, bottom, left] = loop.map((pair): Offset => matches.get(pair)!);
    const gapX = bottom.overlap - top.overlap + right.slide - left.slide;
    const gapY = left.overlap - right.overlap + top.slide - bottom.slide;
    if (Math.max(Math.abs(gapX), Math.abs(gapY)) <= 1) for (const pair of loop) closed.add(pair);
  }
  return closed;
}
