import { CsvError, parse } from '#csv-parse';
import { findDialect } from '@isobit/tables';
import { InputError } from '@isobit/ir';
import { quote } from '../names.ts';
import type { Shift } from '../types.ts';
import {
  findTable,
  isComment,
  isMistRow,
  type Fault,
  type Part,
  type Row,
  type Table,
} from './shift-columns.ts';

export interface ReadShiftsOptions {
  /** The file's name, for messages. */
  readonly name?: string;
  /** The decimal mark, for a file that leaves it in doubt. */
  readonly decimal?: 'point' | 'comma';
}

export const MOST_SHIFT_BYTES = 0x10000000;
const HEAD_LENGTH = 0x10000;
const MARKS = { point: '.', comma: ',' } as const;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
/** Reads as a decimal, and also as thousands. */
const GROUPED = /^[-+−]?[1-9]\d{0,2}[.,]\d{3}$/;

/** Pairwise shifts from a table of from, to, dx, dy and quality, or from MIST's relative positions. */
export function readShifts(
  content: string | Uint8Array,
  { name = 'the shifts', decimal }: ReadShiftsOptions = {},
): Shift[] {
  const fault: Fault = (problem, row) =>
    new InputError(`${name}${row ? `, line ${row.line}` : ''}: ${problem}`);
  if (content.length > MOST_SHIFT_BYTES)
    throw new InputError(`${name} has ${content.length} bytes; the limit is ${MOST_SHIFT_BYTES}`);
  const text = textOf(content, fault);
  const { delimiter } = findDialect(text.slice(0, HEAD_LENGTH), {});
  const table = findTable(rowsOf(text, delimiter, fault), fault);
  const { columns, header, isMist } = table;
  const body = table.body.filter((row) => !isSkipped(row, table, fault));
  if (body.length === 0) throw fault('expected at least one shift below the header', header);

  const numeric = (['dx', 'dy', 'quality'] as const).filter((part) => columns[part] >= 0);
  const mark = decimal
    ? MARKS[decimal]
    : decimalMarkOf(
        body,
        numeric.map((part) => columns[part]),
        delimiter,
        fault,
      );
  const width = isMist ? 6 : (header ?? body[0]).cells.length;
  return body.map((row) => {
    if (row.cells.length > width)
      throw fault(`expected ${width} fields, found ${row.cells.length}`, row);
    if (isMist && !isMistRow(row))
      throw fault('expected west or north, two names and three numbers', row);
    const cellOf = (part: Part): string => {
      const cell = row.cells[columns[part]];
      if (!cell) throw fault(`expected a value for "${part}", found nothing`, row);
      return cell;
    };
    const [from, to] = [cellOf('from'), cellOf('to')];
    const [dx, dy, quality = 1] = numeric.map((part) => {
      const cell = cellOf(part);
      const plain = (
        mark === ',' ? cell.replace(/[.,]/g, (found) => (found === ',' ? '.' : ',')) : cell
      ).replace('−', '-');
      if (NUMBER.test(plain) && Number.isFinite(Number(plain))) return Number(plain);
      throw fault(
        `expected a number for "${part}"${mark === ',' ? ', with a decimal comma' : ''}, found ${quote(cell)}`,
        row,
      );
    });
    return { from, to, dx, dy, quality };
  });
}

function textOf(content: string | Uint8Array, fault: Fault): string {
  try {
    return typeof content === 'string'
      ? content
      : new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch {
    throw fault('expected UTF-8 text; save the file as UTF-8');
  }
}

function rowsOf(text: string, delimiter: string, fault: Fault): Row[] {
  const rows: Row[] = [];
  const atBlanks = delimiter === ' ';
  try {
    parse(text, {
      bom: true,
      delimiter: atBlanks ? [' ', '\t'] : delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      trim: !atBlanks,
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines }: { lines: number }) {
        const cells = record.map((cell) => cell.trim()).filter((cell) => !atBlanks || cell !== '');
        cells.length = cells.findLastIndex((cell) => cell !== '') + 1;
        if (cells.length > 0) rows.push({ line: lines, cells });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw fault('expected a quoted field to end at its closing quote', {
      line: (rows.at(-1)?.line ?? 0) + 1,
      cells: [],
    });
  }
  return rows;
}

/** Comments, and the header again where files were joined. */
function isSkipped(row: Row, { header, body, columns }: Table, fault: Fault): boolean {
  if (!isComment(row)) return row.cells.join() === header?.cells.join();
  const [first] = row.cells;
  const isTile =
    columns.from === 0 &&
    /^.\S/.test(first) &&
    body.some(({ cells }) => cells[columns.to]?.[0] === first[0]);
  if (isTile)
    throw fault(
      `${quote(first)} could start a comment or name a tile; put the names in a later column`,
      row,
    );
  return true;
}

/** The mark of the first number that can be read in only one way. */
function decimalMarkOf(
  body: readonly Row[],
  columns: readonly number[],
  delimiter: string,
  fault: Fault,
): string {
  let doubt: { row: Row; cell: string } | undefined;
  for (const row of body) {
    for (const cell of columns.map((column) => row.cells[column] ?? '')) {
      const mark = /[.,](?=\d*(e[-+]?\d+)?$)/i.exec(cell)?.[0];
      if (!mark) continue;
      if (!GROUPED.test(cell)) return mark;
      // Only files with semicolons group thousands by points.
      if (mark === ',' || delimiter === ';') doubt ??= { row, cell };
    }
  }
  if (!doubt) return '.';
  throw fault(
    `${quote(doubt.cell)} could be a decimal or thousands; pass --decimal point or --decimal comma`,
    doubt.row,
  );
}
