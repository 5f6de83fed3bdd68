import type { Engine } from '@isobit/engine';
import { spanningForest } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { groupBy } from '../lists.ts';
import { inNaturalOrder, listOf, quote } from '../names.ts';
import type { Cell, PlacedTile, Shift, Stitching } from '../types.ts';
import { propagate, type TreeEdge } from './propagate.ts';

/** Where the tiles lie in a grid, and guesses that join those with no chain of neighbours. */
export interface KnownGrid {
  readonly cells: readonly Cell[];
  readonly bridges: readonly TreeEdge[];
}

/** Positions from pairwise shifts, added along their maximum spanning forest by quality. */
export async function stitchShifts(engine: Engine, shifts: readonly Shift[]): Promise<Stitching> {
  if (!Array.isArray(shifts))
    throw new InputError('expected an array of { from, to, dx, dy, quality }');
  shifts.forEach(checkShift);
  const names = inNaturalOrder(new Set(shifts.flatMap(({ from, to }) => [from, to])));
  return placeTiles(engine, names, shifts);
}

function checkShift(shift: Shift, index: number): void {
  if (typeof shift?.from !== 'string' || typeof shift.to !== 'string')
    throw new InputError(`shift ${index}: from and to must be the names of tiles`);
  const bad = (['dx', 'dy', 'quality'] as const).find((key) => !Number.isFinite(shift[key]));
  if (bad) {
    throw new InputError(
      `the shift from ${quote(shift.from)} to ${quote(shift.to)}: ${bad} must be a finite number, not ${shift[bad]}`,
    );
  }
}

export async function placeTiles(
  engine: Engine,
  names: readonly string[],
  shifts: readonly Shift[],
  grid?: KnownGrid,
): Promise<Stitching> {
  const indexOf = new Map(names.map((name, index) => [name, index]));
  const edges: TreeEdge[] = [
    ...shifts.map(({ from, to, dx, dy }) => ({
      from: indexOf.get(from)!,
      to: indexOf.get(to)!,
      dx,
      dy,
    })),
    ...(grid?.bridges ?? []),
  ];
  const forest = await spanningForest(
    engine,
    {
      nodeCount: names.length,
      sources: Uint32Array.from(edges, ({ from }) => from),
      targets: Uint32Array.from(edges, ({ to }) => to),
      weights: Float64Array.from(edges, (_, edge) => shifts[edge]?.quality ?? -Infinity),
    },
    { maximum: true },
  );
  const chosen = [...forest.edges];
  const tree = chosen.map((edge) => edges[edge]);
  const positions = await propagate(engine, tree, forest.labels);
  const cells = grid?.cells ?? (await cellsAlong(engine, tree, forest.labels));

  const neighbourly = chosen.filter((edge) => edge < shifts.length);
  const measured = neighbourly.filter((edge) => !shifts[edge].modelled);
  const [parts, groups] = [neighbourly, measured].map((some) =>
    ranksBySize(
      names.length,
      some.map((edge) => edges[edge]),
    ),
  );
  const isMeasured = new Set(measured.flatMap((edge) => [edges[edge].from, edges[edge].to]));
  const tiles = names.map((name, tile): PlacedTile => ({
    name,
    x: positions[2 * tile],
    y: positions[2 * tile + 1],
    ...cells[tile],
    placement:
      parts[tile] > 0
        ? 'unconnected'
        : isMeasured.has(tile) || names.length === 1
          ? 'measured'
          : 'model',
    group: groups[tile],
  }));
  const used = new Set(chosen);
  return {
    tiles,
    shifts: shifts.map((shift, edge) => ({ ...shift, used: used.has(edge) })),
    notes: notesOn(tiles, grid !== undefined),
  };
}

/** Counts each shift as one step along its longer axis. */
async function cellsAlong(
  engine: Engine,
  tree: readonly TreeEdge[],
  roots: Uint32Array,
): Promise<Cell[]> {
  const steps = tree.map(({ from, to, dx, dy }) =>
    Math.abs(dx) >= Math.abs(dy)
      ? { from, to, dx: Math.sign(dx), dy: 0 }
      : { from, to, dx: 0, dy: Math.sign(dy) },
  );
  const counts = await propagate(engine, steps, roots);
  return Array.from(roots, (_, tile) => ({ row: counts[2 * tile + 1], column: counts[2 * tile] }));
}

/** For each node, the rank of its tree by size. */
function ranksBySize(count: number, edges: readonly TreeEdge[]): number[] {
  const parents = Uint32Array.from({ length: count }, (_, node) => node);
  const rootOf = (start: number): number => {
    let node = start;
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  };
  for (const { from, to } of edges) parents[rootOf(from)] = rootOf(to);
  const ranks = new Array<number>(count);
  [...groupBy(parents.keys(), rootOf).values()]
    .sort((a, b) => b.length - a.length)
    .forEach((nodes, rank) => nodes.forEach((node) => (ranks[node] = rank)));
  return ranks;
}

function notesOn(tiles: readonly PlacedTile[], hasGrid: boolean): string[] {
  const note = (what: string, applies: (tile: PlacedTile) => boolean): string[] => {
    const names = tiles.filter(applies).map(({ name }) => name);
    return names.length === 0 ? [] : [`${what}: ${listOf(names)}`];
  };
  return [
    ...note('placed by the stage model alone', ({ placement }) => placement === 'model'),
    ...note(
      'measured among themselves, but joined to the rest by the stage model',
      ({ placement, group }) => placement === 'measured' && group > 0,
    ),
    ...note(
      `not connected to the rest, and so ${hasGrid ? 'placed by the stage model' : 'placed from an origin of their own'}`,
      ({ placement }) => placement === 'unconnected',
    ),
  ];
}
