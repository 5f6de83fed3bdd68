import { digest } from '@isobit/engine';
import { countOf } from '@isobit/io/nufft/arrays';
import { imageOfScan } from '@isobit/io/nufft/scan-image';
import { scanInput } from '@isobit/io/nufft/scan-input';
import { InputError } from '@isobit/ir';
import type { Units } from '@isobit/nufft';
import { Option, type Command } from 'commander';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import {
  blameTheInput,
  collectWarnings,
  parseModes,
  pointsOption,
  unitsOption,
} from '../nufft/command.ts';
import { loadArrays, loadOneArray } from '../nufft/load-arrays.ts';
import { checkOutputs, writeOutputs } from '../nufft/outputs.ts';
import { note, showProgress } from '../terminal.ts';

interface ReconstructFlags extends JobFlags {
  readonly points: string[];
  readonly samples: string;
  readonly modes?: number[];
  readonly units?: Units;
  readonly maps?: string;
  readonly calibration?: number;
  readonly weights?: string;
  readonly iterations?: number;
  readonly regularisation?: number;
  readonly eps?: number;
  readonly out?: string;
  readonly png?: string;
}

/** In voxels times coils. The CPU is done with this many before a GPU has compiled its shaders. */
const SMALL_SCAN = 1_000_000;

export default function reconstruct(command: Command): void {
  command
    .description('reconstruct an MRI image from samples of k-space')
    .addOption(pointsOption())
    .requiredOption('--values, --samples <file>', 'a sample at each point, for each coil')
    .option(
      '--modes <N,N>',
      "the image's shape (default: that of the maps, or of points in pixels)",
      parseModes,
    )
    .addOption(unitsOption('those in which they span k-space'))
    .option(
      '--sensitivities, --maps <file>',
      'an image for each coil (default: estimated from the centre of k-space)',
    )
    .addOption(
      new Option('--calibration <modes>', 'the width of that centre (default: 32)')
        .argParser(wholeNumber(1))
        .conflicts('maps'),
    )
    .option('--weights <file|none>', "each point's weight (default: its share of k-space)")
    .option('--iterations <count>', 'the most to take (default: 20)', wholeNumber(1))
    .option(
      '--regularization, --regularisation <λ>',
      "the weight of the image's squared norm (default: 0)",
      finiteNumber,
    )
    .option('--eps <tolerance>', 'of the transforms (default: 1e-6)', finiteNumber)
    .option('--out <file>', 'where the complex64 image goes: .npy, .npz or .cfl')
    .option('--png <file.png>', 'draw its magnitude');
  addJobFlags(command).action(run);
}

async function run(flags: ReconstructFlags): Promise<void> {
  if (flags.out === undefined && flags.png === undefined)
    throw new InputError('say where the image goes, with --out image.npy or --png image.png');
  const isWeighted = flags.weights !== 'none';
  const files = {
    points: await loadArrays(flags.points, 'points'),
    samples: await loadOneArray(flags.samples, 'values'),
    maps: flags.maps === undefined ? undefined : await loadOneArray(flags.maps, 'maps'),
    weights:
      flags.weights !== undefined && isWeighted
        ? await loadOneArray(flags.weights, 'weights')
        : undefined,
  };
  const scan = scanInput({ ...flags, ...files });
  const { shape, coils } = scan;
  const { units } = scan.trajectory;
  const layout = { batchShape: [], shape, isImage: true };
  await checkOutputs(flags, layout, Object.values(files).flat());
  if (!flags.units && units !== 'radians' && !files.points[0].bartSizes)
    note(`the points are taken as ${units}, in which they span k-space; --units says otherwise`);
  const { warnings, onWarning } = collectWarnings();
  const points = scan.samples.length / 2 / coils;
  const maps = files.maps ? 'given' : coils > 1 ? 'estimated' : 'none';
  const weights = files.weights ? 'given' : isWeighted ? 'estimated' : 'none';

  await runJob(flags, coils * countOf(shape) <= SMALL_SCAN, async (engine) => {
    const [{ image, ...convergence }, computeMs] = await timed(() =>
      imageOfScan(engine, scan, {
        isWeighted,
        tolerance: flags.eps,
        calibration: flags.calibration,
        iterations: flags.iterations,
        regularisation: flags.regularisation,
        onWarning,
        onProgress: ({ phase, done, total }) => showProgress(phase, done, total),
      }),
    );
    await writeOutputs(flags, layout, image);
    const { iterations, residual, converged } = convergence;
    return {
      digest: await digest(image),
      computeMs,
      keys: { points, units, modes: shape, coils, maps, weights, ...convergence, warnings },
      summary: [
        ['points', `${points}, in ${units}`],
        ['coils', coils],
        ['maps', maps],
        ['weights', weights],
        ['iterations', `${iterations}${converged ? ', converged' : ', the most allowed'}`],
        ['residual', residual.toExponential(1)],
        ['image', `${flags.out ?? flags.png}, ${shape.join(' × ')}`],
      ],
    };
  }).catch(blameTheInput);
}
