import { digest } from 'isobit';
import { createLayout } from 'isobit/graph';
import { communityGraph } from './graph.ts';

const query = new URLSearchParams(location.search);
const status = document.querySelector('output')!;

async function main(): Promise<void> {
  const api = query.get('api') ?? ((await navigator.gpu?.requestAdapter()) ? 'webgpu' : 'webgl2');
  const steps = Number(query.get('steps') ?? 300);
  const stepsPerFrame = Number(query.get('perFrame') ?? 1);
  const { openStage } = await (api === 'webgpu'
    ? import('./on-webgpu.ts')
    : import('./on-webgl2.ts'));
  const { engine, show } = await openStage(document.querySelector('canvas')!);

  const graph = communityGraph();
  // From a random start there is more to watch.
  const layout = await createLayout(engine, graph, { multilevel: false });
  const draw = show(graph, layout.positions);
  while (layout.iteration < steps) {
    await layout.step(Math.min(stepsPerFrame, steps - layout.iteration));
    await new Promise(requestAnimationFrame);
    draw();
    status.value = `${engine.info.backend}, step ${layout.iteration}`;
  }
  status.value += `, digest ${await digest(await layout.readPositions())}`;
}

main().catch((error: Error) => (status.value = `Failed: ${error.message}`));
