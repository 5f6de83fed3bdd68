import { InputError } from '@isobit/ir';
import type { Precision } from '@isobit/primitives';
import type { EdgeList } from '../edge-list.ts';
import { checkEdges } from '../forest/check-edges.ts';

/**
 * A matrix in compressed sparse rows: row `r` has the entries from `rowStarts[r]` to `rowStarts[r +
 * 1]`. These are scipy's `indptr`, `indices` and `data`.
 */
export interface CsrArrays {
  readonly rowStarts: Uint32Array | Int32Array;
  readonly columns: Uint32Array | Int32Array;
  /** Absent when every entry is 1. */
  readonly weights?: Float32Array | Float64Array;
  /** The default is the number of rows. */
  readonly columnCount?: number;
}

/** Checked, and in the types that the device holds. */
export interface Csr {
  readonly rowStarts: Uint32Array;
  readonly columns: Uint32Array;
  /** Typed as singles, like the kernels, though they may be doubles. */
  readonly weights?: Float32Array;
  /** Whether the weights lost digits on their way to f32. */
  readonly isRounded?: boolean;
  readonly columnCount: number;
}

const MOST_ITEMS = 0x10000000;

const HOLDERS = {
  single: Float32Array,
  double: Float64Array as unknown as Float32ArrayConstructor,
};

export function checkedCsr(given: CsrArrays, precision: Precision = 'single'): Csr {
  const [rowStarts, columns] = (['rowStarts', 'columns'] as const).map((name) => {
    const array: unknown = given[name];
    if (!(array instanceof Uint32Array || array instanceof Int32Array))
      throw new InputError(`${name} must be a Uint32Array or an Int32Array`);
    return new Uint32Array(array.buffer, array.byteOffset, array.length);
  });
  const rowCount = rowStarts.length - 1;
  const { columnCount = rowCount, weights } = given;
  if (rowStarts[0] !== 0 || rowStarts[rowCount] !== columns.length) {
    throw new InputError(
      `rowStarts must run from 0 to the number of entries, ${columns.length}, not from ${rowStarts[0]} to ${rowStarts[rowCount]}`,
    );
  }
  if (!Number.isInteger(columnCount) || columnCount < 0)
    throw new InputError(`columnCount must be a whole number, not ${columnCount}`);
  checkSize(Math.max(rowCount, columnCount), columns.length);
  for (let row = 0; row < rowCount; row++) {
    if (rowStarts[row + 1] < rowStarts[row])
      throw new InputError(`row ${row} ends before it starts: rowStarts must never decrease`);
  }
  for (let entry = 0; entry < columns.length; entry++) {
    if (columns[entry] < columnCount) continue;
    throw new InputError(
      `entry ${entry} is in column ${given.columns[entry]}, but columns are numbered from 0 to below ${columnCount}`,
    );
  }
  if (weights === undefined) return { rowStarts, columns, columnCount };
  if (!(weights instanceof Float32Array || weights instanceof Float64Array))
    throw new InputError('weights must be a Float32Array or a Float64Array');
  if (weights.length !== columns.length)
    throw new InputError(`there are ${columns.length} columns but ${weights.length} weights`);
  return { rowStarts, columns, columnCount, ...finiteWeights(weights, 'entry', precision) };
}

export function checkedCsrOfEdges(
  edges: EdgeList,
  mirror: boolean,
  precision: Precision = 'single',
): Csr {
  checkEdges(edges);
  const { weights, isRounded } = edges.weights
    ? finiteWeights(edges.weights, 'edge', precision)
    : {};
  return { ...csrOfEdges({ ...edges, weights }, mirror, precision), isRounded };
}

/** Each row lists its edges in their order. With `mirror` an edge is in the rows of both its ends. */
export function csrOfEdges(edges: EdgeList, mirror: boolean, precision: Precision = 'single'): Csr {
  const { nodeCount, sources, targets } = edges;
  const rowStarts = new Uint32Array(nodeCount + 1);
  for (let edge = 0; edge < sources.length; edge++) {
    rowStarts[sources[edge] + 1]++;
    if (mirror && sources[edge] !== targets[edge]) rowStarts[targets[edge] + 1]++;
  }
  for (let row = 0; row < nodeCount; row++) rowStarts[row + 1] += rowStarts[row];
  checkSize(nodeCount, rowStarts[nodeCount]);

  const next = rowStarts.slice();
  const columns = new Uint32Array(rowStarts[nodeCount]);
  const weights = edges.weights && new HOLDERS[precision](columns.length);
  const place = (row: number, column: number, edge: number): void => {
    const entry = next[row]++;
    columns[entry] = column;
    if (weights) weights[entry] = edges.weights![edge];
  };
  for (let edge = 0; edge < sources.length; edge++) {
    place(sources[edge], targets[edge], edge);
    if (mirror && sources[edge] !== targets[edge]) place(targets[edge], sources[edge], edge);
  }
  return { rowStarts, columns, weights, columnCount: nodeCount };
}

function checkSize(side: number, entries: number): void {
  if (Math.max(side, entries) <= MOST_ITEMS) return;
  throw new InputError(
    `the matrix has a side of ${side} and ${entries} entries, and the limit for each is ${MOST_ITEMS}`,
  );
}

function finiteWeights(
  given: Float32Array | Float64Array,
  item: string,
  precision: Precision,
): Pick<Csr, 'weights' | 'isRounded'> {
  const weights = new HOLDERS[precision](given);
  let isRounded = false;
  for (let k = 0; k < weights.length; k++) {
    if (!Number.isFinite(weights[k]))
      throw new InputError(
        `the weight of ${item} ${k} is ${given[k]}: expected a finite f${8 * weights.BYTES_PER_ELEMENT}`,
      );
    isRounded ||= weights[k] !== given[k];
  }
  return { weights, isRounded };
}
