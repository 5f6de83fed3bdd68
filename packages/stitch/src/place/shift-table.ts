import { collectGarbage } from '@isobit/engine';
import { naturalOrderOf } from '../names.ts';
import type { Shift } from '../types.ts';

/** Shifts in columns, which take a third of the memory of objects. `from` and `to` index `names`. */
export interface ShiftTable {
  readonly names: readonly string[];
  readonly from: Uint32Array;
  readonly to: Uint32Array;
  readonly dx: Float64Array;
  readonly dy: Float64Array;
  readonly quality: Float64Array;
  readonly modelled?: Uint8Array;
}

const LARGE_TABLE_ROWS = 200_000;

/** Left to itself, the collector lets the leavings of several stages pile up, which doubles the peak. */
export function endStage(rows: number): void {
  if (rows >= LARGE_TABLE_ROWS) void collectGarbage();
}

export function shiftAt(table: ShiftTable, row: number): Shift {
  const shift = {
    from: table.names[table.from[row]],
    to: table.names[table.to[row]],
    dx: table.dx[row],
    dy: table.dy[row],
    quality: table.quality[row],
  };
  return table.modelled ? { ...shift, modelled: table.modelled[row] === 1 } : shift;
}

/** The table of the shifts that `fill` adds, at most `capacity`, with its names in natural order. */
export function shiftTable(
  capacity: number,
  fill: (add: (shift: Shift) => void) => void,
  known: readonly string[] = [],
): ShiftTable {
  const indices = new Map(known.map((name, index) => [name, index]));
  const indexOf = (name: string): number =>
    indices.get(name) ?? indices.set(name, indices.size).size - 1;
  const [from, to] = [0, 1].map(() => new Uint32Array(capacity));
  const [dx, dy, quality] = [0, 1, 2].map(() => new Float64Array(capacity));
  let modelled: Uint8Array | undefined;
  let count = 0;
  fill((shift) => {
    from[count] = indexOf(shift.from);
    to[count] = indexOf(shift.to);
    dx[count] = shift.dx;
    dy[count] = shift.dy;
    quality[count] = shift.quality;
    if (shift.modelled !== undefined)
      (modelled ??= new Uint8Array(capacity))[count] = Number(shift.modelled);
    if (++count % LARGE_TABLE_ROWS === 0) endStage(count);
  });

  const names = [...indices.keys()];
  indices.clear();
  endStage(count);
  const order = naturalOrderOf(names);
  endStage(count);
  const ranks = new Uint32Array(names.length);
  order.forEach((index, rank) => (ranks[index] = rank));
  for (const ends of [from, to]) for (let row = 0; row < count; row++) ends[row] = ranks[ends[row]];
  return {
    names: order.map((index) => names[index]),
    from: from.subarray(0, count),
    to: to.subarray(0, count),
    dx: dx.subarray(0, count),
    dy: dy.subarray(0, count),
    quality: quality.subarray(0, count),
    modelled: modelled?.subarray(0, count),
  };
}
