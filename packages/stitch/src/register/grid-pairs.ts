import { most } from '../lists.ts';
import type { Cell } from '../types.ts';
import type { Direction } from './features.ts';
import type { Neighbours } from './links.ts';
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
export function pairsInClosedLoops<Pair extends Neighbours>(
  matches: ReadonlyMap<Pair, Offset>,
): Set<Pair> {
  const leaving = new Map([...matches.keys()].map((pair) => [pair.direction + pair.from, pair]));
  const closed = new Set<Pair>();
  for (const pair of matches.keys()) {
    if (pair.direction !== 'right') continue;
    const [from, to] = [leaving.get(`down${pair.from}`), leaving.get(`down${pair.to}`)];
    const across = leaving.get(`right${from?.to}`);
    if (!from || !to || across?.to !== to.to) continue;
    const loop = [pair, to, across, from];
    const [top, right, bottom, left] = loop.map((side) => matches.get(side)!);
    const gapX = bottom.overlap - top.overlap + right.slide - left.slide;
    const gapY = left.overlap - right.overlap + top.slide - bottom.slide;
    if (Math.max(Math.abs(gapX), Math.abs(gapY)) <= 1) for (const side of loop) closed.add(side);
  }
  return closed;
}
