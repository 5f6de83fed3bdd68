import { magnitudesOf } from '@isobit/io/nufft/magnitudes';
import { imageOfScan } from '@isobit/io/nufft/scan-image';
import type { ScanInput } from '@isobit/io/nufft/scan-input';
import { greysOf, type Greys, type ResultShape } from '@isobit/io/nufft/write';
import { nufft, type HostCoordinates } from '@isobit/nufft';
import { phantom, radialSpokes } from '@isobit/samples';
import type { Engine } from 'isobit';
import { counted } from '../state/phrases.ts';
import {
  measured,
  withEngine,
  type JobResult,
  type Progress,
  type Request,
} from '../worker/job.ts';
import { ALREADY_WEIGHTED, type MriSettings } from './fields.ts';
import { readScan } from './scan.ts';

export interface ComplexImage extends ResultShape {
  readonly data: Float32Array;
}

export interface MriResult extends JobResult {
  readonly image: ComplexImage;
  readonly points: readonly HostCoordinates[];
  readonly picture: Greys;
  readonly truth?: Greys;
}

async function scanOf(
  engine: Engine,
  values: Float32Array,
  { side, spokes }: MriSettings,
): Promise<ScanInput> {
  const pairs = radialSpokes(spokes, 2 * side);
  const points = [0, 1].map((axis) => pairs.filter((_, at) => at % 2 === axis));
  const trajectory = { points, modes: [side, side], units: 'radians' } as const;
  const samples = await nufft(engine, { type: 2, ...trajectory, values });
  return { trajectory, shape: trajectory.modes, coils: 1, samples };
}

function errorOf(image: Float32Array, truth: Float32Array): string {
  const norm = (values: Float32Array): number => magnitudesOf(values, 1)[0];
  return `${((100 * norm(image.map((value, at) => value - truth[at]))) / norm(truth)).toFixed(1)}%`;
}

export async function reconstructScan(
  { backend, files, settings }: Request<MriSettings>,
  progress: Progress,
): Promise<MriResult> {
  const { weighting, iterations, regularisation } = settings;
  const notes = new Set<string>();
  const onWarning = (text: string): void => void notes.add(text);
  const given = files.length > 0 ? await readScan(settings, onWarning) : undefined;
  const truth = given ? undefined : phantom(settings.side);
  return withEngine({ backend }, async (engine) => {
    const scan = given ?? (await scanOf(engine, truth!, settings));
    const { trajectory, samples, coils, shape } = scan;
    // With the weights in them, the samples need only the transform. A solver would take the weights for signal.
    const grid = (): Promise<Float32Array> =>
      nufft(engine, { type: 1, ...trajectory, values: samples }, { batch: coils, onWarning });
    const solve = (): Promise<Float32Array> =>
      imageOfScan(engine, scan, {
        ...{ isWeighted: weighting !== 'none', iterations, regularisation, onWarning },
        onProgress: ({ done, total }) => progress('Reconstructing…', done / total),
      }).then(({ image }) => image);
    const isGridded = weighting === ALREADY_WEIGHTED;
    progress('Reconstructing…');
    const [data, measurement] = await measured(engine, isGridded ? grid : solve, (image) => [
      image,
    ]);
    const detail = truth
      ? `within ${errorOf(data, truth)} of the phantom`
      : `in ${trajectory.units}, on ${counted(coils, 'coil')}`;
    return {
      ...measurement,
      summary: `${shape.join(' × ')} pixels from ${counted(trajectory.points[0].length, 'point')}, ${detail}`,
      notes: [...notes],
      image: { data, shape, batchShape: isGridded && coils > 1 ? [coils] : [], isImage: true },
      points: trajectory.points,
      picture: greysOf(data, shape),
      truth: truth && greysOf(truth, shape),
    };
  });
}
