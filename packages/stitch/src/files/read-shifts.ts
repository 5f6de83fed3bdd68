import { countLineEnds } from '@isobit/tables';
import { appearanceOf, quote } from '../names.ts';
import { shiftAt, shiftTable, type ShiftTable } from '../place/shift-table.ts';
import type { Shift } from '../types.ts';
import { findTable, isMistRow, type Table } from './shift-columns.ts';
import {
  isComment,
  MOST_TITLE_ROWS,
  TextTable,
  type ReadTextOptions,
  type Row,
} from './text-table.ts';

export type ReadShiftsOptions = ReadTextOptions;

/**
 * Pairwise shifts from a table of from, to, dx, dy and quality, or from MIST's relative positions.
 * The columns may have other usual names. Tiles' names that differ only in case or kind of blank
 * are refused.
 */
export function readShifts(content: string | Uint8Array, options?: ReadShiftsOptions): Shift[] {
  const table = readShiftTable(content, options);
  return Array.from(table.from, (_, row) => shiftAt(table, row));
}

export function readShiftTable(
  content: string | Uint8Array,
  { name = 'the shifts', decimal }: ReadShiftsOptions = {},
): ShiftTable {
  const file = new TextTable(content, name, decimal);
  // A shift has four fields, so it takes eight characters with its line end.
  const capacity = Math.min(countLineEnds(file.text), file.text.length >> 3) + 1;
  const shifts = shiftTable(capacity, (add) => forEachShift(file, add));
  file.checkMarks();
  const twins = lookalikesIn(shifts.names);
  if (twins) refuseLookalikes(file, twins);
  return shifts;
}

function forEachShift(file: TextTable, visit: (shift: Shift) => void): void {
  const { fault } = file;
  const head: Row[] = [];
  let table: Table | undefined;
  let count = 0;
  /** By their first character: comments that may be names, and names that would be comments. */
  const [doubts, initials] = [new Map<string, Row>(), new Set<string>()];

  const take = (row: Row): void => {
    const { columns, header } = table!;
    const { cells } = row;
    if (/^[#%]/.test(cells[columns.to] ?? '')) initials.add(cells[columns.to][0]);
    if (isComment(row)) {
      if (columns.from === 0 && /^.\S/.test(cells[0]) && !doubts.has(cells[0][0]))
        doubts.set(cells[0][0], row);
      // The header comes again where files were joined.
    } else if (cells[0] !== header?.cells[0] || cells.join() !== header.cells.join()) {
      visit(shiftOf(file, table!, row));
      count++;
    }
  };
  const start = (): Table => {
    table = findTable(head, fault);
    table.body.forEach(take);
    return table;
  };
  file.forEachRow((row) => {
    if (table) take(row);
    else if (head.push(row) === 2 * MOST_TITLE_ROWS) start();
  });
  const { header } = table ?? start();

  for (const [initial, row] of doubts) {
    if (!initials.has(initial)) continue;
    throw fault(
      `${quote(row.cells[0])} could start a comment or name a tile; put the names in a later column`,
      row,
    );
  }
  if (count === 0) throw fault('expected at least one shift below the header', header);
}

function shiftOf(file: TextTable, { columns, header, body, isMist }: Table, row: Row): Shift {
  const { cells } = row;
  const width = isMist ? 6 : (header ?? body[0]).cells.length;
  if (cells.length > width)
    throw file.fault(`expected ${width} fields, found ${cells.length}`, row);
  if (isMist && !isMistRow(row))
    throw file.fault('expected west or north, two names and three numbers', row);
  const [from, to] = [cells[columns.from], cells[columns.to]];
  if (!from || !to)
    throw file.fault(`expected a value for "${from ? 'to' : 'from'}", found nothing`, row);
  return {
    from,
    to,
    dx: file.numberOf(cells[columns.dx], 'dx', row),
    dy: file.numberOf(cells[columns.dy], 'dy', row),
    quality: columns.quality < 0 ? 1 : file.numberOf(cells[columns.quality], 'quality', row),
  };
}

/** Of 52 bits. A million of them take far less memory than the texts would. */
function hashOf(text: string): number {
  let [low, high] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (low >>> 7), 0x9e3779b1);
  }
  return (high >>> 12) * 0x100000000 + (low >>> 0);
}

/** Two names that people would take for one. A lone letter's case may be meant. */
function lookalikesIn(names: readonly string[]): string[] | undefined {
  const lookOf = (name: string): string => (name.length > 1 ? appearanceOf(name) : name);
  const hashes = new Float64Array(names.length).map((_, at) => hashOf(lookOf(names[at])));
  const repeated = new Set(hashes.toSorted().filter((hash, at, all) => hash === all[at + 1]));
  const seen = new Map<string, string>();
  for (const name of names.filter((_, at) => repeated.has(hashes[at]))) {
    const twin = seen.get(lookOf(name));
    if (twin !== undefined) return [twin, name];
    seen.set(lookOf(name), name);
  }
  return undefined;
}

function refuseLookalikes(file: TextTable, twins: readonly string[]): never {
  const lines = new Map<string, number>();
  file.forEachRow(({ cells, line }) => {
    for (const name of twins) if (!lines.has(name) && cells.includes(name)) lines.set(name, line);
  });
  const [[first, firstLine], [second, line]] = lines;
  const spell = (name: string): string =>
    quote(name).replace(
      /[^ -~]/g,
      (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  throw file.fault(
    `${spell(second)} looks like ${spell(first)} of line ${firstLine}, but would be another tile; spell them alike, or further apart`,
    { line },
  );
}
