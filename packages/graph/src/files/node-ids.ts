import { InputError } from '@isobit/ir';
import type { NamedGraph } from './types.ts';

export type Nodes = Pick<NamedGraph, 'nodeCount' | 'nodeId'>;

export function nodesWithIds(nodeCount: number, idOf: (node: number) => string): Nodes {
  function nodeId(node: number): string {
    if (Number.isInteger(node) && node >= 0 && node < nodeCount) return idOf(node);
    throw new InputError(`there is no node ${node}: the graph has ${nodeCount}, counted from 0`);
  }
  return { nodeCount, nodeId };
}

export function nodesNumberedFromOne(nodeCount: number): Nodes {
  return nodesWithIds(nodeCount, (node) => String(node + 1));
}
