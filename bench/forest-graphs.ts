import type { EdgeList } from '@isobit/graph';
import { seededRandom } from '@isobit/engine';

export const SHAPES = ['uniform', 'road-like', 'power-law'] as const;

/** Four edges a node, with f64 weights. By default no pair repeats, since a sparse matrix would add them up. */
export function generateGraph(
  shape: (typeof SHAPES)[number],
  nodeCount: number,
  { mayRepeat = false } = {},
): EdgeList & { weights: Float64Array } {
  const random = seededRandom(1);
  const side = Math.round(Math.sqrt(nodeCount));
  const edgeCount = 4 * nodeCount;
  const [sources, targets] = [new Uint32Array(edgeCount), new Uint32Array(edgeCount)];
  const any = (): number => Math.floor(random() * nodeCount);
  // The cube crowds edges on to a few nodes, and the multiplier spreads those over the numbering.
  const popular = (): number => (Math.floor(random() ** 3 * nodeCount) * 7919) % nodeCount;
  const seen = new Set<number>();
  for (let edge = 0; edge < edgeCount;) {
    const a = shape === 'road-like' ? edge >> 2 : any();
    const nearby = (a + [1, side - 1, side, side + 1][edge & 3]) % nodeCount;
    const b = shape === 'road-like' ? nearby : shape === 'uniform' ? any() : popular();
    if (a === b || (!mayRepeat && seen.size === seen.add(a * nodeCount + b).size)) continue;
    [sources[edge], targets[edge]] = [a, b];
    edge++;
  }
  return {
    nodeCount,
    sources,
    targets,
    weights: new Float64Array(edgeCount).map(() => 1 + 99 * random()),
  };
}
