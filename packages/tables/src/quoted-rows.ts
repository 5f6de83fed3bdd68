import { CsvError, parse } from '#csv-parse';
import type { Fields } from './fields.ts';
import { Problem } from './problem.ts';
import { CR, decodeExactly, HASH, LF, PERCENT, QUOTE, SPACE } from './text.ts';
import { BLANKS, type Dialect } from './dialect.ts';

/**
 * Loads each row into `fields` and calls `visit` with where it ends. Returns how many bytes were
 * used, which is not all of them if the last row's quotes are still open.
 */
export function splitQuoted(
  bytes: Uint8Array,
  { delimiter, comments }: Dialect,
  fields: Fields,
  visit: (isComment: boolean, end: number) => void,
): number {
  const atBlanks = delimiter === BLANKS;
  const encoder = new TextEncoder();
  const scratch = new Uint8Array(bytes.length);
  let start = 0;

  function onRecord(record: string[], { bytes: end }: { bytes: number }): null {
    fields.line++;
    fields.load(scratch);
    fields.count = 0;
    let length = 0;
    for (const cell of record) {
      if (atBlanks && cell === '') continue;
      // csv-parse keeps the quotes of a field that goes on after them.
      if (cell[0] === '"' && /[\r\n]/.test(cell)) throw strayQuote(fields.line);
      const { written } = encoder.encodeInto(cell, scratch.subarray(length));
      fields.add(length, length + written, /^\d+$/.test(cell) ? Number(cell) : -1);
      length += written;
    }
    const first = fields.firstByte();
    // A spreadsheet quotes a comment that holds the delimiter, and leaves it alone on its row.
    const isQuoted = bytes.subarray(start, end).find((byte) => byte !== SPACE) === QUOTE;
    const isAlone = length === fields.ends[0];
    visit(comments && (first === HASH || first === PERCENT) && (!isQuoted || isAlone), end);

    for (; start < end - 1; start++) {
      if (bytes[start] === LF || (bytes[start] === CR && bytes[start + 1] !== LF)) fields.line++;
    }
    start = end;
    return null;
  }

  try {
    parse(decodeExactly(bytes, fields.line + 1), {
      delimiter: atBlanks ? [' ', '\t'] : delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      trim: !atBlanks,
      relax_column_count: true,
      relax_quotes: true,
      on_record: onRecord,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code !== 'CSV_QUOTE_NOT_CLOSED') throw strayQuote(fields.line + 1);
  }
  return start;
}

function strayQuote(line: number): Problem {
  return new Problem(
    'expected a quoted field to end at its closing quote; write a quote inside one as ""',
    line,
  );
}
