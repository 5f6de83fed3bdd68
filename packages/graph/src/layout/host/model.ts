import type { EdgeList } from '../../edge-list.ts';
import type { Settings } from '../settings.ts';
import { strengthOf, type Weighing } from './weights.ts';

/** Edges with no self-loops, whose weights are the strengths of springs. */
export interface Springs extends EdgeList {
  readonly weights?: Float32Array;
}

/** The graph that a layout holds. */
export interface Network extends Springs {
  readonly sizes: Float32Array;
  readonly pinned: Uint8Array;
}

/** What the forces see. */
export interface Model extends Network {
  readonly masses: Float32Array;
}

/** With `isDoubled`, each edge is listed from both ends and only one listing is kept. */
export function springsOf(edges: EdgeList, weighing: Weighing, isDoubled = false): Springs {
  const { nodeCount, sources, targets, weights } = edges;
  const isKept = (edge: number): boolean =>
    isDoubled ? sources[edge] < targets[edge] : sources[edge] !== targets[edge];
  let count = 0;
  for (let edge = 0; edge < sources.length; edge++) if (isKept(edge)) count++;
  const kept = {
    nodeCount,
    sources: new Uint32Array(count),
    targets: new Uint32Array(count),
    weights: weights && weighing.influence !== 0 ? new Float32Array(count) : undefined,
  };
  for (let edge = 0, next = 0; edge < sources.length; edge++) {
    if (!isKept(edge)) continue;
    if (kept.weights) kept.weights[next] = strengthOf(weights![edge], weighing);
    kept.sources[next] = sources[edge];
    kept.targets[next++] = targets[edge];
  }
  return kept;
}

export function degreesOf({ nodeCount, sources, targets }: EdgeList): Uint32Array {
  const degrees = new Uint32Array(nodeCount);
  for (let edge = 0; edge < sources.length; edge++) {
    degrees[sources[edge]]++;
    degrees[targets[edge]]++;
  }
  return degrees;
}

/** A node's mass is one more than its degree. */
export function modelOf(network: Network, { outboundAttractionDistribution }: Settings): Model {
  const { nodeCount, sources } = network;
  const masses = new Float32Array(degreesOf(network)).map((degree) => degree + 1);
  if (!outboundAttractionDistribution) return { ...network, masses };
  const meanMass = totalMass(network) / nodeCount;
  const weights = new Float32Array(sources.length).map(
    (_, edge) => ((network.weights?.[edge] ?? 1) * meanMass) / masses[sources[edge]],
  );
  return { ...network, masses, weights };
}

export function totalMass({ nodeCount, sources }: Springs): number {
  return nodeCount + 2 * sources.length;
}

/** The summed strength of each node's springs. */
export function stiffnessOf({ nodeCount, sources, targets, weights }: Springs): Float64Array {
  const stiffness = new Float64Array(nodeCount);
  for (let edge = 0; edge < sources.length; edge++) {
    const weight = weights ? weights[edge] : 1;
    stiffness[sources[edge]] += weight;
    stiffness[targets[edge]] += weight;
  }
  return stiffness;
}

/** A node's inertia is the stiffness of all that holds it, so one time step is stable for every node. */
export function mobilityOf(model: Model, { strongGravityMode, gravity }: Settings): Float32Array {
  const stiffness = stiffnessOf(model);
  const perMass = strongGravityMode ? gravity : 0;
  return model.masses.map((mass, node) => 1 / (1 + stiffness[node] + perMass * mass));
}
