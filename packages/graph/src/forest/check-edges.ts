import { InputError } from '@isobit/ir';
import type { EdgeList } from '../edge-list.ts';

/** Both ends of every edge must have an index below 2^31, and so must a table of nodes. */
const MOST_ITEMS = 0x10000000;

/** All the checks that need no look at the edges themselves. */
export function checkArrays({ nodeCount, sources, targets, weights }: EdgeList): void {
  if (!Number.isInteger(nodeCount) || nodeCount < 0) {
    throw new InputError(`nodeCount must be a whole number, not ${nodeCount}`);
  }
  if (!(sources instanceof Uint32Array && targets instanceof Uint32Array)) {
    throw new InputError('sources and targets must be Uint32Arrays');
  }
  if (
    weights !== undefined &&
    !(weights instanceof Float32Array || weights instanceof Float64Array)
  ) {
    throw new InputError('weights must be a Float32Array or a Float64Array');
  }
  for (const [name, { length }] of Object.entries({ targets, weights: weights ?? sources })) {
    if (length !== sources.length)
      throw new InputError(`there are ${sources.length} sources but ${length} ${name}`);
  }
  if (Math.max(nodeCount, sources.length) > MOST_ITEMS) {
    throw new InputError(
      `the graph has ${nodeCount} nodes and ${sources.length} edges, and the limit for each is ${MOST_ITEMS}`,
    );
  }
}

export function checkEdges(graph: EdgeList): void {
  checkArrays(graph);
  const { nodeCount, sources, targets, weights } = graph;
  const stray = firstStrayEdge(sources, targets, nodeCount);
  if (stray >= 0) {
    throw new InputError(
      `edge ${stray} joins nodes ${sources[stray]} and ${targets[stray]}, but nodes are numbered below ${nodeCount}`,
    );
  }
  const unordered = weights ? firstNaN(weights) : -1;
  if (unordered >= 0) throw new InputError(`the weight of edge ${unordered} is NaN`);
}

function firstStrayEdge(sources: Uint32Array, targets: Uint32Array, nodeCount: number): number {
  for (let edge = 0; edge < sources.length; edge++) {
    if (sources[edge] >= nodeCount || targets[edge] >= nodeCount) return edge;
  }
  return -1;
}

function firstNaN(weights: Float32Array | Float64Array): number {
  for (let edge = 0; edge < weights.length; edge++) if (Number.isNaN(weights[edge])) return edge;
  return -1;
}
