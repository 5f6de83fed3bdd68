import { phantom, radialSpokes } from '@isobit/samples';
import type { Engine } from 'isobit';
import { densityCompensation, nufft, reconstruct } from 'isobit/nufft';
import { measured, withEngine, type JobInput, type JobResult, type Progress } from './job.ts';
import { readScan, type ScanData } from './scan-files.ts';

export interface MriInput extends JobInput {
  readonly side: number;
  readonly iterations: number;
  /** For the sample. */
  readonly spokes: number;
}

export interface MriResult extends JobResult {
  readonly side: number;
  readonly points: Float64Array;
  /** Magnitudes, row by row. */
  readonly image: Float32Array;
  readonly truth?: Float32Array;
}

/** The root of the sum of squares over complex images. */
function combined(images: readonly Float32Array[]): Float32Array {
  return new Float32Array(images[0].length / 2).map((_, pixel) =>
    Math.hypot(...images.flatMap((image) => [image[2 * pixel], image[2 * pixel + 1]])),
  );
}

async function scanOf(
  engine: Engine,
  values: Float32Array,
  { side, spokes }: MriInput,
): Promise<ScanData> {
  const points = radialSpokes(spokes, 2 * side);
  return { points, coils: [await nufft(engine, { type: 2, points, modes: [side, side], values })] };
}

function unitWarnings(points: Float64Array): string[] {
  const reach = points.reduce((most, each) => Math.max(most, Math.abs(each)), 0);
  if (reach > 1 && reach < 2.01 * Math.PI) return [];
  return [`The points reach ${reach.toPrecision(3)}, but are read as radians, from −π to π.`];
}

function errorOf(image: Float32Array, truth: Float32Array): string {
  const norm = (values: Float32Array): number =>
    values.reduce((sum, each) => Math.hypot(sum, each), 0);
  return `${((100 * norm(image.map((value, at) => value - truth[at]))) / norm(truth)).toFixed(1)}%`;
}

export async function reconstructScan(input: MriInput, progress: Progress): Promise<MriResult> {
  const { backend, files, side, iterations } = input;
  const given = files.length > 0 ? await readScan(files) : undefined;
  const truth = given ? undefined : phantom(side);
  return withEngine({ backend }, async (engine) => {
    const { points, coils } = given ?? (await scanOf(engine, truth!, input));
    const trajectory = { points, modes: [side, side] };
    const solve = async (): Promise<Float32Array[]> => {
      const weights = await densityCompensation(engine, trajectory, { iterations: 10 });
      const images: Float32Array[] = [];
      for (const [coil, samples] of coils.entries()) {
        progress('Reconstructing…', coils.length > 1 ? coil / coils.length : undefined);
        const image = await reconstruct(
          engine,
          { ...trajectory, samples, weights },
          { iterations },
        );
        images.push(await image.read());
        image.dispose();
      }
      return images;
    };
    const [images, measurement] = await measured(engine, solve, (all) => all);
    const detail = truth
      ? `within ${errorOf(images[0], truth)} of the phantom`
      : `on ${coils.length} ${coils.length === 1 ? 'coil' : 'coils'}`;
    return {
      ...measurement,
      summary: `${side} × ${side} pixels from ${(points.length / 2).toLocaleString('en')} points, ${detail}`,
      notes: unitWarnings(points),
      side,
      points,
      image: combined(images),
      truth: truth && combined([truth]),
    };
  });
}
