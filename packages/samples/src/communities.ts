import { seededRandom } from '@isobit/engine';
import type { EdgeList } from '@isobit/graph';

const [GROUPS, FEWEST_MEMBERS, MOST_MEMBERS] = [24, 30, 170];

/** Groups with hubs, each tied to an earlier one. Edges within a group weigh least. */
export function communities(): EdgeList {
  const random = seededRandom(3);
  const pick = <T>(list: readonly T[]): T => list[Math.floor(random() * list.length)];
  const edges: [source: number, target: number, weight: number][] = [];
  /** A group lists a node once for each of its edges, so that picking favours hubs. */
  const groups: number[][] = [];
  let nodeCount = 0;
  while (groups.length < GROUPS) {
    const last = nodeCount + FEWEST_MEMBERS + (MOST_MEMBERS - FEWEST_MEMBERS) * random();
    const ends = [nodeCount++];
    for (; nodeCount < last; nodeCount++) {
      for (const other of new Set([pick(ends), pick(ends)])) {
        edges.push([nodeCount, other, 1 + random()]);
        ends.push(nodeCount, other);
      }
    }
    for (const ties of groups.length > 0 ? [9, 3] : []) {
      const other = pick(groups);
      for (let tie = 0; tie < ties; tie++) edges.push([pick(ends), pick(other), 2 + random()]);
    }
    groups.push(ends);
  }
  const [sources, targets] = [0, 1].map((end) => Uint32Array.from(edges, (edge) => edge[end]));
  return { nodeCount, sources, targets, weights: Float64Array.from(edges, (edge) => edge[2]) };
}
