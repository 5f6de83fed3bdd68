import { Problem, quote } from '../problem.ts';
import { contentLines } from '../text.ts';
import type { ReadGraphOptions } from '../types.ts';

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

const DELIMITER_NAMES = new Map([
  ['tab', '\t'],
  ['\\t', '\t'],
  ['space', BLANKS],
  ['comma', ','],
  ['semicolon', ';'],
]);
const SAMPLE_LINES = 200;
const SAMPLE_LINE_LENGTH = 2000;

export function findDialect(head: string, options: ReadGraphOptions): Dialect {
  const declared = /^"?sep=(.)"?[,;\t ]*[\r\n]/i.exec(head)?.[1];
  const sample = head.replace(/(?<=^|[\s,;|])"(?:[^"]|""){0,2000}"/g, 'x');
  const whole = contentLines(sample, SAMPLE_LINES).slice(declared ? 1 : 0);
  const dictionaries = whole.some((line) =>
    /^[^{]+[\s,;|]\{('.*)?\}$/.test(line.slice(0, SAMPLE_LINE_LENGTH)),
  );
  const lines = whole
    .map((line) => line.slice(0, SAMPLE_LINE_LENGTH))
    .map((line) => (dictionaries ? line.replace(/\{.*/, 'x') : line).replace(/\s#\s.*/, ''));
  const given = options.delimiter ?? declared;
  return {
    delimiter: given === undefined ? guessDelimiter(lines, options) : parseDelimiter(given),
    comments: options.comments !== false,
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

function guessDelimiter(lines: readonly string[], { format }: ReadGraphOptions): string {
  const scores = ['\t', ';', ',', '|'].map((delimiter) => ({
    delimiter,
    ...regularity(lines, delimiter),
  }));
  // Among equals, room for a weight wins, and then the mark that is rarer inside a field.
  const merit = ({ share, width }: Regularity): number => share + (width > 2 ? 0.01 : 0);
  const present = scores.filter(
    ({ delimiter }) => shareOf(lines, (line) => line.includes(delimiter)) >= 0.5,
  );
  const named = scores.filter(({ share }) => share > 0 && format !== 'edgelist');
  const [best] = (present.length > 0 ? present : named).toSorted((a, b) => merit(b) - merit(a));
  const blanks = regularity(lines, /[ \t]+/);
  if (!best)
    return blanks.share > 0 || format === 'edgelist' ? BLANKS : format === 'tsv' ? '\t' : ',';

  // "1 2 0,5" has a decimal comma, and "1 2<tab>5" has three fields.
  const startsWithTwoIds =
    best.delimiter === '\t'
      ? /^(\d+ +\d+\t|\S+\t\S+ +[-\d.]+$)/
      : /^[^\s,]+\s+[^\s,]+\s+-?[\d.]+,\d/;
  if (blanks.share >= best.share && best.width === 2 && format === 'edgelist') {
    const marked = lines.filter((line) => line.includes(best.delimiter));
    if (shareOf(marked, (line) => startsWithTwoIds.test(line)) > 0.5) return BLANKS;
  }
  // Tabs that only line up columns come in varying numbers, or mixed with spaces.
  return best.delimiter === '\t' &&
    blanks.share > best.share &&
    !hasNamesWithSpaces(lines, best.width)
    ? BLANKS
    : best.delimiter;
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

function shareOf(lines: readonly string[], test: (line: string) => boolean): number {
  return lines.filter(test).length / lines.length;
}
