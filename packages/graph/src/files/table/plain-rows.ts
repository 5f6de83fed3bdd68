import {
  BLANKS,
  CR,
  DecimalScanner,
  LF,
  PERCENT,
  SPACE,
  TAB,
  ZERO,
  type Fields,
} from '@isobit/tables';
import { FIRST_TEXT_CODE, type NamedEdges } from './named-edges.ts';
import { WordView } from './word-view.ts';

/** More than any number below `FIRST_TEXT_CODE` has. */
const MANY_DIGITS = 9;
const NOT_PLAIN = -1;

/**
 * The short cut for the rows that large edge lists are made of: two small numbers or two words,
 * and perhaps a weight, with one delimiter between them. Any other row is left to the general path.
 */
export class PlainRows {
  private readonly decimal = new DecimalScanner();
  private readonly words = new WordView();
  private readonly edges: NamedEdges;
  private readonly weighted: boolean;
  private readonly delimiter: number;
  private readonly otherDelimiter: number;
  /** The first byte and the length of the target's name, by which a repeated header is told. */
  private readonly headerMark: number;

  constructor(edges: NamedEdges, delimiter: string, weighted: boolean, targetName = '') {
    const name = new TextEncoder().encode(targetName);
    this.headerMark = markOf(name, 0, name.length);
    this.edges = edges;
    this.weighted = weighted;
    this.delimiter = delimiter.charCodeAt(0);
    this.otherDelimiter = delimiter === BLANKS ? TAB : this.delimiter;
  }

  /** Reads rows for as long as they are plain. Fractions count only once points are known to be decimal. */
  read(fields: Fields, pointIsDecimal: boolean): void {
    this.readNumbers(fields, pointIsDecimal);
    this.readWords(fields, pointIsDecimal);
  }

  /** From the delimiter at `at`, reads a weight into `decimal`, and gives where it ends. */
  private scanWeight(bytes: Uint8Array, at: number, pointIsDecimal: boolean): number {
    const { decimal } = this;
    if (bytes[at] !== this.delimiter && bytes[at] !== this.otherDelimiter) return NOT_PLAIN;
    const end = decimal.scan(bytes, at + 1, bytes.length);
    return Number.isNaN(decimal.value) || (decimal.hasMark && !pointIsDecimal) ? NOT_PLAIN : end;
  }

  private readWords(fields: Fields, pointIsDecimal: boolean): void {
    const { bytes } = fields;
    const { decimal, edges, weighted, delimiter, otherDelimiter, headerMark } = this;
    const view = this.words.over(bytes);
    let { position, line } = fields;
    while (position < bytes.length) {
      const middle = view.endOfCell(position, delimiter);
      let byte = bytes[middle];
      if (!isTextId(bytes, position, middle) || (byte !== delimiter && byte !== otherDelimiter))
        break;
      const end = view.endOfCell(middle + 1, delimiter);
      if (!isTextId(bytes, middle + 1, end)) break;

      let at = end;
      let weight = 1;
      byte = bytes[at];
      if (weighted) {
        at = this.scanWeight(bytes, at, pointIsDecimal);
        if (at === NOT_PLAIN) break;
        weight = decimal.value;
        byte = bytes[at];
      } else if (markOf(bytes, middle + 1, end) === headerMark) break;
      if (byte === CR && bytes[at + 1] === LF) at++;
      else if (byte !== LF && byte !== CR) break;

      edges.addTexts(view, position, middle, end, weight, ++line);
      position = at + 1;
    }
    fields.position = position;
    fields.line = line;
  }

  private readNumbers(fields: Fields, pointIsDecimal: boolean): void {
    const { bytes } = fields;
    const { decimal, edges, weighted, delimiter, otherDelimiter } = this;
    let { position, line } = fields;
    while (position < bytes.length) {
      let at = position;
      let source = 0;
      let byte = bytes[at];
      for (; (byte - ZERO) >>> 0 <= 9 && source < FIRST_TEXT_CODE; byte = bytes[++at])
        source = source * 10 + byte - ZERO;
      if (
        !isPlainId(bytes, position, at, source) ||
        (byte !== delimiter && byte !== otherDelimiter)
      )
        break;

      const targetStart = ++at;
      let target = 0;
      for (
        byte = bytes[at];
        (byte - ZERO) >>> 0 <= 9 && target < FIRST_TEXT_CODE;
        byte = bytes[++at]
      )
        target = target * 10 + byte - ZERO;
      if (!isPlainId(bytes, targetStart, at, target)) break;

      let weight = 1;
      if (weighted) {
        at = this.scanWeight(bytes, at, pointIsDecimal);
        if (at === NOT_PLAIN) break;
        weight = decimal.value;
        byte = bytes[at];
      }
      if (byte === SPACE) byte = bytes[++at];
      if (byte === CR && bytes[at + 1] === LF) at++;
      else if (byte !== LF && byte !== CR) break;

      edges.addNumbers(source, target, weight);
      position = at + 1;
      line++;
    }
    fields.position = position;
    fields.line = line;
  }
}

function isPlainId(bytes: Uint8Array, start: number, end: number, value: number): boolean {
  return end > start && value < FIRST_TEXT_CODE && (bytes[start] !== ZERO || end === start + 1);
}

const markOf = (bytes: Uint8Array, start: number, end: number): number =>
  ((end - start) << 8) | bytes[start];

/** Not a number, a comment or in quotes, and with no no-break space to trim. */
function isTextId(bytes: Uint8Array, start: number, end: number): boolean {
  const first = bytes[start];
  const mayBeNumber = (first - ZERO) >>> 0 <= 9 && end - start < MANY_DIGITS;
  return end > start && first > PERCENT && !mayBeNumber && bytes[end - 1] !== 0xa0;
}
