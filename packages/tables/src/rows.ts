import { Fields, MAX_FAST_DIGITS } from './fields.ts';
import { MAX_QUOTED_ROW_BYTES, mebibytes } from './limits.ts';
import type { LineBlock } from './line-blocks.ts';
import { Problem } from './problem.ts';
import * as text from './text.ts';
import { BLANKS, type Dialect } from './dialect.ts';

const { HASH, PERCENT, QUOTE, ZERO } = text;
const OPEN_BRACE = 123;

export interface RowVisitor {
  /** `cutOff` marks a last line that has no line end. */
  row(fields: Fields, cutOff: boolean): void;
  comment(fields: Fields): void;
  /** May read any number of whole lines itself, moving `fields` past them. */
  readAhead?(fields: Fields): void;
}

/** Splits a table into rows: in place while it can, and through csv-parse where quotes matter. */
export class RowSplitter {
  private readonly fields = new Fields();
  private readonly dialect: Dialect;
  private readonly visitor: RowVisitor;
  /** A row whose quotes are still open at the end of a block. */
  private openRow: Uint8Array | undefined;

  constructor(dialect: Dialect, visitor: RowVisitor) {
    this.dialect = dialect;
    this.visitor = visitor;
  }

  async split({ bytes, unterminated }: LineBlock): Promise<void> {
    const quoted = this.openRow
      ? text.joinBytes([this.openRow, bytes])
      : this.splitPlain(bytes, unterminated);
    if (!quoted) return;
    const { splitQuoted } = await import('./quoted-rows.ts');
    const done = splitQuoted(quoted, this.dialect, this.fields, (isComment, end) => {
      if (isComment) this.visitor.comment(this.fields);
      else this.visitor.row(this.fields, unterminated && end === quoted.length);
    });
    this.openRow = done < quoted.length ? quoted.slice(done) : undefined;
    if (quoted.length - done > MAX_QUOTED_ROW_BYTES) {
      throw new Problem(
        `expected a closing quote within ${mebibytes(MAX_QUOTED_ROW_BYTES)}`,
        this.fields.line + 1,
      );
    }
  }

  finish(): void {
    if (this.openRow)
      throw new Problem('a quote is never closed; is the file cut short?', this.fields.line + 1);
  }

  /** Returns the rest of the block from its first row that needs csv-parse, if there is one. */
  private splitPlain(bytes: Uint8Array, unterminated: boolean): Uint8Array | undefined {
    const { fields, visitor } = this;
    const { comments, dictionaries } = this.dialect;
    const atBlanks = this.dialect.delimiter === BLANKS;
    const delimiter = this.dialect.delimiter.charCodeAt(0);
    for (fields.load(bytes); fields.position < bytes.length;) {
      const start = fields.position;
      if (atBlanks) fields.splitAtBlanks();
      else fields.splitAt(delimiter);

      const first = fields.firstByte();
      if (comments && (first === HASH || first === PERCENT)) {
        visitor.comment(fields);
        continue;
      }
      if (dictionaries && fields.count > 2 && bytes[fields.starts[2]] === OPEN_BRACE) {
        fields.ends[2] = fields.ends[fields.count - 1];
        fields.count = 3;
      } else if (fields.hasQuote && !unwrapQuotes(fields)) {
        fields.line--;
        return bytes.subarray(start);
      }
      visitor.row(fields, unterminated && fields.position === bytes.length);
      visitor.readAhead?.(fields);
    }
    return undefined;
  }
}

/** Strips quotes that only wrap a field, as R's do. False if any hides a delimiter, quote or line end. */
function unwrapQuotes({ bytes, count, starts, ends, integers }: Fields): boolean {
  for (let field = 0; field < count; field++) {
    if (bytes[starts[field]] !== QUOTE) continue;
    const start = ++starts[field];
    const end = --ends[field];
    if (end < start || bytes[end] !== QUOTE) return false;
    if (field === 0 && (bytes[start] === HASH || bytes[start] === PERCENT)) return false;
    let integer = end > start && end - start <= MAX_FAST_DIGITS ? 0 : -1;
    for (let at = start; at < end; at++) {
      if (bytes[at] === QUOTE) return false;
      const digit = bytes[at] - ZERO;
      integer = integer >= 0 && digit >>> 0 <= 9 ? integer * 10 + digit : -1;
    }
    integers[field] = integer;
  }
  return true;
}

/** The number of fields up to the last one that is not empty. */
export function filledCount({ count, starts, ends }: Fields): number {
  while (count > 0 && starts[count - 1] === ends[count - 1]) count--;
  return count;
}

/** In a blank-separated row, a `#` after the two ids starts a comment. */
export function dropTrailingComment(fields: Fields): void {
  for (let field = 2; field < fields.count; field++) {
    if (fields.bytes[fields.starts[field]] === HASH) fields.count = field;
  }
}
