import { MIB } from '@isobit/tables';

export const MAX_NODES = 250_000_000;
export const MAX_EDGES = 500_000_000;
/** Formats with node records keep their ids in a `Map`, which holds 2^24 entries. */
export const MAX_NODE_RECORDS = 16_000_000;
export const MAX_ID_BYTES = 2000 * MIB;
/** JSON and DOT are parsed from one string, and V8's strings end at 512 MiB. */
export const MAX_TEXT_BYTES = 500 * MIB;
export const MAX_DOT_EDGES = 16_000_000;
export const MAX_NESTING = 200;
