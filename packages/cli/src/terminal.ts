/** Text from a file, with the control characters that a terminal would obey made visible. */
export function printable(text: string): string {
  return text.replace(
    /(?!\n)\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** Rows as aligned columns. */
export function formatTable(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    row
      .slice(0, -1)
      .forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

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
export function printJson(value: object): void {
  console.log(
    JSON.stringify({ ...value, notes: [...notes] }, (_, item) =>
      typeof item === 'number' && !Number.isFinite(item) ? String(item) : item,
    ),
  );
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
