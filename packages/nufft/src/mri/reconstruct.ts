import {
  DeviceBuffer,
  disposeBuffers,
  type Engine,
  type JobControls,
  type Progress,
} from '@isobit/engine';
import { f32x2, InputError } from '@isobit/ir';
import { ACCURACY_OPTIONS, chooseAccuracy, type AccuracyOptions } from '../accuracy.ts';
import { batchSize } from '../batch.ts';
import { checkCount, checkNames, onDevice } from '../checks.ts';
import { vectorOf, weigh, type ComplexBuffer } from '../complex.ts';
import { planPeriodic } from '../periodic.ts';
import { atUnitLevel, enter, leave, peakOf } from '../scaling.ts';
import { conjugateGradients } from './conjugate-gradients.ts';
import { combineCoils, SCAN_FIELDS, uploadScan, type Scan } from './scan.ts';
import { normalOperator } from './toeplitz.ts';

export interface ReconstructOptions extends AccuracyOptions, JobControls<Progress<'iterations'>> {
  /** The default is 20. */
  readonly iterations?: number;
  /** The weight λ of the image's own squared norm. The default is 0. */
  readonly regularisation?: number;
}

const OPTIONS = [...ACCURACY_OPTIONS, 'iterations', 'regularisation', 'signal', 'onProgress'];

/** The image x that solves (AᴴWA + λI)·x = AᴴW·samples, with each coil's samples in turn. */
export async function reconstruct(
  engine: Engine,
  input: Scan & { readonly samples: Float32Array | ComplexBuffer },
  options: ReconstructOptions = {},
): Promise<ComplexBuffer> {
  checkNames('the input', input, [...SCAN_FIELDS, 'samples']);
  checkNames('the options', options, OPTIONS);
  const { iterations = 20, regularisation = 0, signal, onProgress } = options;
  checkCount('iterations', iterations, 1);
  if (!(regularisation >= 0 && Number.isFinite(Math.fround(regularisation))))
    throw new InputError(`regularisation must be finite and not negative, not ${regularisation}`);
  signal?.throwIfAborted();

  const scan = uploadScan(engine, input);
  const held: { dispose(): void }[] = [{ dispose: () => disposeBuffers(scan) }];
  const hold = <T extends { dispose(): void }>(thing: T): T => (held.push(thing), thing);
  try {
    const { modes, count, coils, voxels, weights } = scan;
    const samples = onDevice(engine, 'samples', input.samples);
    if (!(input.samples instanceof DeviceBuffer)) hold(samples);
    batchSize('samples', samples.length, count, coils);
    const accuracy = chooseAccuracy(options, { dimensions: modes.length });
    if (count === 0) return engine.allocate(f32x2, voxels);

    const operator = hold(await normalOperator(engine, input.points, scan, accuracy));
    const plan = hold(await planPeriodic(engine, input.points, count, modes, 'centred', accuracy));
    const { peak, solver } = engine.scope(() => {
      const gridded = atUnitLevel(engine, samples, (scaled) =>
        combineCoils(engine, scan, (coil) =>
          plan.toModes(weigh(engine, vectorOf(engine, scaled, coil, count), weights), 1),
        ),
      );
      const peak = peakOf(engine, gridded);
      const residual = enter(engine, gridded, peak, 0);
      return { peak, solver: conjugateGradients(engine, operator.apply, regularisation, residual) };
    });
    hold({ dispose: () => disposeBuffers(peak, solver) });
    const iteration = hold(engine.record(solver.step));
    for (let done = 1; done <= iterations; done++) {
      iteration.run();
      if (!signal && !onProgress) continue;
      await engine.finish();
      onProgress?.({ phase: 'iterations', done, total: iterations });
      signal?.throwIfAborted();
    }
    return leave(engine, solver.solution, peak, 0);
  } finally {
    for (const each of held.toReversed()) each.dispose();
  }
}
