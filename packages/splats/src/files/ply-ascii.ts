import { pause } from '@isobit/engine';
import type { ByteSource } from '../platform/types.ts';
import { readBlocks } from './bytes.ts';
import type { Columns } from './ply-columns.ts';
import type { StoredChunks } from './ply-decoding.ts';
import { byteText, quoted, type Element, type PlyHeader } from './ply-header.ts';
import { fileError } from './splat-file.ts';

const BLOCK_BYTES = 1 << 16;
const MOST_LINE_BYTES = 1 << 20;
/** As C, Python, JavaScript and Microsoft's run-times print them. */
const NAN = /^[+-]?(nan(\(\w*\))?|1\.#(ind|[qs]nan)0*)$/i;
const INFINITY = /^[+-]?(inf(inity)?|1\.#inf0*)$/i;
/** `Number` would take these as hexadecimal, octal or binary. */
const RADIX_PREFIX = /^0[xob]/i;

/** Rows of text, after a header of some bytes and lines. */
export interface TextBody extends Pick<PlyHeader, 'bytes' | 'lines' | 'lineEnd'> {
  /** What stands between values, for messages. */
  readonly separator: string;
  split(line: string): string[];
}

/** Empty rows and comments. A row that starts with a spreadsheet's error, such as #N/A, is neither. */
const isSkipped = (line: string): boolean =>
  /^([\s,;"]*$|#(?![^\s,;|]+[,;|\t] ?-?\d)|comment)/.test(line);

/** The body's lines, some at a time. */
async function* linesOf(source: ByteSource, header: TextBody): AsyncGenerator<string[]> {
  const body = { start: header.bytes, count: source.size - header.bytes, rowBytes: 1 };
  let rest = '';
  for await (const block of readBlocks(source, body, BLOCK_BYTES)) {
    const lines = (rest + byteText(block)).split(header.lineEnd.at(-1)!);
    rest = lines.pop()!;
    if (rest.length > MOST_LINE_BYTES)
      throw fileError(source, 'a line is over 1 MiB long; expected one splat on each line');
    yield lines;
  }
  // Some Windows tools end text with a control character.
  yield [rest.replace('\x1a', '')];
}

/** Undefined for text that is no number. */
function parseNumber(text: string): number | undefined {
  if (text === '') return undefined;
  const value = Number(text);
  if (!Number.isNaN(value)) return value >= 0 && RADIX_PREFIX.test(text) ? undefined : value;
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return NAN.test(text) ? NaN : undefined;
}

export async function countRows(
  source: ByteSource,
  body: TextBody,
  signal?: AbortSignal,
): Promise<number> {
  let count = 0;
  for await (const lines of linesOf(source, body)) {
    count += lines.filter((line) => !isSkipped(line.trim())).length;
    await pause(signal);
  }
  return count;
}

export function asciiChunks(
  source: ByteSource,
  body: TextBody,
  elements: readonly Element[],
  vertex: Element,
  { properties }: Columns,
): StoredChunks {
  const rowsIn = (some: readonly Element[]): number =>
    some.reduce((total, { count }) => total + count, 0);
  const first = rowsIn(elements.slice(0, elements.indexOf(vertex)));
  const [end, declared] = [first + vertex.count, rowsIn(elements)];
  const fields = properties.map((property) => vertex.properties.indexOf(property!));

  return async function* (size, origin) {
    const buffer = new Float32Array(Math.min(size, vertex.count) * fields.length);
    let [filled, seen, lineNumber] = [0, 0, body.lines];
    const fail = (problem: string): never => {
      throw fileError(source, `line ${lineNumber}: ${problem}`);
    };
    const parseRow = (line: string): void => {
      const values = body.split(line);
      const expected = vertex.properties.length;
      if (values.length !== expected) {
        const cause = values.length < expected && !/[,;]/.test(line) ? '; is it truncated?' : '';
        fail(
          `expected ${expected} values with ${body.separator} between them, found ${values.length}${cause}`,
        );
      }
      fields.forEach((field, column) => {
        const text = field < 0 ? '0' : values[field];
        const value =
          parseNumber(text) ??
          fail(
            `expected a number such as 1.5 for ${vertex.properties[field].name}, found ${quoted(text)}`,
          );
        buffer[filled++] = column < 3 ? value - origin[column] : value;
      });
    };

    for await (const lines of linesOf(source, body)) {
      for (const line of lines) {
        lineNumber++;
        if (isSkipped(line.trim())) continue;
        if (++seen > declared)
          fail(`there are more rows than the ${declared} that the header declares`);
        if (seen <= first || seen > end) continue;
        parseRow(line);
        if (filled < buffer.length && seen < end) continue;
        yield buffer.subarray(0, filled);
        filled = 0;
      }
    }
    if (seen < declared)
      throw fileError(
        source,
        `the file is truncated: it has ${seen} rows, and its header claims ${declared}`,
      );
  };
}
