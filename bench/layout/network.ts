import { seededRandom } from '@isobit/engine';
import type { EdgeList } from '@isobit/graph';

const EDGES_PER_NODE = 10;
/** Most edges stay within a community, and the rest within ever larger groups of them. */
const GROUP_SIZES = [100, 100, 100, 100, 100, 100, 100, 2000, 2000, Infinity];
/** A prime, which scatters each community over the numbering. */
const SCATTER = 7919;

/** Nested communities with hubs, and ten edges a node. */
export function socialNetwork(nodeCount: number): EdgeList {
  const random = seededRandom(1);
  const [sources, targets] = [0, 1].map(() => new Uint32Array(EDGES_PER_NODE * nodeCount));
  for (let edge = 0; edge < sources.length; edge++) {
    const node = Math.floor(edge / EDGES_PER_NODE);
    const size = Math.min(GROUP_SIZES[edge % EDGES_PER_NODE], nodeCount);
    const other = node - (node % size) + Math.floor(size * random() ** 2);
    sources[edge] = (node * SCATTER) % nodeCount;
    targets[edge] = ((other === node ? other + 1 : other) * SCATTER) % nodeCount;
  }
  return { nodeCount, sources, targets };
}
