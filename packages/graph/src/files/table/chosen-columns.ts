/** What each of a table's columns is taken for. */
export interface Columns {
  readonly source: number;
  readonly target: number;
  /** -1 if there is none. */
  readonly weight: number;
  /** The columns that are left. */
  readonly others: readonly number[];
  /** Which columns were used. */
  readonly notes: readonly string[];
}
