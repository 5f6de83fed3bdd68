import { pause, type Engine } from '@isobit/engine';
import { spanningForest } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { Groups } from '../groups.ts';
import { listOf, quote } from '../names.ts';
import type { Cell, PlacedShift, PlacedTile, Shift, StitchControls, Stitching } from '../types.ts';
import { propagate, type Forest } from './propagate.ts';
import { endStage, shiftAt, shiftTable, type ShiftTable } from './shift-table.ts';
import { TileList, unmadeTiles } from './tile-list.ts';

export type StitchShiftsOptions = Pick<StitchControls, 'signal'>;

export interface PlaceOptions extends StitchShiftsOptions {
  /** Where the tiles lie in a grid, if that is known. */
  readonly cells?: readonly Cell[];
  /** So many of the last rows are no shifts, but guesses that join tiles with no chain of neighbours. */
  readonly bridges?: number;
}

/** Positions from pairwise shifts, added along their maximum spanning forest by quality. */
export async function stitchShifts(
  engine: Engine,
  shifts: readonly Shift[],
  { signal }: StitchShiftsOptions = {},
): Promise<Stitching> {
  if (!Array.isArray(shifts))
    throw new InputError('expected an array of { from, to, dx, dy, quality }');
  signal?.throwIfAborted();
  shifts.forEach(checkShift);
  const table = shiftTable(shifts.length, (add) => shifts.forEach(add));
  return placeTiles(engine, table, { signal });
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
  table: ShiftTable,
  { cells, bridges, signal }: PlaceOptions = {},
): Promise<Stitching> {
  const { names, from, to, dx, dy, quality, modelled } = table;
  const shiftCount = from.length - (bridges ?? 0);
  const nextStage = async (): Promise<void> => {
    await pause(signal);
    endStage(from.length);
  };
  await nextStage();
  const { edges: chosen, labels: roots } = await spanningForest(
    engine,
    { nodeCount: names.length, sources: from, targets: to, weights: quality },
    { maximum: true, signal },
  );
  const forest: Forest = { chosen, edges: table, roots };
  await nextStage();
  const positions = await propagate(engine, forest, (edge, axis) => (axis ? dy : dx)[edge], signal);
  await nextStage();
  // With no grid, each shift counts as one step along its longer axis.
  const steps = cells
    ? []
    : await propagate(
        engine,
        forest,
        (edge, axis) => {
          const longer = Math.abs(dx[edge]) >= Math.abs(dy[edge]) ? 0 : 1;
          return axis === longer ? Math.sign((axis ? dy : dx)[edge]) : 0;
        },
        signal,
      );

  await nextStage();
  const used = new Uint8Array(shiftCount);
  const isMeasured = new Uint8Array(names.length).fill(Number(names.length === 1));
  const [neighbours, measured] = [new Groups(names.length), new Groups(names.length)];
  for (const edge of chosen) {
    if (edge >= shiftCount) continue;
    used[edge] = 1;
    neighbours.join(from[edge], to[edge]);
    if (modelled?.[edge]) continue;
    measured.join(from[edge], to[edge]);
    isMeasured[from[edge]] = isMeasured[to[edge]] = 1;
  }
  const [parts, groups] = [neighbours.ranks(), measured.ranks()];
  const tiles = new TileList(names.length, (tile) => ({
    name: names[tile],
    x: positions[2 * tile],
    y: positions[2 * tile + 1],
    row: cells ? cells[tile].row : steps[2 * tile + 1] | 0,
    column: cells ? cells[tile].column : steps[2 * tile] | 0,
    placement: parts[tile] > 0 ? 'unconnected' : isMeasured[tile] ? 'measured' : 'model',
    group: groups[tile],
  }));
  await nextStage();
  return resultOf(tiles, table, used, notesOn(tiles, bridges !== undefined));
}

/** The tiles and the shifts become objects only when they are looked at. */
function resultOf(list: TileList, table: ShiftTable, used: Uint8Array, notes: string[]): Stitching {
  let shifts: PlacedShift[] | undefined;
  let tiles: PlacedTile[] | undefined;
  const result: Stitching = {
    get tiles() {
      unmadeTiles.delete(result);
      return (tiles ??= [...list]);
    },
    get shifts() {
      return (shifts ??= Array.from(used, (flag, row) => placedShiftAt(table, row, flag === 1)));
    },
    notes,
  };
  unmadeTiles.set(result, list);
  return result;
}

function placedShiftAt(table: ShiftTable, row: number, used: boolean): PlacedShift {
  const { from, to, dx, dy, quality, modelled } = shiftAt(table, row);
  return modelled === undefined
    ? { from, to, dx, dy, quality, used }
    : { from, to, dx, dy, quality, modelled, used };
}

function notesOn(tiles: TileList, isBridged: boolean): string[] {
  const note = (what: string, applies: (tile: PlacedTile) => boolean): string[] => {
    const names = tiles.namesWhere(applies);
    return names.length === 0 ? [] : [`${what}: ${listOf(names)}`];
  };
  return [
    ...note('placed by the stage model alone', ({ placement }) => placement === 'model'),
    ...note(
      'measured among themselves, but joined to the rest by the stage model',
      ({ placement, group }) => placement === 'measured' && group > 0,
    ),
    ...note(
      `not connected to the rest, and so ${isBridged ? 'placed by the stage model' : 'placed from an origin of their own'}`,
      ({ placement }) => placement === 'unconnected',
    ),
  ];
}
