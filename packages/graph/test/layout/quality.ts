import type { EdgeList } from '@isobit/graph';

export interface Quality {
  /** Of a node's k nearest in the picture, the share that are among its k neighbours. */
  readonly preservation: number;
  /** The mean squared relative error of drawn against hop distance, at the best zoom. */
  readonly stress: number;
}

/** Larger graphs are measured from this many evenly spaced nodes. */
const MOST_PROBES = 1500;

export function qualityOf(graph: EdgeList, positions: Float32Array): Quality {
  const { nodeCount, sources, targets } = graph;
  const dimensions = positions.length / nodeCount;
  const sets = Array.from({ length: nodeCount }, () => new Set<number>());
  sources.forEach((source, edge) => {
    if (source !== targets[edge]) sets[source].add(targets[edge]);
    if (source !== targets[edge]) sets[targets[edge]].add(source);
  });
  const neighbours = sets.map((set) => Uint32Array.from(set));
  const probes = Math.min(nodeCount, MOST_PROBES);
  const drawn = new Float64Array(nodeCount);
  let [preserved, pairs, ratios, squares] = [0, 0, 0, 0];
  for (let probe = 0; probe < probes; probe++) {
    const node = Math.floor((probe * nodeCount) / probes);
    for (let other = 0; other < nodeCount; other++) {
      let square = 0;
      for (let axis = 0; axis < dimensions; axis++)
        square += (positions[dimensions * node + axis] - positions[dimensions * other + axis]) ** 2;
      drawn[other] = other === node ? Infinity : Math.sqrt(square);
    }
    preserved += shareAmongNearest(neighbours[node], drawn);
    if (nodeCount > MOST_PROBES && probe % 5 !== 0) continue;
    const hops = hopsFrom(node, neighbours);
    for (let other = 0; other < nodeCount; other++) {
      if (hops[other] <= 0) continue;
      const ratio = drawn[other] / hops[other];
      pairs++;
      ratios += ratio;
      squares += ratio * ratio;
    }
  }
  return { preservation: preserved / probes, stress: 1 - (ratios * ratios) / (squares * pairs) };
}

function shareAmongNearest(neighbours: Uint32Array, drawn: Float64Array): number {
  if (neighbours.length === 0) return 1;
  const nearest = new Float64Array(neighbours.length).fill(Infinity);
  const last = nearest.length - 1;
  for (let other = 0; other < drawn.length; other++) {
    if (!(drawn[other] < nearest[last])) continue;
    let place = last;
    for (; place > 0 && nearest[place - 1] > drawn[other]; place--)
      nearest[place] = nearest[place - 1];
    nearest[place] = drawn[other];
  }
  return neighbours.filter((other) => drawn[other] <= nearest[last]).length / nearest.length;
}

function hopsFrom(start: number, neighbours: readonly Uint32Array[]): Int32Array {
  const hops = new Int32Array(neighbours.length).fill(-1);
  const queue = [start];
  hops[start] = 0;
  for (const node of queue) {
    for (const next of neighbours[node]) {
      if (hops[next] >= 0) continue;
      hops[next] = hops[node] + 1;
      queue.push(next);
    }
  }
  return hops;
}
