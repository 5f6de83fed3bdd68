export const MIB = 1 << 20;

/** Room for a METIS hub with millions of neighbours. */
export const MAX_LINE_BYTES = 64 * MIB;
export const MAX_LINE_FIELDS = 1 << 24;
export const MAX_COLUMNS = 10_000;
export const MAX_QUOTED_ROW_BYTES = 4 * MIB;
/** Tables shrink 3 to 50 times under gzip, and bombs about 1,000 times. */
export const MAX_GZIP_RATIO = 250;
export const GZIP_ALLOWANCE_BYTES = 16 * MIB;
/** The start of a file, from which its format and its columns are found. */
export const HEAD_BYTES = MIB;

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
