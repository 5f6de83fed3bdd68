import type { Engine } from '@isobit/engine';
import {
  densityCompensation,
  estimateSensitivities,
  reconstruct,
  type Convergence,
} from '@isobit/nufft';
import type { Note } from '../host.ts';
import type { ScanInput } from './scan-input.ts';

export interface ImageOptions {
  /** Whether a scan with no weights of its own gets density compensation. */
  readonly isWeighted: boolean;
  readonly tolerance?: number;
  readonly calibration?: number;
  readonly iterations?: number;
  readonly regularisation?: number;
  readonly onWarning: Note;
  onProgress(progress: { phase: string; done: number; total: number }): void;
}

/** Estimates the weights and the coils' maps that the scan lacks, and solves for its image. */
export async function imageOfScan(
  engine: Engine,
  scan: ScanInput,
  { isWeighted, calibration, tolerance, onWarning, ...solving }: ImageOptions,
): Promise<Convergence & { image: Float32Array }> {
  const { trajectory, samples, coils } = scan;
  const accuracy = { tolerance, onWarning };
  const weights =
    scan.weights ?? (isWeighted ? await densityCompensation(engine, trajectory) : undefined);
  const input = { ...trajectory, samples, weights };
  const sensitivities =
    scan.sensitivities ??
    (coils > 1
      ? await estimateSensitivities(engine, input, { ...accuracy, calibration })
      : undefined);
  const result = await reconstruct(
    engine,
    { ...input, sensitivities },
    { ...accuracy, ...solving },
  );
  const { iterations, residual, converged } = result;
  return { image: await result.read(), iterations, residual, converged };
}
