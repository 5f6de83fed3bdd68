import { UnavailableError } from 'isobit';
import { openMembrane, type Membrane } from './membrane.ts';
import { addPanel } from './panel.ts';

const query = new URLSearchParams(location.search);
// With much less, rounding keeps the membrane humming near 1e-38 for ever, though still in step.
const damping = Number(query.get('damping') ?? 0.2);
const stepsPerFrame = 2 * Math.ceil(Number(query.get('perFrame') ?? 2) / 2);
const status = document.querySelector('output')!;

async function openAll(): Promise<Membrane[]> {
  const membranes: Membrane[] = [];
  for (const backend of ['webgpu', 'webgl2', 'cpu'] as const) {
    try {
      membranes.push(await openMembrane(backend, damping));
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      addPanel(error.message);
    }
  }
  return membranes;
}

async function main(): Promise<void> {
  const membranes = await openAll();
  const panels = membranes.map(({ backend }) => addPanel(backend));
  const names = membranes.map(({ backend }) => backend).join(', ');
  for (let step = stepsPerFrame; ; step += stepsPerFrame) {
    const snapshots = await Promise.all(membranes.map((each) => each.advance(stepsPerFrame)));
    snapshots.forEach((snapshot, panel) => panels[panel](snapshot));
    const [{ cells, digest }] = snapshots;
    if (snapshots.some((other) => other.digest !== digest))
      throw new Error(`the back ends differ at step ${step}`);
    status.value = `${names} agree at step ${step}`;
    if (cells.every((value, place) => place % 2 === 0 || value === 0)) {
      status.value += `, at rest, digest ${digest}`;
      return;
    }
    await new Promise(requestAnimationFrame);
  }
}

main().catch((error: Error) => (status.value = `Failed: ${error.message}`));
