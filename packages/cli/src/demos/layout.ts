import { seededRandom } from '@isobit/engine';
import { createLayout, type EdgeList } from '@isobit/graph';
import { timed } from '../job.ts';
import { drawLayout } from '../layout/draw.ts';
import type { Demo } from './demo.ts';

const [COLUMNS, ROWS] = [110, 70];
const [HOLES, HOLE_RADIUS] = [26, 7];
const STEPS = 100;

/** A sheet of triangles with holes in it. The layout gets its edges, and no coordinates. */
export function lace(): EdgeList {
  const random = seededRandom(4);
  const holes = Array.from({ length: HOLES }, () => ({
    x: COLUMNS * random(),
    y: ROWS * random(),
    radius: HOLE_RADIUS * (0.35 + 0.65 * random()),
  }));
  const nodes = new Map<number, number>();
  const pairs: number[][] = [];
  for (let row = 0; row < ROWS; row++) {
    for (let column = 0; column < COLUMNS; column++) {
      const across = column + (row % 2) / 2;
      const isInHole = holes.some(
        ({ x, y, radius }) => (across - x) * (across - x) + (row - y) * (row - y) < radius * radius,
      );
      if (isInHole) continue;
      // The spare column keeps a row's ends from meeting.
      const place = row * (COLUMNS + 1) + column;
      const above = place - (COLUMNS + 1) + (row % 2);
      for (const other of [place - 1, above - 1, above])
        if (nodes.has(other)) pairs.push([nodes.get(other)!, nodes.size]);
      nodes.set(place, nodes.size);
    }
  }
  const [sources, targets] = [0, 1].map((end) => Uint32Array.from(pairs, (pair) => pair[end]));
  return { nodeCount: nodes.size, sources, targets };
}

const demo: Demo = async (engine) => {
  const graph = lace();
  const [positions, computeMs] = await timed(async () => {
    const layout = await createLayout(engine, graph);
    await layout.step(STEPS);
    return layout.readPositions().finally(() => layout.dispose());
  });
  const summary = `a mesh of ${graph.nodeCount} nodes, unfolded from its ${graph.sources.length} edges alone`;
  const png = drawLayout(graph, positions, { size: 1280 }).png();
  return { summary, result: [positions], computeMs, png };
};

export default demo;
