import { createLayout } from '@isobit/graph';
import { drawLayout } from '@isobit/io/graph/draw';
import { lace } from '@isobit/samples';
import { timed } from '../job.ts';
import { note } from '../terminal.ts';
import type { Demo } from './demo.ts';

const STEPS = 100;

const demo: Demo = async (engine) => {
  const graph = lace();
  const [positions, computeMs] = await timed(async () => {
    const layout = await createLayout(engine, graph);
    await layout.step(STEPS);
    return layout.readPositions().finally(() => layout.dispose());
  });
  const summary = `a mesh of ${graph.nodeCount} nodes, unfolded from its ${graph.sources.length} edges alone`;
  const png = drawLayout(graph, positions, { format: 'png', size: 1280, note }) as Uint8Array;
  return { summary, result: [positions], computeMs, png };
};

export default demo;
