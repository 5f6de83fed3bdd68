/** Coil maps from the centre of k-space: each coil's blurred image, over the size of them all. */
import type { Engine } from '@isobit/engine';
import {
  f32,
  f32x2,
  inout,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  uniform,
  variable,
  variants,
} from '@isobit/ir';
import { planFft } from '@isobit/primitives';
import { chooseAccuracy, PLAN_OPTIONS, type PlanOptions } from '../accuracy.ts';
import { batched } from '../batch.ts';
import { checkCount, checkNames } from '../checks.ts';
import { weigh, type ComplexBuffer } from '../complex.ts';
import { periodicWork, planPeriodic } from '../periodic.ts';
import { holding } from '../release.ts';
import { atUnitLevel, enter, peakOf } from '../scaling.ts';
import { densityCompensation } from './density.ts';
import { uploadLevelled, uploadScan, type Scan } from './scan.ts';

export interface SensitivityOptions extends PlanOptions {
  /** How many modes across the centre is, on each axis. The default is 32. */
  readonly calibration?: number;
}

const sizeOverCoils = variants(() =>
  kernel(
    'sizeOverCoils',
    { voxels: uniform(u32), images: input(f32x2), sizes: output(f32) },
    ({ voxels, images }, voxel) => {
      const squares = variable(f32x2(0), 'squares');
      range(0, images.length.div(voxels), (coil) => {
        const value = images.at(coil.mul(voxels).add(voxel));
        squares.set(squares.add(value.mul(value)));
      });
      return { sizes: squares.x.add(squares.y).sqrt() };
    },
  ),
);

const divideBySize = variants(() =>
  kernel('divideBySize', { sizes: input(f32), images: inout(f32x2) }, ({ sizes, images }, i) => {
    const size = sizes.at(i.rem(sizes.length));
    return { images: images.get().div(select(size.gt(0), size, 1)) };
  }),
);

/** (1 - r²)² over the centre, in the FFT's order. A sharp edge would ring. */
function taper(modes: readonly number[], calibration: number): Float32Array {
  const squares = modes.reduce(
    (outer, side) =>
      new Float32Array(outer.length * side).map((_, at) => {
        const r = (2 * Math.min(at % side, side - (at % side))) / calibration;
        return outer[Math.floor(at / side)] + r * r;
      }),
    new Float32Array(1),
  );
  return squares.map((square) => (square < 1 ? (1 - square) * (1 - square) : 0));
}

/**
 * One map for each coil's samples. At each voxel their squared sizes add up to 1, and they take the
 * image's slow changes of phase. With no `weights`, the density compensation is computed. A map is
 * the coil's image from the centre of k-space, over the root sum of squares of them all.
 */
export async function estimateSensitivities(
  engine: Engine,
  input: Omit<Scan, 'sensitivities'> & { readonly samples: Float32Array | ComplexBuffer },
  options: SensitivityOptions = {},
): Promise<ComplexBuffer> {
  checkNames('the input', input, ['points', 'modes', 'units', 'weights', 'samples']);
  checkNames('the options', options, [...PLAN_OPTIONS, 'calibration']);
  const { calibration = 32, signal } = options;
  checkCount('calibration', calibration, 1);
  const { samples: given, weights: shares, ...trajectory } = input;
  return holding(async (hold) => {
    const weights = shares ?? hold(await densityCompensation(engine, trajectory, { signal }));
    const scan = hold(await uploadScan(engine, { ...trajectory, weights }, signal));
    const { points, modes, count, voxels } = scan;
    const samples = hold(await uploadLevelled(engine, 'samples', given, signal));
    const { window } = chooseAccuracy(options, periodicWork(modes, count));
    const plan = hold(await planPeriodic(engine, points, count, modes, 'centred', window, signal));
    const fft = hold(planFft(engine, modes));
    return engine.scope(() => {
      const centre = engine.buffer(taper(modes, calibration));
      const blurred = batched(engine, count, voxels, (coil) =>
        atUnitLevel(engine, plan.toModes(weigh(engine, coil, scan.weights.values), 1), (image) =>
          fft.inverse(weigh(engine, fft.forward(image), centre)),
        ),
      )(samples.values);
      const images = enter(engine, blurred, peakOf(engine, blurred), 0);
      const { sizes } = engine.run(sizeOverCoils(), voxels, { voxels, images });
      return engine.run(divideBySize(), images.length, { sizes, images }).images;
    });
  });
}
