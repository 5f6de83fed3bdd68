/** Rows and numbers of the text files that stitching reads, as people and spreadsheets save them. */
import { CsvError, parse } from '#csv-parse';
import { InputError } from '@isobit/ir';
import { findDialect } from '@isobit/tables';
import { quote } from '../names.ts';

export interface ReadTextOptions {
  /** The file's name, for messages. */
  readonly name?: string;
  /** The decimal mark, for a file that leaves it in doubt. */
  readonly decimal?: 'point' | 'comma';
}

export interface Row {
  readonly line: number;
  /** Trimmed, and without the empty ones at the end. */
  readonly cells: readonly string[];
}

export type Fault = (problem: string, row?: Pick<Row, 'line'>) => Error;

export const MOST_TEXT_BYTES = 0x10000000;
export const MOST_TITLE_ROWS = 50;
export const HEAD_LENGTH = 0x10000;
const MARKS = { point: '.', comma: ',' } as const;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
/** Reads as a decimal, and also as thousands. */
const GROUPED = /^[-+−]?[1-9]\d{0,2}[.,]\d{3}$/;

export const isNumeric = (cell = ''): boolean => /^[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?$/i.test(cell);
export const isComment = ({ cells }: Row): boolean => /^[#%]/.test(cells[0]);

/** A column's name without its case, its punctuation, or a unit of pixels. */
export const keyOf = (cell: string): string =>
  cell
    .toLowerCase()
    .replace(/[^a-z\d]/g, '')
    .replace(/(?<=.)(px|pixels?)$/, '');

export class TextTable {
  readonly text: string;
  readonly fault: Fault;
  readonly #delimiter: string;
  /** The one that was stated, or else that of the first number that can be read in only one way. */
  #mark: string | undefined;
  /** The first number with each mark. */
  readonly #marked = new Map<string, { cell: string; what: string; line: number }>();

  constructor(content: string | Uint8Array, name: string, decimal: ReadTextOptions['decimal']) {
    this.fault = (problem, row) =>
      new InputError(`${name}${row ? `, line ${row.line}` : ''}: ${problem}`);
    if (content.length > MOST_TEXT_BYTES)
      throw new InputError(`${name} has ${content.length} bytes; the limit is ${MOST_TEXT_BYTES}`);
    try {
      this.text =
        typeof content === 'string'
          ? content
          : new TextDecoder('utf-8', { fatal: true }).decode(content);
    } catch {
      throw this.fault('expected UTF-8 text; save the file as UTF-8');
    }
    this.#delimiter = findDialect(this.text.slice(0, HEAD_LENGTH), {}).delimiter;
    this.#mark = decimal && MARKS[decimal];
  }

  /** Visits the rows that are not empty, and keeps none. */
  forEachRow(visit: (row: Row) => void): void {
    const atBlanks = this.#delimiter === ' ';
    let line = 0;
    try {
      parse(this.text, {
        bom: true,
        delimiter: atBlanks ? [' ', '\t'] : this.#delimiter,
        record_delimiter: ['\r\n', '\n', '\r'],
        trim: !atBlanks,
        relax_column_count: true,
        relax_quotes: true,
        on_record(record: string[], { lines }: { lines: number }) {
          const cells = record
            .map((cell) => cell.trim())
            .filter((cell) => !atBlanks || cell !== '');
          cells.length = cells.findLastIndex((cell) => cell !== '') + 1;
          line = lines;
          if (cells.length > 0) visit({ line, cells });
          return null;
        },
      });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      throw this.fault('expected a quoted field to end at its closing quote', { line: line + 1 });
    }
  }

  /** Takes either mark for the decimal one. `checkMarks` then holds the file to one of them. */
  numberOf(cell: string | undefined, what: string, row: Pick<Row, 'line'>): number {
    if (!cell) throw this.fault(`expected a value for "${what}", found nothing`, row);
    const plain = cell.replace(',', '.').replace('−', '-');
    if (!NUMBER.test(plain) || !Number.isFinite(Number(plain)))
      throw this.fault(`expected a number for "${what}", found ${quote(cell)}`, row);
    if (plain.includes('.')) {
      const mark = cell.includes(',') ? ',' : '.';
      if (!this.#marked.has(mark)) this.#marked.set(mark, { cell, what, line: row.line });
      if (!this.#mark && !GROUPED.test(cell)) this.#mark = mark;
    }
    return Number(plain);
  }

  checkMarks(): void {
    for (const [mark, first] of this.#marked) {
      const { cell, what } = first;
      if (this.#mark && mark !== this.#mark) {
        const expected = `a number for "${what}", with a decimal ${mark === ',' ? 'point' : 'comma'}`;
        throw this.fault(`expected ${expected}, found ${quote(cell)}`, first);
      }
      // Only files with semicolons group thousands by points.
      if (!this.#mark && (mark === ',' || this.#delimiter === ';')) {
        throw this.fault(
          `${quote(cell)} could be a decimal or thousands; pass --decimal point or --decimal comma`,
          first,
        );
      }
    }
  }
}
