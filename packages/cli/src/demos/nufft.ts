import type { Engine } from '@isobit/engine';
import { f32x2 } from '@isobit/ir';
import { densityCompensation, planNufft, reconstruct, unitCircle } from '@isobit/nufft';
import { timed } from '../job.ts';
import { magnitudesOf } from '../nufft/magnitudes.ts';
import { NIGHT, Picture, rampColour } from '../picture.ts';
import type { Demo } from './demo.ts';

const [SIDE, SPOKES, READOUT, ITERATIONS] = [256, 233, 512, 20];
const [ZOOM, GAP] = [2, 8];
/** The fraction of a circle from one spoke to the next. */
const GOLDEN_TURN = (Math.sqrt(5) - 1) / 4;

/** Shepp and Logan's head in high contrast: brightness, half axes, centre, and tilt in degrees. */
const ELLIPSES = [
  [1, 0.69, 0.92, 0, 0, 0],
  [-0.8, 0.6624, 0.874, 0, -0.0184, 0],
  [-0.2, 0.11, 0.31, 0.22, 0, -18],
  [-0.2, 0.16, 0.41, -0.22, 0, 18],
  [0.1, 0.21, 0.25, 0, 0.35, 0],
  [0.1, 0.046, 0.046, 0, 0.1, 0],
  [0.1, 0.046, 0.046, 0, -0.1, 0],
  [0.1, 0.046, 0.023, -0.08, -0.605, 0],
  [0.1, 0.023, 0.023, 0, -0.606, 0],
  [0.1, 0.023, 0.046, 0.06, -0.605, 0],
];

/** Each pixel averages four samples each way, as a scanner's voxel averages what lies in it. */
function phantom(): Float32Array {
  const image = new Float32Array(2 * SIDE * SIDE);
  const fine = 4 * SIDE;
  for (const [brightness, a, b, centreX, centreY, tilt] of ELLIPSES) {
    const [cosine, sine] = unitCircle(tilt / 360);
    for (let row = 0; row < fine; row++) {
      for (let column = 0; column < fine; column++) {
        const x = (2 * column + 1) / fine - 1 - centreX;
        const y = 1 - (2 * row + 1) / fine - centreY;
        const along = (x * cosine + y * sine) / a;
        const across = (y * cosine - x * sine) / b;
        if (along * along + across * across <= 1)
          image[2 * ((row >> 2) * SIDE + (column >> 2))] += brightness / 16;
      }
    }
  }
  return image;
}

function radialSpokes(): Float64Array {
  const directions = Array.from({ length: SPOKES }, (_, spoke) => unitCircle(spoke * GOLDEN_TURN));
  return new Float64Array(2 * SPOKES * READOUT).map((_, at) => {
    const radius = (2 * Math.PI * (((at >> 1) % READOUT) - READOUT / 2)) / READOUT;
    return radius * directions[Math.floor(at / 2 / READOUT)][at & 1];
  });
}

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
  const [truth, points] = [phantom(), radialSpokes()];
  const [image, computeMs] = await timed(() => scanAndReconstruct(engine, points, truth));
  const normOf = (values: Float32Array): number =>
    Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  const error = normOf(image.map((value, at) => value - truth[at])) / normOf(truth);
  const summary = `an MRI image of ${SIDE} × ${SIDE} from ${SPOKES} radial spokes, within ${(100 * error).toFixed(1)}% of the phantom`;
  return { summary, result: [image], computeMs, png: draw(truth, points, image) };
};

export default demo;
