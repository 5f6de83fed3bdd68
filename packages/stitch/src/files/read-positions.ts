/** Reads Fiji's tile configuration, MIST's global positions, and tables of file, x and y. */
import { quote } from '../names.ts';
import type { TilePosition } from '../types.ts';
import {
  HEAD_LENGTH,
  isComment,
  isNumeric,
  keyOf,
  MOST_TITLE_ROWS,
  TextTable,
  type ReadTextOptions,
  type Row,
} from './text-table.ts';

export type ReadPositionsOptions = ReadTextOptions;

/** A format of one tile a line, whose pattern has the name and then the coordinates. */
interface LineFormat {
  readonly tile: RegExp;
  readonly example: string;
}

const LINE_FORMATS: readonly LineFormat[] = [
  {
    tile: /^file\s*:([^;]+);(?:[^;]*;)?\s*position\s*:\s*\(([^()]*)\)/i,
    example: 'file: a.tif; corr: 0.9; position: (0, 0); grid: (0, 0);',
  },
  { tile: /^([^;]+);[^;]*;\s*\(([^()]*)\)[\s;]*$/, example: 'a.tif; ; (0.0, 0.0)' },
];
const LIKE_A_TILE = /;.*\(|\.(tiff?|png|jpe?g|bmp)\b.*\d/i;
const COLUMNS = [
  /^((file|tile|image)(name)?|name|path)$/,
  /^((pos|position)?x|x(pos|position))$/,
  /^((pos|position)?y|y(pos|position))$/,
];

const linesOf = (text: string): string[] => text.split(/\r\n?|\n/).map((line) => line.trim());

function lineFormatOf(text: string): LineFormat | undefined {
  const lines = linesOf(text.slice(0, HEAD_LENGTH)).filter((line) => line[0] !== '#');
  return LINE_FORMATS.find(({ tile }) => lines.some((line) => tile.test(line)));
}

/** Whether the text is for `readPositions`, and not for `readShifts`, whose rows name two tiles. */
export function holdsPositions(content: Uint8Array): boolean {
  const head = new TextDecoder().decode(content.subarray(0, HEAD_LENGTH));
  if (lineFormatOf(head)) return true;
  const rows: Row[] = [];
  try {
    new TextTable(head, '', undefined).forEachRow((row) => rows.push(row));
  } catch {
    // The head may end inside quotes, and the reader reports any real fault.
  }
  const first = rows.find((row) => !isComment(row) && row.cells.filter(isNumeric).length >= 2);
  const header = headerOf(rows)?.row;
  const namesAnother = /^(from|to|source|src|target|ref|reference|neighbou?r|dx|dy)$/;
  return header
    ? !header.cells.some((cell) => namesAnother.test(keyOf(cell)))
    : first?.cells.length === 3;
}

/**
 * Each tile's top left corner in pixels, from a table of file, x and y, Fiji's tile configuration
 * or MIST's global positions.
 */
export function readPositions(
  content: string | Uint8Array,
  { name = 'the positions', decimal }: ReadPositionsOptions = {},
): TilePosition[] {
  const file = new TextTable(content, name, decimal);
  const format = lineFormatOf(file.text);
  const rows = format ? rowsOfLines(file, format) : rowsOfTable(file);
  if (rows.length === 0) throw file.fault('expected the position of at least one tile');
  const positions = rows.map((row): TilePosition => {
    const [tile, x, y] = row.cells;
    if (!tile) throw file.fault('expected a value for "file", found nothing', row);
    return { name: tile, x: file.numberOf(x, 'x', row), y: file.numberOf(y, 'y', row) };
  });
  if (!format) file.checkMarks();
  return positions;
}

function rowsOfLines({ text, fault }: TextTable, { tile, example }: LineFormat): Row[] {
  const rows: Row[] = [];
  let dimensions = 2;
  linesOf(text).forEach((content, at) => {
    const row = { line: at + 1 };
    if (/^(#|[\s,;]*$)/.test(content)) return;
    if (/^multiseries\s*=\s*true/i.test(content))
      throw fault('the tiles are series of one file; save each as a file of its own', row);
    if (/^dim\s*=\s*3/i.test(content)) dimensions = 3;
    const [, name, list] = tile.exec(content) ?? [];
    // Settings and titles come before the tiles.
    if (!name && rows.length === 0 && !LIKE_A_TILE.test(content)) return;
    const coordinates = list?.split(',').map((cell) => cell.trim());
    if (!name || coordinates.length !== dimensions)
      throw fault(`expected a line like ${quote(example)}, found ${quote(content)}`, row);
    if (
      dimensions === 3 &&
      Number(coordinates[2]) !== Number((rows[0]?.cells ?? [0, ...coordinates])[3])
    )
      throw fault('the tiles differ in z, and can be placed only in x and y; give all one z', row);
    rows.push({ ...row, cells: [name.trim(), ...coordinates] });
  });
  return rows;
}

function headerOf(rows: readonly Row[]): { row: Row; columns: number[] } | undefined {
  for (const row of rows.slice(0, MOST_TITLE_ROWS)) {
    // A first "#" starts a comment, unless it heads a column of row numbers.
    const isMark =
      row.cells[0] === '#' &&
      rows.every(
        (other) =>
          isComment(other) || other.line < row.line || other.cells.length !== row.cells.length,
      );
    const keys = row.cells.slice(Number(isMark)).map(keyOf);
    const columns = COLUMNS.map((form) => keys.findIndex((key) => form.test(key)));
    if (!columns.includes(-1)) return { row, columns };
  }
  return undefined;
}

function rowsOfTable(file: TextTable): Row[] {
  const all: Row[] = [];
  file.forEachRow((row) => all.push(row));
  const header = headerOf(all);
  const body = all.filter(
    (row) =>
      row.line > (header?.row.line ?? 0) &&
      row.cells.join() !== header?.row.cells.join() &&
      // A file's name may start as a comment does.
      !(isComment(row) && !(/^.\S/.test(row.cells[0]) && row.cells.filter(isNumeric).length >= 2)),
  );
  if (!header && !(body[0]?.cells.length === 3 && body[0].cells.slice(1).every(isNumeric))) {
    const found = body[0] ? quote(body[0].cells.join(', ')) : 'nothing';
    throw file.fault(
      `expected the columns file, x and y in pixels, a Fiji tile configuration or MIST's global positions; found ${found}`,
      body[0],
    );
  }
  const width = header?.row.cells.length ?? 3;
  return body.map((row) => {
    if (row.cells.length > width)
      throw file.fault(`expected ${width} fields, found ${row.cells.length}`, row);
    const [name, x, y] = (header?.columns ?? [0, 1, 2]).map((column) => row.cells[column]);
    // We write an apostrophe before what a spreadsheet would run.
    return { line: row.line, cells: [name?.replace(/^'(?=[=+\-@])/, ''), x, y] };
  });
}
