import type { ByteSource } from '../platform/types.ts';
import { readBlocks } from './bytes.ts';
import type { Columns } from './ply-columns.ts';
import { byteText, quoted, type Element, type PlyHeader } from './ply-header.ts';
import { fileError } from './splat-file.ts';

const BLOCK_BYTES = 1 << 16;
const MOST_LINE_BYTES = 1 << 20;
/** As C, Python, JavaScript and Microsoft's run-times print them. */
const NAN = /^[+-]?(nan(\(\w*\))?|1\.#(ind|[qs]nan)0*)$/i;
const INFINITY = /^[+-]?(inf(inity)?|1\.#inf0*)$/i;
/** `Number` would take these as hexadecimal, octal or binary. */
const RADIX_PREFIX = /^0[xob]/i;

/** The body's lines, some at a time. */
async function* linesOf(source: ByteSource, header: PlyHeader): AsyncGenerator<string[]> {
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
  const value = Number(text);
  if (!Number.isNaN(value)) return value >= 0 && RADIX_PREFIX.test(text) ? undefined : value;
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return NAN.test(text) ? NaN : undefined;
}

export async function* asciiChunks(
  source: ByteSource,
  header: PlyHeader,
  vertex: Element,
  { properties, finish }: Columns,
  size: number,
): AsyncGenerator<Float32Array> {
  const rowsIn = (elements: readonly Element[]): number =>
    elements.reduce((total, { count }) => total + count, 0);
  const first = rowsIn(header.elements.slice(0, header.elements.indexOf(vertex)));
  const [end, declared] = [first + vertex.count, rowsIn(header.elements)];
  const fields = properties.map((property) => vertex.properties.indexOf(property!));
  const buffer = new Float32Array(Math.min(size, vertex.count) * fields.length);
  let [filled, seen, lineNumber] = [0, 0, header.lines];

  const fail = (problem: string): never => {
    throw fileError(source, `line ${lineNumber}: ${problem}`);
  };
  const parseRow = (line: string): void => {
    const values = line.split(/\s+/);
    const expected = vertex.properties.length;
    if (values.length !== expected) {
      const cause = values.length < expected && !/[,;]/.test(line) ? '; is it truncated?' : '';
      fail(`expected ${expected} values with spaces between them, found ${values.length}${cause}`);
    }
    for (const field of fields) {
      const text = field < 0 ? '0' : values[field];
      buffer[filled++] =
        parseNumber(text) ??
        fail(
          `expected a number such as 1.5 for ${vertex.properties[field].name}, found ${quoted(text)}`,
        );
    }
  };

  for await (const lines of linesOf(source, header)) {
    for (const padded of lines) {
      lineNumber++;
      const line = padded.trim();
      if (line === '' || line[0] === '#' || line.startsWith('comment')) continue;
      if (++seen > declared)
        fail(`there are more rows than the ${declared} that the header declares`);
      if (seen <= first || seen > end) continue;
      parseRow(line);
      if (filled < buffer.length && seen < end) continue;
      const rows = buffer.subarray(0, filled);
      finish?.(rows);
      filled = 0;
      yield rows;
    }
  }
  if (seen < declared)
    throw fileError(
      source,
      `the file is truncated: it has ${seen} rows, and its header claims ${declared}`,
    );
}
