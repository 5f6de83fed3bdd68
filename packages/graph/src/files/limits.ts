const MIB = 1 << 20;

export const MAX_NODES = 250_000_000;
export const MAX_EDGES = 500_000_000;
/** Formats with node records keep their ids in a `Map`, which holds 2^24 entries. */
export const MAX_NODE_RECORDS = 16_000_000;
export const MAX_ID_BYTES = 2000 * MIB;
/** Room for a METIS hub with millions of neighbours. */
export const MAX_LINE_BYTES = 64 * MIB;
export const MAX_LINE_FIELDS = 1 << 24;
export const MAX_COLUMNS = 10_000;
export const MAX_QUOTED_ROW_BYTES = 4 * MIB;
/** JSON is parsed from one string, and V8's strings end at 512 MiB. */
export const MAX_JSON_BYTES = 500 * MIB;
export const MAX_NESTING = 200;
/** Graph files shrink 3 to 50 times under gzip, and bombs about 1,000 times. */
export const MAX_GZIP_RATIO = 250;
export const GZIP_ALLOWANCE_BYTES = 16 * MIB;
/** The start of a file, from which its format and its columns are found. */
export const HEAD_BYTES = MIB;

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
