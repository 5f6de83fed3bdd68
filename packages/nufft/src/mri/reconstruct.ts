import {
  disposeBuffers,
  pause,
  type Engine,
  type JobControls,
  type Progress,
} from '@isobit/engine';
import { f32x2, InputError } from '@isobit/ir';
import { chooseAccuracy, PLAN_OPTIONS, type AccuracyOptions } from '../accuracy.ts';
import { batchSize } from '../batch.ts';
import { checkCount, checkNames } from '../checks.ts';
import { vectorOf, weigh, type ComplexBuffer } from '../complex.ts';
import { periodicWork, planPeriodic } from '../periodic.ts';
import { exponentOfNumber, timesPowerOfTwo } from '../powers-of-two.ts';
import { holding } from '../release.ts';
import { readExponent, scaledBy, toUnitLevel } from '../scaling.ts';
import { conjugateGradients, type Convergence } from './conjugate-gradients.ts';
import { combineCoils, SCAN_FIELDS, uploadLevelled, uploadScan, type Scan } from './scan.ts';
import { normalOperator } from './toeplitz.ts';

export interface ReconstructProgress extends Progress<'iterations'> {
  readonly residual: number;
}

export interface ReconstructOptions extends AccuracyOptions, JobControls<ReconstructProgress> {
  /** The most to take. The default is 20. */
  readonly iterations?: number;
  /** The weight λ of the image's own squared norm. The default is 0. */
  readonly regularisation?: number;
}

/** The image, and how far the solver got. */
export type Reconstruction = ComplexBuffer & Convergence;

const OPTIONS = [...PLAN_OPTIONS, 'iterations', 'regularisation', 'onProgress'];
/** With nobody watching, the host asks this seldom whether the solver has converged. */
const STEPS_BETWEEN_READS = 8;
/** The tolerance bounds the error of the worst mode. That of a whole operator is smaller. */
const ERROR_PER_TOLERANCE = 1 / 4;
const LARGEST_EXPONENT = 127;

/**
 * The image x that solves (AᴴWA + λI)·x = AᴴW·samples, with each coil's samples in turn. It takes
 * steps of conjugate gradients, and stops by itself once the residual, or the curvature along a
 * step, is as small as the operator's own error. Scaling the samples, weights or maps only scales
 * the result.
 */
export async function reconstruct(
  engine: Engine,
  input: Scan & { readonly samples: Float32Array | ComplexBuffer },
  options: ReconstructOptions = {},
): Promise<Reconstruction> {
  checkNames('the input', input, [...SCAN_FIELDS, 'samples']);
  checkNames('the options', options, OPTIONS);
  const { iterations = 20, regularisation = 0, signal, onProgress } = options;
  checkCount('iterations', iterations, 1);
  if (!(regularisation >= 0 && Number.isFinite(regularisation)))
    throw new InputError(`regularisation must be finite and not negative, not ${regularisation}`);
  const negative = ArrayBuffer.isView(input.weights) ? input.weights.findIndex((w) => w < 0) : -1;
  if (negative >= 0) throw new InputError(`weights[${negative}] is negative`);

  return holding(async (hold) => {
    const scan = hold(await uploadScan(engine, input, signal));
    const { points, modes, count, coils, voxels, weights, sensitivities } = scan;
    const samples = hold(await uploadLevelled(engine, 'samples', input.samples, signal));
    batchSize('samples', samples.values.length, count, coils);
    const { window, tolerance } = chooseAccuracy(options, periodicWork(modes, count));
    if (count === 0) {
      const nothing = { iterations: 0, residual: 0, converged: true };
      return Object.assign(engine.allocate(f32x2, voxels), nothing);
    }

    const quietly = { ...options, tolerance, onWarning() {} };
    const operator = hold(await normalOperator(engine, scan, quietly));
    const gridded = await holding(async (holdBriefly) => {
      const plan = holdBriefly(
        await planPeriodic(engine, points, count, modes, 'centred', window, signal),
      );
      const imageOf = (coil: number): ComplexBuffer =>
        plan.toModes(
          weigh(engine, vectorOf(engine, samples.values, coil, count), weights.values),
          1,
        );
      const sum = holdBriefly(engine.scope(() => combineCoils(engine, scan, imageOf)));
      return hold(await toUnitLevel(engine, 'samples', sum, signal));
    });

    // Each side of the equation is divided by a power of two of its own.
    const left = Math.max(operator.exponent, exponentOfNumber(regularisation));
    const right =
      gridded.exponent + samples.exponent + weights.exponent + (sensitivities?.exponent ?? 0);
    const solver = engine.scope(() =>
      conjugateGradients(
        engine,
        (image) => operator.apply(image, -left),
        timesPowerOfTwo(regularisation, -left),
        ERROR_PER_TOLERANCE * tolerance,
        gridded.values,
      ),
    );
    hold({ dispose: () => disposeBuffers(solver) });
    const iteration = hold(engine.record(solver.step));
    const stride = signal || onProgress ? 1 : STEPS_BETWEEN_READS;
    let convergence: Convergence;
    let done = 0;
    do {
      for (const end = Math.min(done + stride, iterations); done < end; done++) iteration.run();
      convergence = await solver.read(signal);
      const total = convergence.converged ? done : iterations;
      onProgress?.({ phase: 'iterations', done, total, residual: convergence.residual });
      await pause(signal);
    } while (done < iterations && !convergence.converged);

    const size = await readExponent(engine, 'the image', solver.solution, signal);
    if (convergence.iterations > 0 && size + right - left > LARGEST_EXPONENT)
      throw new InputError(
        'the image is past the range of single precision: scale the samples down',
      );
    return Object.assign(scaledBy(engine, solver.solution, right - left), convergence);
  });
}
