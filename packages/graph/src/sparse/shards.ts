/** The work lists of a matrix, built on the host. None of their choices changes a sum. */
import type { Csr } from './csr.ts';

/** Partials that one invocation joins. A row with more shards than this is a hub. */
export const FAN_IN = 16;
/** Shards whose entries are interleaved in sliced storage: the C of SELL-C-σ. */
export const SLICE = 32;
/** Rows that are sorted by length together in sliced storage: its σ. */
const SORT_WINDOW = 1024;
/** A shard's record: its row, its first entry's place, and how many of the row's come before. */
export const SHARD_WORDS = 3;
/** The entries and rows in one task. */
const BLOCK_WORK = 8192;

export interface ShardOptions {
  readonly shardSize: number;
  readonly tileShards: number;
  readonly sliced: boolean;
  /** Whether rows other than hubs are summed whole, in blocks, and so need no shards. */
  readonly inBlocks: boolean;
}

/** Consecutive rows, and the shards of those that are not hubs. */
export interface Tile {
  readonly firstRow: number;
  readonly rowCount: number;
  readonly firstShard: number;
  readonly shardCount: number;
}

export interface ShardTables {
  /** The hubs' shards come first. A row's shards are consecutive. */
  readonly shards: Uint32Array;
  readonly firstShards: Uint32Array;
  readonly hubs: Uint32Array;
  readonly hubShardCount: number;
  readonly mostShards: number;
  readonly tiles: readonly Tile[];
  /** The row at which each block starts, and the end of the last. */
  readonly blockStarts: Uint32Array;
}

export function shardCounts(rowStarts: Uint32Array, shardSize: number): Uint32Array {
  const counts = new Uint32Array(rowStarts.length - 1);
  for (let row = 0; row < counts.length; row++)
    counts[row] = Math.ceil((rowStarts[row + 1] - rowStarts[row]) / shardSize);
  return counts;
}

export function shardTables(rowStarts: Uint32Array, options: ShardOptions): ShardTables {
  const { shardSize, tileShards, sliced, inBlocks } = options;
  const counts = shardCounts(rowStarts, shardSize);
  const listed = counts.reduce(
    (sum, count) => (inBlocks && count <= FAN_IN ? sum : sum + count),
    0,
  );
  const shards = new Uint32Array(SHARD_WORDS * listed);
  const firstShards = new Uint32Array(counts.length);
  let next = 0;
  const list = (row: number): void => {
    firstShards[row] = next;
    for (let k = 0; k < counts[row]; k++, next++) {
      shards[SHARD_WORDS * next] = row;
      shards[SHARD_WORDS * next + 1] = rowStarts[row] + k * shardSize;
      shards[SHARD_WORDS * next + 2] = k * shardSize;
    }
  };

  const hubs: number[] = [];
  counts.forEach((count, row) => count > FAN_IN && hubs.push(row));
  hubs.forEach(list);
  const hubShardCount = next;

  const tiles: Tile[] = [];
  const lengthOf = (row: number): number => rowStarts[row + 1] - rowStarts[row];
  const shardsIn = (row: number): number => (counts[row] > FAN_IN ? 0 : counts[row]);
  for (let firstRow = 0, end = 0; !inBlocks && end < counts.length; firstRow = end) {
    let shardCount = shardsIn(end++);
    while (end < counts.length && shardCount + shardsIn(end) <= tileShards)
      shardCount += shardsIn(end++);
    tiles.push({ firstRow, rowCount: end - firstRow, firstShard: next, shardCount });
    for (let from = firstRow; from < end; from += SORT_WINDOW) {
      const rows = new Uint32Array(Math.min(SORT_WINDOW, end - from)).map((_, k) => from + k);
      if (sliced) rows.sort((a, b) => lengthOf(b) - lengthOf(a) || a - b);
      for (const row of rows) if (shardsIn(row) > 0) list(row);
    }
  }
  return {
    shards,
    firstShards,
    hubs: Uint32Array.from(hubs),
    hubShardCount,
    mostShards: counts.reduce((most, count) => Math.max(most, count), 0),
    tiles,
    blockStarts: inBlocks ? blockStartsOf(rowStarts, FAN_IN * shardSize) : new Uint32Array(1),
  };
}

function blockStartsOf(rowStarts: Uint32Array, longest: number): Uint32Array {
  const starts = [0];
  for (let row = 1, work = 0; row < rowStarts.length; row++) {
    const length = rowStarts[row] - rowStarts[row - 1];
    work += 1 + (length > longest ? 0 : length);
    if (work < BLOCK_WORK && row < rowStarts.length - 1) continue;
    starts.push(row);
    work = 0;
  }
  return Uint32Array.from(starts);
}

/** The entries as they are stored on the device. */
export interface Entries extends Pick<Csr, 'columns' | 'weights'> {
  /** Each entry's row. Padding has row and column 0. */
  rows(): Uint32Array;
}

export function entriesByRow({ rowStarts, columns, weights }: Csr): Entries {
  const rows = (): Uint32Array => {
    const filled = new Uint32Array(columns.length);
    for (let row = 1; row < rowStarts.length - 1; row++)
      filled.fill(row, rowStarts[row], rowStarts[row + 1]);
    return filled;
  };
  return { columns, weights, rows };
}

/** Interleaves the entries of each slice of shards, and points the records at their new places. */
export function entriesBySlice(csr: Csr, shards: Uint32Array, shardSize: number): Entries {
  const count = shards.length / SHARD_WORDS;
  const lengthOf = (shard: number): number =>
    Math.min(
      csr.rowStarts[shards[SHARD_WORDS * shard] + 1] - shards[SHARD_WORDS * shard + 1],
      shardSize,
    );
  const sliceStarts = [0];
  for (let first = 0; first < count; first += SLICE) {
    let longest = 0;
    for (let shard = first; shard < Math.min(first + SLICE, count); shard++)
      longest = Math.max(longest, lengthOf(shard));
    sliceStarts.push(sliceStarts.at(-1)! + SLICE * longest);
  }
  const [columns, rows] = [0, 1].map(() => new Uint32Array(sliceStarts.at(-1)!));
  const weights =
    csr.weights && new (csr.weights.constructor as Float32ArrayConstructor)(columns.length);
  for (let shard = 0; shard < count; shard++) {
    const [from, length] = [shards[SHARD_WORDS * shard + 1], lengthOf(shard)];
    const to = sliceStarts[Math.floor(shard / SLICE)] + (shard % SLICE);
    for (let k = 0; k < length; k++) {
      rows[to + k * SLICE] = shards[SHARD_WORDS * shard];
      columns[to + k * SLICE] = csr.columns[from + k];
      if (weights) weights[to + k * SLICE] = csr.weights![from + k];
    }
    shards[SHARD_WORDS * shard + 1] = to;
  }
  return { columns, weights, rows: () => rows };
}
