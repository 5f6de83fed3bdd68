import { f32x2 } from '@isobit/ir';
import {
  densityCompensation,
  estimateSensitivities,
  nufft as transform,
  planNufft,
  reconstruct,
} from '@isobit/nufft';
import golden from '../../golden/nufft.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { directSum, periodicSum, relativeError } from '../oracles/direct-sum.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

/** Between `centre - radius` and `centre + radius`. */
function draw(seed: number, length: number, radius = 1, centre = 0): Float64Array {
  return Float64Array.from(
    new Dice(seed).words(length),
    (word) => centre + radius * (word / 0x80000000 - 1),
  );
}

function checkWithin(
  what: string,
  actual: Float32Array,
  expected: Float64Array,
  most: number,
): void {
  const error = relativeError(actual, expected);
  if (!(error <= most)) throw new Error(`${what} has a relative error of ${error}, over ${most}`);
}

interface Periodic {
  readonly modes: readonly number[];
  readonly tolerance: number;
  /** Points in one bin, beside those that lie anywhere. */
  readonly crowd: number;
  readonly size: number;
}

const SCATTERED = 100;
const REACH = 1000;

function periodicCase(name: string, { modes, tolerance, crowd, size }: Periodic): Case {
  const dimensions = modes.length;
  const inputs = (): Record<'points' | 'strengths' | 'coefficients', Float32Array> => ({
    points: Float32Array.of(
      ...draw(1, dimensions * SCATTERED, REACH),
      ...draw(2, dimensions * crowd, 0.1, 2.8),
    ),
    strengths: Float32Array.from(draw(3, 2 * (SCATTERED + crowd), size)),
    coefficients: Float32Array.from(draw(4, 2 * modes.reduce((a, b) => a * b), size)),
  });
  return defineCase({
    name,
    large: dimensions === 3,
    async run(engine) {
      const { points, strengths, coefficients } = inputs();
      const plan = await planNufft(engine, { type: 1, points, modes }, { tolerance });
      return {
        modes: await plan.execute(engine.buffer(strengths, f32x2)).read(),
        values: await plan.adjoint(engine.buffer(coefficients, f32x2)).read(0, SCATTERED),
      };
    },
    check(outputs) {
      const { points, strengths, coefficients } = inputs();
      const scattered = points.subarray(0, dimensions * SCATTERED);
      checkWithin('type 1', outputs.modes, periodicSum(1, points, strengths, modes, 1), tolerance);
      checkWithin(
        'type 2',
        outputs.values,
        periodicSum(2, scattered, coefficients, modes, -1),
        tolerance,
      );
    },
  });
}

/** There are enough points and targets for a grid to be quicker than a direct sum. */
function type3Case(dimensions: 1 | 2 | 3): Case {
  const count = [80, 100, 260][dimensions - 1];
  const [points, targets] = [
    draw(5, count * dimensions, 1, 30),
    draw(6, count * dimensions, 1, -200),
  ];
  const values = Float32Array.from(draw(7, 2 * count));
  return defineCase({
    name: `type 3 in ${dimensions}D, on doubles far from the origin`,
    large: dimensions === 3,
    async run(engine) {
      const plan = await planNufft(
        engine,
        { type: 3, points, targets, dimensions },
        { tolerance: 1e-2 },
      );
      if (plan.grid.length === 0) throw new Error('type 3 was summed directly');
      return { sums: await plan.execute(engine.buffer(values, f32x2)).read() };
    },
    check: ({ sums }) =>
      checkWithin('type 3', sums, directSum(points, values, targets, dimensions, 1), 1e-2),
  });
}

function directCase(): Case {
  const [points, targets] = [draw(10, 2200, 1e3), draw(11, 6, 1e2)];
  const values = Float32Array.from(draw(12, 2200));
  return defineCase({
    name: 'type 3 as a direct sum',
    run: async (engine) => ({
      sums: await transform(engine, { type: 3, points, targets, dimensions: 2, values }),
    }),
    check: ({ sums }) =>
      checkWithin('type 3', sums, directSum(points, values, targets, 2, 1), 3e-7),
  });
}

function coilCase(): Case {
  const points = Float32Array.from(draw(13, 60, Math.PI));
  // Each coil sees one bright voxel at the centre, where the maps are in proportion to these.
  const gains = Float64Array.of(0.6, 0, 0, -0.8);
  const samples = new Float32Array(240).map((_, at) => gains[2 * Math.floor(at / 120) + (at & 1)]);
  return defineCase({
    name: 'coil maps from the centre of k-space',
    async run(engine) {
      const input = { points, modes: 8, samples, weights: new Float32Array(60).fill(1) };
      return { maps: await (await estimateSensitivities(engine, input)).read() };
    },
    check: ({ maps }) =>
      checkWithin('the maps', Float32Array.of(maps[8], maps[9], maps[24], maps[25]), gains, 2e-2),
  });
}

function mriCase(): Case {
  const modes = [4, 4];
  const points = Float32Array.from(draw(8, 400, Math.PI));
  const sensitivities = Float32Array.from(draw(9, 32, 0.1, 0.7));
  // A single bright voxel at the centre gives its own sensitivity as every sample.
  const centre = 2 * (2 * 4 + 2);
  const samples = new Float32Array(400).map((_, at) => sensitivities[centre + (at & 1)]);
  const truth = new Float64Array(32).map((_, at) => Number(at === centre));
  return defineCase({
    name: 'an image from weighted samples, by conjugate gradients',
    async run(engine) {
      const weights = await densityCompensation(engine, { points, modes }, { iterations: 2 });
      const input = { points, modes, weights, sensitivities, samples };
      const image = await reconstruct(engine, input, { iterations: 6, tolerance: 1e-3 });
      return { weights: await weights.read(), image: await image.read() };
    },
    check: ({ image }) => checkWithin('the image', image, truth, 5e-3),
  });
}

export const nufft: Area = {
  name: 'nufft',
  golden,
  cases: () => [
    periodicCase('1D with a dense bin and huge values', {
      modes: [15],
      tolerance: 1e-6,
      crowd: 2100,
      size: 1e17,
    }),
    periodicCase('2D with a dense bin and tiny values', {
      modes: [8, 7],
      tolerance: 1e-5,
      crowd: 2100,
      size: 1e-20,
    }),
    periodicCase('3D with a dense bin', {
      modes: [4, 3, 4],
      tolerance: 1e-2,
      crowd: 3100,
      size: 1,
    }),
    ...([1, 2, 3] as const).map(type3Case),
    directCase(),
    coilCase(),
    mriCase(),
  ],
};
