import { createEngine, digest, type EngineOptions } from 'isobit';
import { firstPlaces, RADIUS, SIDE, simulation } from './particles.ts';

const query = new URLSearchParams(location.search);
const lastStep = Number(query.get('steps') ?? 2000);
const STEPS_PER_FRAME = 2;
const status = document.querySelector('output')!;
const context = document.querySelector('canvas')!.getContext('2d')!;
context.scale(context.canvas.width / SIDE, context.canvas.height / SIDE);

function draw(places: Float32Array): void {
  context.fillStyle = '#161b26';
  context.fillRect(0, 0, SIDE, SIDE);
  for (let k = 0; k < places.length; k += 2) {
    context.fillStyle = `hsl(${200 + k / 5} 80% 65%)`;
    context.beginPath();
    context.arc(places[k], places[k + 1], RADIUS, 0, 2 * Math.PI);
    context.fill();
  }
}

async function main(): Promise<void> {
  const backend = (query.get('backend') ?? 'auto') as EngineOptions['backend'];
  const engine = await createEngine({ backend });
  const advance = simulation(engine, firstPlaces(400));
  for (let step = STEPS_PER_FRAME; ; step += STEPS_PER_FRAME) {
    const places = await advance(STEPS_PER_FRAME);
    draw(places);
    status.value = `${engine.info.backend}, step ${step}`;
    if (step >= lastStep) return void (status.value += `, digest ${await digest(places)}`);
    await new Promise(requestAnimationFrame);
  }
}

main().catch((error: Error) => (status.value = `Failed: ${error.message}`));
