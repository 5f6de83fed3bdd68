/** AᴴWA is a convolution with the transform of the weights, so applying it needs no spreading. */
import { disposeBuffers, type Engine } from '@isobit/engine';
import { f32x2 } from '@isobit/ir';
import { planFft } from '@isobit/primitives';
import {
  ACCURACY_OPTIONS,
  chooseAccuracy,
  type Accuracy,
  type AccuracyOptions,
} from '../accuracy.ts';
import { batched, type Batched } from '../batch.ts';
import { checkNames } from '../checks.ts';
import { multiply, toComplex, weigh, type LinearMap } from '../complex.ts';
import { productOf } from '../lists.ts';
import { mapModes } from '../modes.ts';
import { fastSides, planPeriodic, transformGrid } from '../periodic.ts';
import { orRelease } from '../release.ts';
import { atUnitLevel, enter, leave, peakOf } from '../scaling.ts';
import type { Coordinates } from '../spread/fold.ts';
import { combineCoils, SCAN_FIELDS, uploadScan, type DeviceScan, type Scan } from './scan.ts';

/** Σ Sᴴ Aᴴ W A S over the coils, where A is type 2 with the sign -1. */
export interface ToeplitzOperator {
  readonly apply: Batched;
  dispose(): void;
}

export async function normalOperator(
  engine: Engine,
  points: Coordinates,
  scan: DeviceScan,
  accuracy: Accuracy,
): Promise<{ apply: LinearMap; dispose(): void }> {
  const { modes, voxels, count, weights, sensitivities } = scan;
  const sides = fastSides(
    engine,
    modes.map((side) => 2 * side),
  );
  const cells = productOf(sides);
  const plan = await planPeriodic(engine, points, count, sides, 'fft', accuracy);
  const fft = await orRelease(() => planFft(engine, sides), plan.dispose);
  const kept = await orRelease(
    () =>
      engine.scope(() => {
        const strengths = toComplex(engine, weights);
        const spectrum =
          count === 0
            ? engine.allocate(f32x2, cells)
            : atUnitLevel(engine, strengths, (scaled) => fft.forward(plan.toModes(scaled, 1)));
        const gain = peakOf(engine, spectrum);
        const map = mapModes(engine, modes, sides, 'centred', () => 1);
        return { spectrum: enter(engine, spectrum, gain, 0), gain, map };
      }),
    fft.dispose,
  ).finally(plan.dispose);

  const convolve: LinearMap = (image) =>
    engine.scope(() => {
      const peak = peakOf(engine, image);
      // Only the spectrum's real part is used, which makes the operator exactly self-adjoint.
      const grid = weigh(engine, transformGrid(fft, kept.map.pad(image, peak), -1), kept.spectrum);
      return leave(engine, kept.map.crop(fft.inverse(grid, { out: grid }), peak), kept.gain, 0);
    });
  return {
    apply: (image) =>
      atUnitLevel(engine, image, (scaled) =>
        combineCoils(engine, scan, (coil) =>
          convolve(
            sensitivities
              ? multiply(engine, scaled, sensitivities, { from: coil * voxels })
              : scaled,
          ),
        ),
      ),
    dispose() {
      fft.dispose();
      disposeBuffers(kept);
    },
  };
}

export async function planToeplitz(
  engine: Engine,
  scan: Scan,
  options: AccuracyOptions = {},
): Promise<ToeplitzOperator> {
  checkNames('the scan', scan, SCAN_FIELDS);
  checkNames('the options', options, ACCURACY_OPTIONS);
  const uploaded = uploadScan(engine, scan);
  const { modes, voxels } = uploaded;
  const operator = await orRelease(
    () => {
      const accuracy = chooseAccuracy(options, { dimensions: modes.length });
      return normalOperator(engine, scan.points, uploaded, accuracy);
    },
    () => disposeBuffers(uploaded),
  );
  return {
    apply: batched(engine, voxels, voxels, operator.apply),
    dispose() {
      operator.dispose();
      disposeBuffers(uploaded);
    },
  };
}
