import type { Engine } from '@isobit/engine';
import { magnitudesOf } from '@isobit/io/nufft/magnitudes';
import { NIGHT, rampColour } from '@isobit/io/colours';
import { Picture } from '@isobit/io/picture';
import { f32x2 } from '@isobit/ir';
import { densityCompensation, planNufft, reconstruct } from '@isobit/nufft';
import { phantom, radialSpokes } from '@isobit/samples';
import { timed } from '../job.ts';
import type { Demo } from './demo.ts';

const [SIDE, SPOKES, READOUT, ITERATIONS] = [256, 233, 512, 20];
const [ZOOM, GAP] = [2, 8];

async function scanAndReconstruct(
  engine: Engine,
  points: Float64Array,
  truth: Float32Array,
): Promise<Float32Array> {
  const trajectory = { points, modes: [SIDE, SIDE] };
  const scanner = await planNufft(engine, { type: 2, ...trajectory });
  const samples = engine.scope(() => scanner.execute(engine.buffer(truth, f32x2)));
  const weights = await densityCompensation(engine, trajectory, { iterations: 10 });
  const options = { iterations: ITERATIONS };
  const image = await reconstruct(engine, { ...trajectory, samples, weights }, options);
  const result = await image.read();
  for (const held of [scanner, samples, weights, image]) held.dispose();
  return result;
}

/** The phantom, the spokes that sample its k-space, and the reconstruction. */
function draw(truth: Float32Array, points: Float64Array, image: Float32Array): Uint8Array {
  const panel = ZOOM * SIDE;
  const picture = new Picture(3 * panel + 2 * GAP, panel, NIGHT);
  [truth, image].forEach((values, which) => {
    const magnitudes = magnitudesOf(values, SIDE * SIDE);
    for (let y = 0; y < panel; y++) {
      for (let x = 0; x < panel; x++) {
        // A power of ¾ brightens the soft tissue.
        const size = magnitudes[Math.floor(y / ZOOM) * SIDE + Math.floor(x / ZOOM)];
        const grey = 255 * Math.sqrt(Math.sqrt(size * size * size));
        picture.pixel(2 * which * (panel + GAP) + x, y, [grey, grey, grey]);
      }
    }
  });
  const place = (at: number): number => (panel / 2) * (1 + (0.97 * points[at]) / Math.PI);
  for (let spoke = 0; spoke < SPOKES; spoke++) {
    const [[y0, x0], [y1, x1]] = [spoke * READOUT, (spoke + 1) * READOUT - 1].map((point) => [
      place(2 * point),
      panel + GAP + place(2 * point + 1),
    ]);
    picture.line(x0, y0, x1, y1, rampColour(spoke / SPOKES), 0.6);
  }
  return picture.png();
}

const demo: Demo = async (engine) => {
  const [truth, points] = [phantom(SIDE), radialSpokes(SPOKES, READOUT)];
  const [image, computeMs] = await timed(() => scanAndReconstruct(engine, points, truth));
  const normOf = (values: Float32Array): number =>
    Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  const error = normOf(image.map((value, at) => value - truth[at])) / normOf(truth);
  const summary = `an MRI image of ${SIDE} × ${SIDE} from ${SPOKES} radial spokes, within ${(100 * error).toFixed(1)}% of the phantom`;
  return { summary, result: [image], computeMs, png: draw(truth, points, image) };
};

export default demo;
