import { InputError } from '@isobit/ir';
import { FARTHEST, type Dimensions } from '../device/space.ts';
import { asCoordinate } from './placement.ts';

/** What can be said of nodes, in their order. */
export interface NodeAttributes {
  /** Two or three coordinates for each node. NaN leaves a node's start to the layout. */
  readonly positions?: ArrayLike<number>;
  /** Radii for `adjustSizes`, or one for all. The default is 1. */
  readonly sizes?: ArrayLike<number> | number;
  /** The nodes that never move. Each needs a position. */
  readonly pinned?: Iterable<number>;
}

const MOST_NODES = 0x1000000;

export function checkNodeCount(nodeCount: number): void {
  if (nodeCount <= MOST_NODES) return;
  throw new InputError(`the graph has ${nodeCount} nodes, and a layout's limit is ${MOST_NODES}`);
}

export function checkNode(node: unknown, nodeCount: number): void {
  if (Number.isInteger(node) && (node as number) >= 0 && (node as number) < nodeCount) return;
  throw new InputError(`there is no node ${String(node)}: there are ${nodeCount}, counted from 0`);
}

export function checkedSizes(
  sizes: ArrayLike<number> | number = 1,
  nodeCount: number,
): Float32Array {
  if (typeof sizes !== 'number' && sizes?.length !== nodeCount)
    throw new InputError(`expected ${nodeCount} sizes but got ${sizes?.length}`);
  return new Float32Array(nodeCount).map((_, node) => {
    const size = typeof sizes === 'number' ? sizes : sizes[node];
    if (typeof size === 'number' && size >= 0 && size <= FARTHEST) return asCoordinate(size);
    throw new InputError(`the size of node ${node} must be from 0 to ${FARTHEST}, not ${size}`);
  });
}

export function pinnedFlags(pinned: Iterable<number> = [], bodies: Float32Array): Uint8Array {
  const flags = new Uint8Array(bodies.length / 4);
  for (const node of pinned) {
    checkNode(node, flags.length);
    if (Number.isNaN(bodies[4 * node]))
      throw new InputError(`node ${node} is pinned but has no position`);
    flags[node] = 1;
  }
  return flags;
}

type Dictionary = Readonly<Record<string, unknown>>;

/** Reads `x`, `y`, `z`, `size` and `fixed` as graphology names them, and d3's `fx`, `fy` and `fz`. */
export function attributesOfNodes(
  nodes: readonly unknown[],
  dimensions: Dimensions,
): Required<NodeAttributes> {
  const positions = new Float64Array(dimensions * nodes.length).fill(NaN);
  const sizes = new Float64Array(nodes.length).fill(1);
  const pinned: number[] = [];
  nodes.forEach((item, node) => {
    const own = (Object(item).attributes ?? Object(item)) as Dictionary;
    const coordinates = [...'xyz'.slice(0, dimensions)].map((axis) => own[`f${axis}`] ?? own[axis]);
    const isPlaced = coordinates.every((value) => Number.isFinite(value));
    if (isPlaced) positions.set(coordinates as number[], dimensions * node);
    if (typeof own.size === 'number') sizes[node] = own.size;
    if (own.fixed === true || (isPlaced && Number.isFinite(own.fx) && Number.isFinite(own.fy)))
      pinned.push(node);
  });
  return { positions, sizes, pinned };
}
