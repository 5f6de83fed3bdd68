import { csrOfEdges } from '../../sparse/csr.ts';
import { degreesOf, type Springs } from './model.ts';

/** How much of its strength a leaf's spring gives up, so that it sits outside its neighbour's circle. */
const LEAF_SLACK = 0.8;

/** Unlike a degree, this counts a repeated or reverse edge once. */
function neighbourCounts({ nodeCount, sources, targets }: Springs): Uint32Array {
  const { rowStarts, columns } = csrOfEdges({ nodeCount, sources, targets }, true);
  const lastSeenBy = new Int32Array(nodeCount).fill(-1);
  return new Uint32Array(nodeCount).map((count, node) => {
    for (let entry = rowStarts[node]; entry < rowStarts[node + 1]; entry++) {
      if (lastSeenBy[columns[entry]] !== node) count++;
      lastSeenBy[columns[entry]] = node;
    }
    return count;
  });
}

/**
 * Strengths that keep neighbours together: a spring that is short among those of its ends grows up
 * to twice as strong, and a long one weaker. LinLog does so too, but with a pass in every step.
 */
export function tightened(springs: Springs, bodies: Float32Array): Float32Array {
  const { nodeCount, sources, targets, weights } = springs;
  const [degrees, neighbours] = [degreesOf(springs), neighbourCounts(springs)];
  const usualLengths = new Float64Array(nodeCount);
  const lengths = new Float32Array(sources.length).map((_, edge) => {
    let square = 0;
    for (let axis = 0; axis < 3; axis++) {
      const span = bodies[4 * sources[edge] + axis] - bodies[4 * targets[edge] + axis];
      square += span * span;
    }
    const length = Math.sqrt(square);
    usualLengths[sources[edge]] += length / degrees[sources[edge]];
    usualLengths[targets[edge]] += length / degrees[targets[edge]];
    return length;
  });
  return lengths.map((length, edge) => {
    const [a, b] = [sources[edge], targets[edge]];
    const usual = Math.max(usualLengths[a], usualLengths[b]);
    const closeness = usual > 0 ? (2 * usual) / (usual + length) : 1;
    const firmness = 1 - LEAF_SLACK / Math.min(neighbours[a], neighbours[b]);
    return (weights ? weights[edge] : 1) * closeness * firmness;
  });
}
