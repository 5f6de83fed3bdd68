/** Times a step of cosmos.gl and of isobit in this page. The benchmark loads cosmos.gl first. */
import { createEngine } from '@isobit/engine';
import { createLayout, type EdgeList } from '@isobit/graph';
import { race, type Contender, type Timing } from '../../harness.ts';
import { socialNetwork } from '../network.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- its types are not installed with the product
declare const Cosmos: any;

async function cosmos(graph: EdgeList, start: Float32Array): Promise<Contender> {
  const panel = document.body.appendChild(document.createElement('div'));
  Object.assign(panel.style, { width: '64px', height: '64px' });
  // Its step is timed without drawing, as ours is.
  const view = new Cosmos.Graph(panel, {
    renderLinks: false,
    transitionDuration: 0,
    rescalePositions: true,
  });
  await view.ready;
  view.setPointPositions(start);
  const ends = [graph.sources, graph.targets];
  view.setLinks(new Float32Array(2 * graph.sources.length).map((_, k) => ends[k & 1][k >> 1]));
  view.render();
  view.pause();
  const gl = panel.querySelector('canvas')!.getContext('webgl2')!;
  const finish = (): void => {
    const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  };
  const before = String(view.getPointPositions());
  view.step();
  if (String(view.getPointPositions()) === before) throw new Error('cosmos.gl took no step');
  window.requestAnimationFrame = () => 0;
  const run = (): number => {
    finish();
    const started = performance.now();
    view.step();
    finish();
    return performance.now() - started;
  };
  return { name: 'cosmos.gl', run };
}

export async function timeSteps(nodeCount: number): Promise<Timing[]> {
  const graph = socialNetwork(nodeCount);
  const contenders: Contender[] = [];
  let positions: Float32Array | undefined;
  for (const backend of ['cpu', 'webgpu', 'webgl2'] as const) {
    const engine = await createEngine({ backend, threads: 2 });
    const layout = await createLayout(engine, graph, { positions });
    positions ??= await layout.readPositions();
    const name = `isobit on ${backend}${engine.info.software && backend !== 'cpu' ? ' (software)' : ''}`;
    contenders.push({ name, run: () => layout.step() });
  }
  return race([await cosmos(graph, positions!), ...contenders]);
}

Object.assign(window, { timeSteps });
