import { InputError } from '@isobit/ir';
import { mapped } from '../../canonical.ts';
import type { EdgeList } from '../../edge-list.ts';
import { checkEdges } from '../../forest/check-edges.ts';
import { checkCount, type Settings } from '../settings.ts';
import { springsOf, type Network } from './model.ts';
import {
  checkedSizes,
  checkNode,
  checkNodeCount,
  pinnedFlags,
  type NodeAttributes,
} from './nodes.ts';
import { bodiesAt } from './placement.ts';
import { picked } from './state.ts';
import type { Weighing } from './weights.ts';

/**
 * Every node is given by its number before the change, and added nodes are numbered on from the
 * last. Afterwards the nodes that remain are numbered from 0 again, in the same order.
 */
export interface LayoutChange {
  /** How many, or how many and their attributes. Its `pinned` counts from the first that is added. */
  readonly addNodes?: number | (NodeAttributes & { readonly count: number });
  readonly addEdges?: Omit<EdgeList, 'nodeCount'>;
  /** Their edges go too. */
  readonly removeNodes?: Iterable<number>;
  /** Removes every earlier edge between each pair, in either direction. */
  readonly removeEdges?: Pick<EdgeList, 'sources' | 'targets'>;
}

const CHANGES = ['addNodes', 'addEdges', 'removeNodes', 'removeEdges'];

function joined<A extends Float32Array | Uint32Array | Uint8Array>(first: A, second: A): A {
  const both = new (first.constructor as new (length: number) => A)(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** Whether two nodes are one of the pairs. */
function pairTest({ nodeCount, sources, targets }: EdgeList): (a: number, b: number) => boolean {
  const isNamed = new Uint8Array(nodeCount);
  const keyOf = (a: number, b: number): string => `${Math.min(a, b)},${Math.max(a, b)}`;
  const keys = new Set(Array.from(sources, (source, pair) => keyOf(source, targets[pair])));
  for (const ends of [sources, targets]) for (const node of ends) isNamed[node] = 1;
  return (a, b) => isNamed[a] === 1 && isNamed[b] === 1 && keys.has(keyOf(a, b));
}

/** The changed graph, and bodies in which new nodes may have no position. The old ones are untouched. */
export function applyChange(
  network: Network,
  bodies: Float32Array,
  change: LayoutChange,
  { dimensions }: Settings,
  weighing: Weighing,
): { network: Network; bodies: Float32Array } {
  const unknown = Object.keys(change).find((name) => !CHANGES.includes(name));
  if (unknown) throw new InputError(`"${unknown}" is not one of ${CHANGES.join(', ')}`);
  const none = { sources: new Uint32Array(0), targets: new Uint32Array(0) };
  const { addNodes = 0, addEdges = none, removeNodes = [], removeEdges = none } = change;
  const added = typeof addNodes === 'number' ? { count: addNodes } : addNodes;
  checkCount('the number of nodes to add', added?.count);
  const nodeCount = network.nodeCount + added.count;
  checkNodeCount(nodeCount);
  for (const edges of [addEdges, removeEdges]) checkEdges({ ...edges, nodeCount });
  const newBodies = bodiesAt(added.positions, added.count, dimensions);
  const pinned = joined(network.pinned, pinnedFlags(added.pinned, newBodies));
  const sizes = joined(network.sizes, checkedSizes(added.sizes, added.count));

  const isRemoved = new Uint8Array(nodeCount);
  for (const node of removeNodes) {
    checkNode(node, nodeCount);
    isRemoved[node] = 1;
  }
  const nodes = new Uint32Array(nodeCount)
    .map((_, node) => node)
    .filter((node) => !isRemoved[node]);
  const numbers = new Uint32Array(nodeCount);
  nodes.forEach((node, number) => (numbers[node] = number));

  const parts = [network, springsOf({ ...addEdges, nodeCount }, weighing)];
  const [sources, targets] = (['sources', 'targets'] as const).map((end) =>
    joined(parts[0][end], parts[1][end]),
  );
  const [oldWeights, newWeights] = parts.map(
    (part) => part.weights ?? new Float32Array(part.sources.length).fill(1),
  );
  const isCut = pairTest({ ...removeEdges, nodeCount });
  const edges = sources
    .map((_, edge) => edge)
    .filter((edge) => {
      if (isRemoved[sources[edge]] || isRemoved[targets[edge]]) return false;
      return edge >= network.sources.length || !isCut(sources[edge], targets[edge]);
    });
  return {
    network: {
      nodeCount: nodes.length,
      sources: mapped(mapped(edges, sources), numbers),
      targets: mapped(mapped(edges, targets), numbers),
      weights: parts.some((part) => part.weights)
        ? picked(joined(oldWeights, newWeights), edges)
        : undefined,
      sizes: picked(sizes, nodes),
      pinned: pinned.filter((_, node) => !isRemoved[node]),
    },
    bodies: picked(joined(bodies, newBodies), nodes, 4),
  };
}
