/** AᴴWA is a convolution with the transform of the weights, so applying it needs no spreading. */
import type { Engine } from '@isobit/engine';
import { f32x2 } from '@isobit/ir';
import { planFft } from '@isobit/primitives';
import { chooseAccuracy, PLAN_OPTIONS, type PlanOptions } from '../accuracy.ts';
import { batched, type Batched } from '../batch.ts';
import { checkNames } from '../checks.ts';
import { multiply, toComplex, weigh, type ComplexBuffer, type LinearMap } from '../complex.ts';
import { productOf } from '../lists.ts';
import { mapModes } from '../modes.ts';
import { fastSides, periodicWork, planPeriodic, transformGrid } from '../periodic.ts';
import { holding, orRelease } from '../release.ts';
import { atUnitLevel, peakOf, toUnitLevel } from '../scaling.ts';
import { combineCoils, SCAN_FIELDS, uploadScan, type DeviceScan, type Scan } from './scan.ts';

/** Σ Sᴴ Aᴴ W A S over the coils, where A is type 2 with the sign -1. */
export interface ToeplitzOperator {
  readonly apply: Batched;
  dispose(): void;
}

export interface NormalOperator {
  /** The power of two near its norm. */
  readonly exponent: number;
  /** Its result times 2^`places`. */
  apply(image: ComplexBuffer, places?: number): ComplexBuffer;
  dispose(): void;
}

export async function normalOperator(
  engine: Engine,
  scan: DeviceScan,
  options: PlanOptions,
): Promise<NormalOperator> {
  const { points, modes, voxels, count, weights, sensitivities } = scan;
  const sides = fastSides(
    engine,
    modes.map((side) => 2 * side),
  );
  const { window } = chooseAccuracy(options, periodicWork(sides, count));
  const fft = planFft(engine, sides, { normalised: true });
  const spectrum = await orRelease(
    () =>
      holding(async (hold) => {
        const plan = hold(
          await planPeriodic(engine, points, count, sides, 'fft', window, options.signal),
        );
        const transformed = engine.scope(() =>
          count === 0
            ? engine.allocate(f32x2, productOf(sides))
            : fft.forward(plan.toModes(toComplex(engine, weights.values), 1)),
        );
        return toUnitLevel(engine, 'weights', hold(transformed), options.signal);
      }),
    fft.dispose,
  );
  const release = (): void => [fft, spectrum].forEach((part) => part.dispose());
  const map = await orRelease(() => mapModes(engine, modes, sides, 'centred', () => 1), release);

  const convolve: LinearMap = (image) =>
    engine.scope(() => {
      const peak = peakOf(engine, image);
      // Only the spectrum's real part is used, which makes the operator exactly self-adjoint.
      const grid = weigh(engine, transformGrid(fft, map.pad(image, peak), -1), spectrum.values);
      return map.crop(fft.inverse(grid, { out: grid }), peak);
    });
  const overCoils: LinearMap = (image) =>
    combineCoils(engine, scan, (coil) =>
      convolve(
        sensitivities
          ? multiply(engine, image, sensitivities.values, { from: coil * voxels })
          : image,
      ),
    );
  const exponent = spectrum.exponent + weights.exponent + 2 * (sensitivities?.exponent ?? 0);
  return {
    exponent,
    apply: (image, places = 0) => atUnitLevel(engine, image, overCoils, exponent + places),
    dispose() {
      release();
      map.factors.dispose();
    },
  };
}

/** The normal operator AᴴWA as a convolution, which needs no spreading. */
export async function planToeplitz(
  engine: Engine,
  scan: Scan,
  options: PlanOptions = {},
): Promise<ToeplitzOperator> {
  checkNames('the scan', scan, SCAN_FIELDS);
  checkNames('the options', options, PLAN_OPTIONS);

  const uploaded = await uploadScan(engine, scan, options.signal);
  const operator = await orRelease(
    () => normalOperator(engine, uploaded, options),
    uploaded.dispose,
  );
  return {
    apply: batched(engine, uploaded.voxels, uploaded.voxels, operator.apply),
    dispose: () => [operator, uploaded].forEach((part) => part.dispose()),
  };
}
