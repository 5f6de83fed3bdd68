/** Text from a file, with the control characters that a terminal would obey made visible. */
export function printable(text: string): string {
  return text.replace(
    /(?!\n)\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** A list whose items are made as they are printed. As a key of a job's JSON, it is an array. */
export class LongList<T> implements Iterable<T> {
  readonly #length: number;
  readonly #itemAt: (index: number) => T;

  constructor(length: number, itemAt: (index: number) => T) {
    this.#length = length;
    this.#itemAt = itemAt;
  }

  *[Symbol.iterator](): Generator<T> {
    for (let index = 0; index < this.#length; index++) yield this.#itemAt(index);
  }
}

export type TableRow = readonly (string | number)[];

const cellsOf = (row: TableRow): string[] => row.map((cell) => printable(String(cell)));

/** Rows as aligned columns, a line at a time. It goes through the rows twice. */
export function* tableLines(rows: Iterable<TableRow>): Generator<string> {
  const widths: number[] = [];
  for (const row of rows)
    cellsOf(row.slice(0, -1)).forEach(
      (cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)),
    );
  for (const row of rows)
    yield cellsOf(row)
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
}

export const formatTable = (rows: readonly TableRow[]): string => [...tableLines(rows)].join('\n');

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let [size, unit] = [bytes, 0];
  for (; size >= 1024 && unit < units.length - 1; unit++) size /= 1024;
  return `${Number(size.toPrecision(4))} ${units[unit]}`;
}

const notes = new Set<string>();

/** Tells the user what was assumed, skipped or doubted: on stderr now, and under `notes` in the JSON. */
export function note(text: string, prefix = ''): void {
  showProgress('', 0, 0);
  notes.add(text);
  console.error(prefix + printable(text));
}

/** JSON has no infinities, and writing them as null would lose them. */
const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, item) =>
    typeof item === 'number' && !Number.isFinite(item) ? String(item) : item,
  );

/** One line of JSON, with the notes. */
export function* jsonPieces(value: object): Generator<string> {
  const entries = Object.entries<unknown>({ ...value, notes: [...notes] }).filter(
    ([, item]) => item !== undefined,
  );
  for (const [at, [key, item]] of entries.entries()) {
    yield `${at === 0 ? '{' : ','}${toJson(key)}:`;
    if (item instanceof LongList) {
      let count = 0;
      yield '[';
      for (const each of item) yield (count++ > 0 ? ',' : '') + toJson(each);
      yield ']';
    } else yield toJson(item);
  }
  yield '}\n';
}

export function printJson(value: object): void {
  process.stdout.write([...jsonPieces(value)].join(''));
}

const BAR_WIDTH = 30;

/** Draws a progress bar, on a terminal only. One that is complete, or has no total, is wiped. */
export function showProgress(what: string, done: number, total: number): void {
  if (!process.stderr.isTTY) return;
  const bar = (): string =>
    '█'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '░');
  const line = done < total ? `${bar()} ${Math.floor((100 * done) / total)}% ${what}` : '';
  process.stderr.write(`\r\x1b[K${line}`);
}
