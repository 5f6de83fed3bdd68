import { checkPlain, DeviceBuffer, disposeBuffers, type Engine } from '@isobit/engine';
import { InputError, isWide, u32x3, type DoubleType, type FloatType } from '@isobit/ir';
import type { Precision } from '@isobit/primitives';
import type { EdgeList } from '../edge-list.ts';
import type { NamedGraph } from '../files/index.ts';
import { checkedCsr, checkedCsrOfEdges, type Csr, type CsrArrays } from './csr.ts';
import { LARGEST_SHARD } from './kernels.ts';
import {
  neighbourSum,
  slicedNeighbourSum,
  type DeviceCsr,
  type SumJob,
  type Summer,
} from './neighbour-sum.ts';
import { RUN } from './order.ts';
import { entriesByRow, entriesBySlice, SHARD_WORDS, shardCounts, shardTables } from './shards.ts';
import type { Form } from './terms.ts';

/** How a matrix is stored and divided. None of these changes a result. */
export interface ShardingOptions {
  /** Entries in a shard: a power of two from 8 to 1024. The default depends on the device. */
  readonly shardSize?: number;
  /**
   * The most shards whose partial sums are held at once, apart from those of hubs, which are rows
   * of over 16 shards. The default is 2^22.
   */
  readonly tileShards?: number;
  /**
   * `sell` is SELL-C-σ with C = 32 and σ = 1024: padded and slower to build, but a GPU's
   * neighbouring invocations read side by side. The default is `csr`.
   */
  readonly storage?: 'csr' | 'sell';
}

export interface SparseMatrixOptions extends ShardingOptions {
  /**
   * Whether an edge is also an entry in its target's row. The default is true only for a file that
   * stores one triangle of a symmetric matrix.
   */
  readonly mirror?: boolean;
  /**
   * Of the weights on the device. `single`, the default, rounds them to f32, and then refuses an
   * `x` of `f64` if that changed one. With `double` the matrix takes only `f64`.
   */
  readonly precision?: Precision;
}

const TILE_SHARDS = 0x400000;

/**
 * A sparse matrix in device memory. It takes 4 bytes for each entry, 4 or 8 for its weight, 8 for
 * each row and 12 for each shard. `x` holds scalars or vectors, and `out` must be another buffer.
 */
export class SparseMatrix {
  readonly rowCount: number;
  readonly columnCount: number;
  readonly entryCount: number;
  readonly shardSize: number;
  /** @internal */
  readonly stored: DeviceCsr & { readonly entryRows?: DeviceBuffer<'u32'> };
  readonly #engine: Engine;
  readonly #summer: Summer;
  readonly #rowStarts: Uint32Array;
  readonly #isRounded: boolean | undefined;

  /** @internal */
  constructor(engine: Engine, csr: Csr, options: ShardingOptions, withEntryRows = false) {
    checkSharding(options);
    const sliced = options.storage === 'sell';
    const summer = engine.choose(sliced ? slicedNeighbourSum : neighbourSum);
    const { shardSize = summer.shardSize, tileShards = TILE_SHARDS } = options;
    const { inBlocks } = summer;
    const tables = shardTables(csr.rowStarts, { shardSize, tileShards, sliced, inBlocks });
    const entries = sliced ? entriesBySlice(csr, tables.shards, shardSize) : entriesByRow(csr);
    const buffers = engine.scope(() => ({
      rowStarts: engine.buffer(csr.rowStarts),
      columns: engine.buffer(entries.columns),
      weights: entries.weights && engine.buffer(entries.weights),
      entryRows: withEntryRows ? engine.buffer(entries.rows()) : undefined,
      shards: engine.buffer(tables.shards, u32x3),
      shardRows: summer.scatters
        ? engine.buffer(tables.shards.filter((_, word) => word % SHARD_WORDS === 0))
        : undefined,
      firstShards: engine.buffer(tables.firstShards),
      hubs: engine.buffer(tables.hubs),
      blockStarts: engine.buffer(tables.blockStarts),
    }));
    this.stored = { ...tables, ...buffers, shardSize, sliced };
    this.rowCount = csr.rowStarts.length - 1;
    this.columnCount = csr.columnCount;
    this.entryCount = csr.columns.length;
    this.shardSize = shardSize;
    this.#engine = engine;
    this.#summer = summer;
    this.#isRounded = csr.isRounded;
    this.#rowStarts = csr.rowStarts.slice();
  }

  /** For each row, the sum of `w * x[column]`. It goes in `out`, or else in a new buffer. */
  multiply<T extends FloatType | DoubleType>(
    x: DeviceBuffer<T>,
    out?: DeviceBuffer<NoInfer<T>>,
  ): DeviceBuffer<T> {
    return this.#checkedSum('product', x, out);
  }

  /**
   * For each row, the sum of `w * (x[column] - x[row])`: the pull of springs, which is `-Lx`. It
   * subtracts before it sums, so it loses nothing far from the origin.
   */
  laplacian<T extends FloatType | DoubleType>(
    x: DeviceBuffer<T>,
    out?: DeviceBuffer<NoInfer<T>>,
  ): DeviceBuffer<T> {
    if (this.rowCount === this.columnCount) return this.#checkedSum('laplacian', x, out);
    throw new InputError(
      `the Laplacian needs a square matrix, not one of ${this.rowCount} by ${this.columnCount}`,
    );
  }

  /** How many shards each row has, for a heat map of the work. */
  shardsPerRow(): Uint32Array {
    return shardCounts(this.#rowStarts, this.shardSize);
  }

  dispose(): void {
    disposeBuffers(this.stored);
  }

  /** @internal */
  sum(job: SumJob): void {
    this.#engine.scope(() => this.#summer.sum(this.#engine, this.stored, job));
  }

  #checkedSum<T extends FloatType | DoubleType>(
    form: Form,
    x: DeviceBuffer<T>,
    out?: DeviceBuffer<T>,
  ): DeviceBuffer<T> {
    if (!(x instanceof DeviceBuffer && /^f(32|64)/.test(x.type)))
      throw new InputError('x must be a device buffer of f32 or f64, or of vectors of them');
    if (isWide(x.type) && this.#isRounded)
      throw new InputError(
        `x holds ${x.type}, but the weights were rounded to f32: give sparseMatrix { precision: 'double' }`,
      );
    if (!isWide(x.type) && this.stored.weights && isWide(this.stored.weights.type))
      throw new InputError(`x holds ${x.type}, but a matrix in double precision takes f64`);
    checkPlain('x', x);
    checkPlain('out', out);
    if (x.length !== this.columnCount)
      throw new InputError(
        `x has ${x.length} elements, but the matrix has ${this.columnCount} columns`,
      );
    if (out !== undefined) {
      if (!(out instanceof DeviceBuffer && out.type === x.type && out.length === this.rowCount))
        throw new InputError(
          `out must be a device buffer of ${this.rowCount} elements of ${x.type}`,
        );
      if (out.sharesMemoryWith(x)) throw new InputError('x and out must be different buffers');
    }
    return this.#engine.scope(() => {
      const sums = out ?? this.#engine.scratch(x.type, this.rowCount);
      // The kernels are typed as if for singles.
      this.sum({ form, x: x as DeviceBuffer<FloatType>, sums: sums as DeviceBuffer<FloatType> });
      return sums;
    });
  }
}

/**
 * Copies a matrix to the device. Of a graph, edge `e` is an entry in row `sources[e]`. Repeated
 * entries add up. A weight that is not finite on the device is an `InputError`.
 */
export function sparseMatrix(
  engine: Engine,
  matrix: CsrArrays | EdgeList,
  options: SparseMatrixOptions = {},
): SparseMatrix {
  if (
    typeof matrix !== 'object' ||
    matrix === null ||
    !('rowStarts' in matrix || 'sources' in matrix)
  )
    throw new InputError('expected { rowStarts, columns } or { nodeCount, sources, targets }');
  const { precision = 'single' } = options;
  if (precision !== 'single' && precision !== 'double')
    throw new InputError(`precision must be "single" or "double", not "${precision}"`);
  if ('rowStarts' in matrix) {
    if (options.mirror) throw new InputError('mirror applies to an edge list, not to CSR arrays');
    return new SparseMatrix(engine, checkedCsr(matrix, precision), options);
  }
  const { mirror = (matrix as NamedGraph).symmetry === 'one-triangle' } = options;
  return new SparseMatrix(engine, checkedCsrOfEdges(matrix, mirror, precision), options);
}

export function checkSharding({
  shardSize = RUN,
  tileShards = 1,
  storage = 'csr',
}: ShardingOptions): void {
  if (
    !Number.isInteger(shardSize) ||
    shardSize < RUN ||
    shardSize > LARGEST_SHARD ||
    shardSize & (shardSize - 1)
  )
    throw new InputError(
      `shardSize must be a power of two from ${RUN} to ${LARGEST_SHARD}, not ${shardSize}`,
    );
  if (!Number.isInteger(tileShards) || tileShards < 1)
    throw new InputError(`tileShards must be a positive integer, not ${tileShards}`);
  if (storage !== 'csr' && storage !== 'sell')
    throw new InputError(`storage must be "csr" or "sell", not "${storage}"`);
}
