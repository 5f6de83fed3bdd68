import { Problem, quote } from './problem.ts';
import { contentLines } from './text.ts';

/** As a delimiter, any run of spaces and tabs. */
export const BLANKS = ' ';

export interface Dialect {
  readonly delimiter: string;
  readonly comments: boolean;
  /** The third field is a Python dictionary that runs to the end of the line, as networkx writes. */
  readonly dictionaries: boolean;
  /** The first line is Excel's `sep=;`. */
  readonly declared: boolean;
}

export interface DialectOptions {
  /** One character, `tab`, or `space` for any run of spaces and tabs. */
  readonly delimiter?: string;
  /** Whether lines that start with `#` or `%` are comments. */
  readonly comments?: boolean;
}

const DELIMITER_NAMES = new Map([
  ['tab', '\t'],
  ['\\t', '\t'],
  ['space', BLANKS],
  ['comma', ','],
  ['semicolon', ';'],
]);
const QUOTED_FIELD = /(?<=^|[\s,;|])"(?:[^"]|""){0,2000}"/g;
/** Blank-separated rows that only look split in two: "1 2<tab>5", "a<tab>b 5" and "a b 0,5". */
const FALSE_PAIR = /^(\d+ +\d+\t[^\t]*|\S+\t\S+ +[-\d.]+|[^\s,]+\s+[^\s,]+\s+-?[\d.]+,\d+)$/;
const SAMPLE_LINES = 200;
const SAMPLE_LINE_LENGTH = 2000;

export function findDialect(head: string, options: DialectOptions): Dialect {
  const comments = options.comments !== false;
  const declared = /^"?sep=(.)"?[,;\t ]*[\r\n]/i.exec(head)?.[1];
  const lines = contentLines(head.replace(QUOTED_FIELD, 'x'), SAMPLE_LINES, comments).map((line) =>
    line.slice(0, SAMPLE_LINE_LENGTH),
  );
  const dictionaries = lines.some((line) => /^[^{]+[\s,;|]\{(u?'|\}$)/.test(line));
  const bareLines = lines.map((line) =>
    line.replace(/(?<=[\s,;|])\{(u?'.*|\}$)/, 'x').replace(/\s#\s.*/, ''),
  );
  const given = options.delimiter ?? declared;
  return {
    delimiter: given === undefined ? guessDelimiter(bareLines) : parseDelimiter(given),
    comments,
    dictionaries,
    declared: declared !== undefined,
  };
}

function parseDelimiter(given: string): string {
  const delimiter = DELIMITER_NAMES.get(given.toLowerCase()) ?? given;
  if (/^[\t -~]$/.test(delimiter) && !/["a-z\d]/i.test(delimiter)) return delimiter;
  throw new Problem(
    `--delimiter must be "tab", "space" or one punctuation mark, not ${quote(given)}`,
  );
}

function guessDelimiter(lines: readonly string[]): string {
  const blanks = regularity(lines, /[ \t]+/);
  // Among equals, room for a weight wins, and then the mark that is rarer inside a field.
  const merit = ({ share, width }: Regularity): number => share + (width > 2 ? 0.01 : 0);
  const [best] = ['\t', ';', ',', '|']
    .map((delimiter) => ({
      delimiter,
      marked: lines.filter((line) => line.includes(delimiter)),
      ...regularity(lines, delimiter),
    }))
    .filter(({ marked, share }) => marked.length >= lines.length / 2 || share > blanks.share)
    .toSorted((a, b) => merit(b) - merit(a));
  if (!best?.share) return blanks.share > 0 ? BLANKS : ',';

  const { delimiter, marked, width, share } = best;
  if (blanks.share >= share && width === 2 && isMostly(marked, FALSE_PAIR)) {
    return BLANKS;
  }
  // Tabs that only line up columns come in varying numbers, or mixed with spaces.
  const onlyAligns =
    delimiter === '\t' && blanks.share > share && !hasNamesWithSpaces(lines, width);
  return onlyAligns ? BLANKS : delimiter;
}

interface Regularity {
  /** The most common number of fields, from two up. */
  readonly width: number;
  /** The share of lines that have it. */
  readonly share: number;
}

function regularity(lines: readonly string[], separator: string | RegExp): Regularity {
  const counts = new Map<number, number>();
  let best = { width: 0, share: 0 };
  for (const line of lines) {
    const width = line.split(separator).length;
    const count = (counts.get(width) ?? 0) + 1;
    counts.set(width, count);
    if (width > 1 && count / lines.length >= best.share)
      best = { width, share: count / lines.length };
  }
  return best;
}

function hasNamesWithSpaces(lines: readonly string[], width: number): boolean {
  return lines.some((line) => line.split('\t').length === width && /\p{L} \p{L}/u.test(line));
}

function isMostly(lines: readonly string[], pattern: RegExp): boolean {
  return lines.filter((line) => pattern.test(line)).length > 0.8 * lines.length;
}
