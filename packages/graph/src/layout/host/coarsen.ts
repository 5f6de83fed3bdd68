import { csrOfEdges } from '../../sparse/csr.ts';
import type { Model } from './model.ts';
import { mapped } from '../../canonical.ts';

/** Each node's cluster, numbered from 0. */
export interface Clusters {
  readonly of: Uint32Array;
  readonly count: number;
}

/**
 * Joins each node to the neighbour that pulls hardest for the mass of the two, so clusters hold a
 * few nodes each and stay alike in mass. Nodes with no springs are joined in pairs.
 */
export function cluster(
  { nodeCount, sources, targets, weights, masses }: Model,
  random: () => number,
): Clusters {
  const partners = new Int32Array(nodeCount).fill(-1);
  const scores = new Float64Array(nodeCount);
  const offer = (node: number, partner: number, score: number): void => {
    if (score <= scores[node]) return;
    scores[node] = score;
    partners[node] = partner;
  };
  for (let edge = 0; edge < sources.length; edge++) {
    const a = sources[edge];
    const b = targets[edge];
    const score = ((weights ? weights[edge] : 1) * (1 + random() / 2)) / (masses[a] * masses[b]);
    offer(a, b, score);
    offer(b, a, score);
  }

  const roots = new Uint32Array(nodeCount).map((_, node) => node);
  const rootOf = (node: number): number => {
    while (roots[node] !== node) node = roots[node] = roots[roots[node]];
    return node;
  };
  for (let node = 0, waiting = -1; node < nodeCount; node++) {
    const partner = partners[node] >= 0 ? partners[node] : waiting;
    if (partners[node] < 0) waiting = waiting < 0 ? node : -1;
    if (partner < 0) continue;
    const [a, b] = [rootOf(node), rootOf(partner)];
    roots[Math.max(a, b)] = Math.min(a, b);
  }
  const of = new Uint32Array(nodeCount);
  let count = 0;
  for (let node = 0; node < nodeCount; node++)
    of[node] = roots[node] === node ? count++ : of[rootOf(node)];
  return { of, count };
}

/** The graph of the clusters, with their nodes' masses and their springs' strengths added up. */
export function contract(model: Model, { of, count }: Clusters): Model {
  const masses = new Float64Array(count);
  for (let node = 0; node < of.length; node++) masses[of[node]] += model.masses[node];

  const [sources, targets] = [mapped(model.sources, of), mapped(model.targets, of)];
  for (let edge = 0; edge < sources.length; edge++) {
    const higher = Math.max(sources[edge], targets[edge]);
    sources[edge] = Math.min(sources[edge], targets[edge]);
    targets[edge] = higher;
  }
  const rows = csrOfEdges({ nodeCount: count, sources, targets, weights: model.weights }, false);
  // Merged edges are written over entries that have already been read.
  const weights = rows.weights ?? new Float32Array(sources.length);
  const latestEdgeTo = new Int32Array(count).fill(-1);
  let kept = 0;
  for (let row = 0; row < count; row++) {
    const rowsFirst = kept;
    for (let entry = rows.rowStarts[row]; entry < rows.rowStarts[row + 1]; entry++) {
      const column = rows.columns[entry];
      const weight = rows.weights ? rows.weights[entry] : 1;
      if (column === row) continue;
      if (latestEdgeTo[column] >= rowsFirst) {
        weights[latestEdgeTo[column]] += weight;
        continue;
      }
      latestEdgeTo[column] = kept;
      sources[kept] = row;
      targets[kept] = column;
      weights[kept++] = weight;
    }
  }
  return {
    nodeCount: count,
    sources: sources.subarray(0, kept),
    targets: targets.subarray(0, kept),
    weights: weights.subarray(0, kept),
    masses: new Float32Array(masses),
    sizes: new Float32Array(0),
    pinned: new Uint8Array(count),
  };
}
