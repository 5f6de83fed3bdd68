import { csrOfEdges } from '../../sparse/csr.ts';
import type { Springs } from './model.ts';

/** The mean number of hops from the first node of the largest component to its others. */
export function depthOf({ nodeCount, sources, targets }: Springs): number {
  const { rowStarts, columns } = csrOfEdges({ nodeCount, sources, targets }, true);
  const hops = new Int32Array(nodeCount).fill(-1);
  const queue = new Uint32Array(nodeCount);
  let [largest, depth] = [1, 0];
  for (let root = 0; root < nodeCount; root++) {
    if (hops[root] >= 0) continue;
    hops[root] = 0;
    queue[0] = root;
    let [size, total] = [1, 0];
    for (let next = 0; next < size; next++) {
      const node = queue[next];
      total += hops[node];
      for (let entry = rowStarts[node]; entry < rowStarts[node + 1]; entry++) {
        if (hops[columns[entry]] >= 0) continue;
        hops[columns[entry]] = hops[node] + 1;
        queue[size++] = columns[entry];
      }
    }
    if (size > largest) [largest, depth] = [size, total / (size - 1)];
  }
  return depth;
}
