/** The tree of streamed SOG: the grid's cells, each cut further where it holds many splats. */
import { packedLayout, type ShDegree } from '../files/splat-file.ts';
import type { SplatGrid } from '../grid/build-grid.ts';
import { exponential } from '../maths/elementary.ts';
import { storeMatrix } from '../maths/rotation.ts';
import { partitionOf, type Cut, type Node, type Partition } from '../space/partition.ts';
import { POINT } from '../space/sample.ts';

export interface Box {
  readonly min: number[];
  readonly max: number[];
}

export interface Leaf {
  readonly bound: Box;
  /** For each level that it has splats at, where they are. */
  readonly lods: Record<number, { file: number; offset: number; count: number }>;
}

type Tree = Leaf | { readonly bound: Box; readonly children: readonly Tree[] };

const MOST_IN_LEAF = 1 << 15;

export function regionsOf({ surveys: [{ sample }], cellSize, ranges }: SplatGrid): Partition {
  const [{ points }, { min }] = [sample, ranges.position];
  function betweenCells(members: Uint32Array): Cut | undefined {
    const [columns, rows] = [0, 1].map((axis) =>
      members
        .map((k) => Math.floor((points[POINT * k + axis] - min[axis]) / cellSize[axis]))
        .sort(),
    );
    const axis = rows.at(-1)! - rows[0] > columns.at(-1)! - columns[0] ? 1 : 0;
    const indices = axis === 0 ? columns : rows;
    if (!(indices[0] < indices.at(-1)!)) return undefined;
    const index = Math.max(indices[0] + 1, indices[indices.length >> 1]);
    return { axis, at: min[axis] + index * cellSize[axis] };
  }
  return partitionOf(sample, MOST_IN_LEAF, betweenCells);
}

export const emptyLeaf = (): Leaf => ({
  bound: { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] },
  lods: {},
});

/** Widens a box to hold packed rows, each as far as its size along its own axes. */
export function enclose({ min, max }: Box, rows: Float32Array, degree: ShDegree): void {
  const { stride, scale, rotation } = packedLayout(degree);
  const [turn, sizes] = [new Float64Array(9), new Float64Array(3)];
  for (let row = 0; row < rows.length; row += stride) {
    storeMatrix(turn, rows, row + rotation);
    for (let k = 0; k < 3; k++) sizes[k] = exponential(rows[row + scale + k]);
    for (let axis = 0; axis < 3; axis++) {
      let reach = 0;
      for (let k = 0; k < 3; k++) reach += Math.abs(turn[3 * axis + k]) * sizes[k];
      min[axis] = Math.min(min[axis], rows[row + axis] - reach);
      max[axis] = Math.max(max[axis], rows[row + axis] + reach);
    }
  }
}

export function treeOf(node: Node, leaves: readonly Leaf[]): Tree {
  if (typeof node === 'number') return leaves[node];
  const children = [treeOf(node.below, leaves), treeOf(node.above, leaves)];
  const [a, b] = children.map(({ bound }) => bound);
  const min = a.min.map((end, axis) => Math.min(end, b.min[axis]));
  const max = a.max.map((end, axis) => Math.max(end, b.max[axis]));
  const filled = children.filter(({ bound }) => bound.min[0] < Infinity);
  return filled.length === 1 ? filled[0] : { bound: { min, max }, children };
}
