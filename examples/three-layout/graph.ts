import type { EdgeList } from 'isobit/graph';

export const COMMUNITIES = 9;
export const MEMBERS = 40;

/** Half the width of the picture, in the layout's units. */
export const EXTENT = 700;

/** Communities that grow by preferential attachment, joined in a ring by a few edges. */
export function communityGraph(): EdgeList {
  let seed = 7;
  const below = (limit: number): number => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const nodeCount = COMMUNITIES * MEMBERS;
  const [sources, targets]: number[][] = [[], []];
  for (let first = 0; first < nodeCount; first += MEMBERS) {
    const ends = [first];
    for (let node = first + 1; node < first + MEMBERS; node++) {
      const chosen = new Set([0, 1].map(() => ends[below(ends.length)]));
      for (const other of chosen) {
        sources.push(node);
        targets.push(other);
        ends.push(node, other);
      }
    }
    for (let bridge = 0; bridge < 3; bridge++) {
      sources.push(first + below(MEMBERS));
      targets.push((first + MEMBERS + below(MEMBERS)) % nodeCount);
    }
  }
  return { nodeCount, sources: Uint32Array.from(sources), targets: Uint32Array.from(targets) };
}
