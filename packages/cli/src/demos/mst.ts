import { seededRandom } from '@isobit/engine';
import { spanningForest, type EdgeList } from '@isobit/graph';
import { rampColour } from '@isobit/io/colours';
import { Picture } from '@isobit/io/picture';
import { timed } from '../job.ts';
import type { Demo } from './demo.ts';

const [COLUMNS, ROWS, SPACING] = [160, 100, 8];

/** Jittered points, each joined to its eight neighbours by their distance. */
function scatteredTowns(): EdgeList & { xs: Float64Array; ys: Float64Array } {
  const random = seededRandom(1);
  const nodeCount = COLUMNS * ROWS;
  const xs = Float64Array.from(
    { length: nodeCount },
    (_, node) => SPACING * ((node % COLUMNS) + random()),
  );
  const ys = Float64Array.from(
    { length: nodeCount },
    (_, node) => SPACING * (Math.floor(node / COLUMNS) + random()),
  );
  const pairs = [...xs.keys()].flatMap((node) =>
    [
      [1, 0],
      [-1, 1],
      [0, 1],
      [1, 1],
    ].flatMap(([across, down]) => {
      const [column, other] = [(node % COLUMNS) + across, node + down * COLUMNS + across];
      return column >= 0 && column < COLUMNS && other < nodeCount ? [[node, other]] : [];
    }),
  );
  const distance = ([a, b]: number[]): number =>
    Math.sqrt((xs[a] - xs[b]) * (xs[a] - xs[b]) + (ys[a] - ys[b]) * (ys[a] - ys[b]));
  const [sources, targets] = [0, 1].map((end) => Uint32Array.from(pairs, (pair) => pair[end]));
  return { nodeCount, sources, targets, weights: Float64Array.from(pairs, distance), xs, ys };
}

/** Each node's number of hops along the tree from `root`. */
function depthsFrom(
  root: number,
  { nodeCount, sources, targets }: EdgeList,
  edges: Uint32Array,
): number[] {
  const neighbours = Array.from({ length: nodeCount }, (): number[] => []);
  for (const edge of edges) {
    neighbours[sources[edge]].push(targets[edge]);
    neighbours[targets[edge]].push(sources[edge]);
  }
  const depths = new Map([[root, 0]]);
  for (const [node, depth] of depths) {
    for (const next of neighbours[node]) if (!depths.has(next)) depths.set(next, depth + 1);
  }
  return neighbours.map((_, node) => depths.get(node)!);
}

const demo: Demo = async (engine) => {
  const towns = scatteredTowns();
  const [{ edges, labels }, computeMs] = await timed(() => spanningForest(engine, towns));

  const depths = depthsFrom((ROWS / 2) * COLUMNS + COLUMNS / 2, towns, edges);
  const deepest = Math.max(...depths);
  const picture = new Picture(COLUMNS * SPACING, ROWS * SPACING);
  for (const edge of edges) {
    const [a, b] = [towns.sources[edge], towns.targets[edge]];
    picture.line(
      towns.xs[a],
      towns.ys[a],
      towns.xs[b],
      towns.ys[b],
      rampColour(1 - depths[a] / deepest),
    );
  }
  const summary = `the shortest network of ${towns.nodeCount} towns, from ${towns.sources.length} roads`;
  return { summary, result: [edges, labels], computeMs, png: picture.png() };
};

export default demo;
