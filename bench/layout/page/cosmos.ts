import type { EdgeList } from '@isobit/graph';

// oxlint-disable-next-line typescript/no-explicit-any -- its types are not installed with the product
declare const Cosmos: any;

export interface CosmosLayout {
  /** Takes a step, and gives its milliseconds. */
  step(): number;
  positions(): Float32Array;
}

/** cosmos.gl with its default forces. The benchmark loads it into the page first. */
export async function cosmosLayout(graph: EdgeList, start: Float32Array): Promise<CosmosLayout> {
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
  // Else it would also draw between steps.
  window.requestAnimationFrame = () => 0;
  const step = (): number => {
    finish();
    const started = performance.now();
    view.step();
    finish();
    return performance.now() - started;
  };
  return { step, positions: () => Float32Array.from(view.getPointPositions()) };
}
