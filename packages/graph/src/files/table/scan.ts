import {
  decode,
  findDialect,
  lineBlocks,
  quote,
  RowSplitter,
  SAMPLE_ROWS,
  sampleRows,
  type Dialect,
  type DialectOptions,
  type Input,
  type RowVisitor,
  type SampleRow,
} from '@isobit/tables';

/** A table whose start has been looked at, and whose rows are still to be read. */
export interface Table {
  readonly head: string;
  readonly dialect: Dialect;
  readonly rows: readonly SampleRow[];
  /** Whether `rows` are all that there are. */
  readonly isWhole: boolean;
  scan(visitor: RowVisitor): Promise<void>;
}

export async function openTable(input: Input, options: DialectOptions): Promise<Table> {
  const head = decode(input.head);
  const dialect = findDialect(head, options);
  const rows = await sampleRows(input, dialect);
  return {
    head,
    dialect,
    rows,
    isWhole: input.headIsWholeFile && rows.length < SAMPLE_ROWS,
    async scan(visitor) {
      const splitter = new RowSplitter(dialect, visitor);
      for await (const block of lineBlocks(input.chunks)) await splitter.split(block);
      splitter.finish();
    },
  };
}

export function noteTitles(titles: readonly SampleRow[]): string[] {
  return titles.map(
    ({ line, cells }) => `skipped line ${line} as a title: ${quote(cells.join(' '))}`,
  );
}
