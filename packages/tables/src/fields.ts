import { parseDecimal } from './decimal.ts';
import { MAX_COLUMNS, MAX_LINE_FIELDS } from './limits.ts';
import { lineBlocks } from './line-blocks.ts';
import { Problem, quote } from './problem.ts';
import * as text from './text.ts';

// Local copies, since some module loaders turn each use of an import into a call.
const { CR, LF, QUOTE, SPACE, TAB, ZERO } = text;

/** Nine digits always fit an int32. */
export const MAX_FAST_DIGITS = 9;

/** Splits lines into fields in place: no string or array is made for a line. */
export class Fields {
  bytes: Uint8Array = new Uint8Array(0);
  /** Where the next line starts. */
  position = 0;
  /** The number of the line that was split last, from 1. */
  line = 0;
  count = 0;
  starts: Int32Array = new Int32Array(16);
  ends: Int32Array = new Int32Array(16);
  /** A field's value if it is only a few digits, else -1. */
  integers: Int32Array = new Int32Array(16);
  /** Whether some field starts with a double quote. */
  hasQuote = false;

  load(bytes: Uint8Array): void {
    this.bytes = bytes;
    this.position = 0;
  }

  /** Splits the next line at runs of spaces and tabs. */
  splitAtBlanks(): void {
    const { bytes } = this;
    let at = this.position;
    let byte = bytes[at];
    this.count = 0;
    this.hasQuote = false;
    for (;;) {
      while (byte === SPACE || byte === TAB) byte = bytes[++at];
      if (byte === LF || byte === CR) break;
      const start = at;
      let value = 0;
      while ((byte - ZERO) >>> 0 <= 9) {
        value = (Math.imul(value, 10) + byte - ZERO) | 0;
        byte = bytes[++at];
      }
      const digitsEnd = at;
      while (byte > SPACE || (byte !== SPACE && byte !== LF && byte !== TAB && byte !== CR)) {
        byte = bytes[++at];
      }
      this.add(start, at, at === digitsEnd ? value : -1);
    }
    this.endLine(at);
  }

  /** Splits the next line at each `delimiter`, and trims the fields. */
  splitAt(delimiter: number): void {
    const { bytes } = this;
    let at = this.position - 1;
    let byte: number;
    this.count = 0;
    this.hasQuote = false;
    do {
      byte = bytes[++at];
      while (byte === SPACE || (byte === TAB && delimiter !== TAB)) byte = bytes[++at];
      const start = at;
      let value = 0;
      while ((byte - ZERO) >>> 0 <= 9) {
        value = (Math.imul(value, 10) + byte - ZERO) | 0;
        byte = bytes[++at];
      }
      const digitsEnd = at;
      while (byte !== delimiter && byte !== LF && byte !== CR) byte = bytes[++at];
      const end = at === digitsEnd ? at : trimmedEnd(bytes, start, at);
      this.add(start, end, end === digitsEnd && end > start ? value : -1);
    } while (byte === delimiter);
    this.endLine(at);
  }

  add(start: number, end: number, integer: number): void {
    const field = this.count++;
    if (field === this.starts.length) this.grow();
    this.starts[field] = start;
    this.ends[field] = end;
    this.integers[field] = end - start > MAX_FAST_DIGITS ? -1 : integer;
    if (integer < 0 && this.bytes[start] === QUOTE) this.hasQuote = true;
  }

  /** The first byte of the first field, or 0 if there is none. */
  firstByte(): number {
    return this.count > 0 && this.ends[0] > this.starts[0] ? this.bytes[this.starts[0]] : 0;
  }

  text(field: number): string {
    if (field >= this.count) return '';
    return text.decode(this.bytes.subarray(this.starts[field], this.ends[field]));
  }

  texts(): string[] {
    return Array.from({ length: Math.min(this.count, MAX_COLUMNS) }, (_, field) =>
      this.text(field),
    );
  }

  /** The field as a finite number with a decimal point, or NaN. */
  number(field: number): number {
    const integer = this.integers[field];
    return integer >= 0 ? integer : parseDecimal(this.bytes, this.starts[field], this.ends[field]);
  }

  unexpected(expected: string): Problem {
    return new Problem(`expected ${expected}, found ${quote(this.texts().join(' '))}`, this.line);
  }

  private grow(): void {
    if (this.count > MAX_LINE_FIELDS) {
      throw new Problem(`a line has more fields than the limit of ${MAX_LINE_FIELDS}`);
    }
    this.starts = doubled(this.starts);
    this.ends = doubled(this.ends);
    this.integers = doubled(this.integers);
  }

  private endLine(at: number): void {
    const { bytes } = this;
    this.position = bytes[at] === CR && bytes[at + 1] === LF ? at + 2 : at + 1;
    this.line++;
  }
}

/** Visits every line, blank ones too, split at blanks. Returns the number of lines. */
export async function forEachLine(
  chunks: AsyncIterable<Uint8Array>,
  visit: (fields: Fields) => void,
): Promise<number> {
  const fields = new Fields();
  for await (const { bytes } of lineBlocks(chunks)) {
    for (fields.load(bytes); fields.position < bytes.length;) {
      fields.splitAtBlanks();
      visit(fields);
    }
  }
  return fields.line;
}

/** Drops trailing spaces, tabs and no-break spaces. */
function trimmedEnd(bytes: Uint8Array, start: number, end: number): number {
  while (end > start) {
    const byte = bytes[end - 1];
    if (byte === SPACE || byte === TAB) end--;
    else if (byte === 0xa0 && end - 2 >= start && bytes[end - 2] === 0xc2) end -= 2;
    else break;
  }
  return end;
}

export function doubled(array: Int32Array): Int32Array {
  const larger = new Int32Array(array.length * 2);
  larger.set(array);
  return larger;
}
