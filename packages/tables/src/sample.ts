import type { Fields } from './fields.ts';
import type { Input } from './input.ts';
import { HEAD_BYTES, MAX_COLUMNS, mebibytes } from './limits.ts';
import { endOfLastLine, lineBlocks } from './line-blocks.ts';
import { Problem } from './problem.ts';
import { BLANKS, type Dialect } from './dialect.ts';
import { dropTrailingComment, filledCount, RowSplitter } from './rows.ts';

export interface SampleRow {
  readonly line: number;
  /** Without the empty cells at the end. */
  readonly cells: readonly string[];
  /** With them. */
  readonly width: number;
  /** The comment just above the row, where SNAP and numpy put the column names. */
  readonly comment?: readonly string[];
  beforeGap: boolean;
}

export const SAMPLE_ROWS = 500;
const STEP_BYTES = 1 << 13;

/** The table's first rows that are neither blank nor comments. */
export async function sampleRows(input: Input, dialect: Dialect): Promise<SampleRow[]> {
  const rows: SampleRow[] = [];
  let comment: string[] | undefined;

  function row(fields: Fields): void {
    if (rows.length === SAMPLE_ROWS || (dialect.declared && fields.line === 1)) return;
    if (dialect.delimiter === BLANKS && dialect.comments) dropTrailingComment(fields);
    if (filledCount(fields) > MAX_COLUMNS)
      throw new Problem(`more columns than the limit of ${MAX_COLUMNS}`, fields.line);
    const cells = filledCells(fields);
    if (cells.length > 0) {
      rows.push({ line: fields.line, cells, width: fields.count, comment, beforeGap: false });
      comment = undefined;
    } else if (rows.length > 0) rows.at(-1)!.beforeGap = true;
  }

  function onComment(fields: Fields): void {
    const [first, ...others] = filledCells(fields);
    const name = first.replace(/^[#%\s]+/, '');
    comment = name === '' ? others : [name, ...others];
  }

  const splitter = new RowSplitter(dialect, { row, comment: onComment });
  const { head, headIsWholeFile } = input;
  const lines = headIsWholeFile ? head : head.subarray(0, endOfLastLine(head));
  for await (const block of lineBlocks(inSteps(lines))) {
    await splitter.split(block);
    if (rows.length === SAMPLE_ROWS) return rows;
  }
  if (headIsWholeFile) splitter.finish();
  else if (rows.length === 0)
    throw new Problem(`expected a row in the first ${mebibytes(HEAD_BYTES)}`);
  return rows;
}

function filledCells(fields: Fields): string[] {
  return fields.texts().slice(0, filledCount(fields));
}

function* inSteps(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += STEP_BYTES)
    yield bytes.subarray(start, start + STEP_BYTES);
}

/** Any spelling of a number, well formed or not. */
export function looksNumeric(cell: string | undefined): boolean {
  return /^[-+−]?[.,]?\d([\d.,'’\u00a0\u202f ]*)(e[-+]?\d+)?$/i.test(cell ?? '');
}
