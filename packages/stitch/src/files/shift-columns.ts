/** Finds where a table of shifts starts, and which column is which. */
import { listOf, quote } from '../names.ts';
import {
  isComment,
  isNumeric,
  keyOf,
  MOST_TITLE_ROWS,
  type Fault,
  type Row,
} from './text-table.ts';

export type Part = 'from' | 'to' | 'dx' | 'dy' | 'quality';
export type Columns = Readonly<Record<Part, number>>;

export interface Table {
  /** `quality` is -1 if there is none. */
  readonly columns: Columns;
  readonly header?: Row;
  readonly body: readonly Row[];
  readonly isMist: boolean;
}

/** For each part, the names that it goes by, the surest first. */
const NAMES: Readonly<Record<Part, readonly RegExp[]>> = {
  from: [
    /^(from(tile|file|image|id)?|(tile|file|image|connection)from)$/,
    /^(source|src|reference|ref|fixed|neighbou?r|(tile|file|image)[1a]|a|i)$/,
  ],
  to: [
    /^(to(tile|file|image|id)?|(tile|file|image|connection)to)$/,
    /^(target|dst|destination|moving|(tile|file|image)[2b]|b|j)$/,
    /^tile$/,
  ],
  dx: [/^(connection)?dx$/, /^((delta|shift|offset|t)x|x(shift|offset))$/, /^x$/],
  dy: [/^(connection)?dy$/, /^((delta|shift|offset|t)y|y(shift|offset))$/, /^y$/],
  quality: [
    /^(connection)?quality$/,
    /^(weight|score|confidence)$/,
    /^(ncc|corr|correlation|q|r)$/,
  ],
};
const PARTS = Object.keys(NAMES) as Part[];
const IN_ORDER: Columns = { from: 0, to: 1, dx: 2, dy: 3, quality: 4 };
const MIST: Columns = { to: 1, from: 2, quality: 3, dx: 4, dy: 5 };

const startsWithDirection = ({ cells }: Row): boolean => /^(west|north)$/i.test(cells[0]);
export const isMistRow = (row: Row): boolean => startsWithDirection(row) && row.cells.length >= 6;

function columnsNamedBy(row: Row, fault: Fault): Columns | undefined {
  const keys = row.cells.map(keyOf);
  const found = PARTS.map((part) => {
    const form = NAMES[part].find((each) => keys.some((key) => each.test(key)));
    return [...keys.keys()].filter((column) => form?.test(keys[column]));
  });
  if (found[2].length === 0 || found[3].length === 0) return undefined;
  PARTS.forEach((part, at) => {
    if (found[at].length > 1)
      throw fault(
        `${listOf(found[at].map((column) => row.cells[column]))} could each be "${part}"`,
        row,
      );
    if (found[at].length === 0 && part !== 'quality')
      throw fault(`expected a column "${part}" among ${listOf(row.cells, 12)}`, row);
  });
  const columns = Object.fromEntries(
    PARTS.map((part, at) => [part, found[at][0] ?? -1]),
  ) as Columns;
  const unknown = row.cells.filter(
    (cell, column) => cell !== '' && !Object.values(columns).includes(column),
  );
  if (columns.quality < 0 && unknown.length > 0)
    throw fault(
      `expected a column "quality", found ${listOf(unknown)}; rename it, or remove it if there is none`,
      row,
    );
  return columns;
}

export function findTable(rows: readonly Row[], fault: Fault): Table {
  let strangeHeader: Row | undefined;
  for (const [at, row] of rows.slice(0, MOST_TITLE_ROWS).entries()) {
    const { cells } = row;
    const isData = isNumeric(cells[2]) && isNumeric(cells[3]);
    if (isMistRow(row) && !isData) return { columns: MIST, body: rows.slice(at), isMist: true };
    // A comment may hold the header, as numpy writes it, but may as well be prose.
    const named =
      cells.length >= 4 && !cells.some(isNumeric) && !(isComment(row) && cells.length > 6);
    const columns = named
      ? columnsNamedBy(
          {
            ...row,
            cells: cells[0] === '#' && cells.length <= 6 && isComment(row) ? cells.slice(1) : cells,
          },
          fault,
        )
      : undefined;
    if (columns) return { columns, header: row, body: rows.slice(at + 1), isMist: false };
    if (isComment(row)) continue;
    if (isMistRow(row)) return { columns: MIST, body: rows.slice(at), isMist: true };
    if (!isData) {
      if (cells.length >= 4) strangeHeader = row;
      continue;
    }
    if (strangeHeader) break;
    if (cells.length > 5)
      throw fault(
        `with no header, expected from, to, dx, dy and quality, found ${cells.length} fields`,
        row,
      );
    const body = rows.slice(at);
    if (body.length > 1 && body.every((each) => startsWithDirection(each) || isComment(each)))
      throw fault(
        `expected 6 fields in MIST's relative positions, found ${cells.length}; if ${quote(cells[0])} is a tile, add a header`,
        row,
      );
    return { columns: { ...IN_ORDER, quality: cells.length === 5 ? 4 : -1 }, body, isMist: false };
  }
  const shown = strangeHeader ?? rows[0];
  const found = shown ? quote(shown.cells.join(', ')) : 'nothing';
  throw fault(
    `expected the columns from, to, dx, dy and quality, or MIST's relative positions; found ${found}`,
    shown,
  );
}
