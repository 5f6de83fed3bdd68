import { digest } from '@isobit/engine';
import { countOf, type InputArray } from '@isobit/io/nufft/arrays';
import { nufftInput } from '@isobit/io/nufft/input';
import { bartStem } from '@isobit/io/nufft/read';
import { dtypeOf } from '@isobit/io/nufft/write';
import { InputError } from '@isobit/ir';
import { formatShape } from '@isobit/npy';
import { nufft as transform, type Precision, type Units, type Upsampling } from '@isobit/nufft';
import { InvalidArgumentError, Option, type Command } from 'commander';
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
import { note } from '../terminal.ts';

interface NufftFlags extends JobFlags {
  readonly type: 1 | 2 | 3;
  readonly points: string[];
  readonly values: string;
  readonly targets?: string[];
  readonly modes?: number[];
  readonly units?: Units;
  readonly eps?: number;
  readonly sign?: 1 | -1;
  readonly upsampling?: Upsampling;
  readonly modeOrder?: 'centred' | 'fft';
  readonly out: string;
  readonly png?: string;
}

/** The CPU is done with this many numbers, in and out, before a GPU has compiled its shaders. */
const SMALL_TRANSFORM = 8_000_000;

function parseSign(text: string): number {
  if (/^([+-]1?|1)$/.test(text)) return text[0] === '-' ? -1 : 1;
  throw new InvalidArgumentError('Expected +1 or -1.');
}

export default function nufft(command: Command): void {
  command
    .description('run a non-uniform FFT on .npy, .npz or .cfl files')
    .requiredOption(
      '--type <1|2|3>',
      '1: points to modes; 2: modes to points; 3: points to any frequencies',
      wholeNumber(1, 3),
    )
    .addOption(pointsOption())
    .requiredOption('--values <file>', 'a strength for each point, or for type 2 the modes')
    .option('--modes <N,N>', 'modes on each axis, for type 1', parseModes)
    .option('--targets <file...>', 'the frequencies, for type 3')
    .addOption(unitsOption('radians'))
    .option(
      '--eps <tolerance>',
      'the relative error to stay within; below the default of 1e-6, doubles stay doubles',
      finiteNumber,
    )
    .option('--sign <+1|-1>', 'of the exponent (default: -1 for type 2, otherwise +1)', parseSign)
    .option(
      '--upsampling <ratio>',
      'grid cells per mode: 1.25, 1.5, 2, 2.25, 2.5 or 3 (default: the quickest)',
      finiteNumber,
    )
    .addOption(
      new Option(
        '--mode-order <order>',
        'rising through 0 (the default), or from 0 as in an FFT',
      ).choices(['centred', 'fft']),
    )
    .requiredOption('--out <file>', 'where the complex result goes: .npy, .npz or .cfl')
    .option('--png <file.png>', 'draw the magnitude of the result');
  addJobFlags(command).action(run);
}

function checkFlags({ type, modes, targets }: NufftFlags): void {
  if (type === 1 && !modes) throw new InputError('type 1 needs --modes, such as --modes 256,256');
  if (type === 3 && !targets) throw new InputError('type 3 needs --targets');
  if (type === 3 && modes) throw new InputError('type 3 takes --targets in place of --modes');
  if (type !== 3 && targets) throw new InputError('only type 3 takes --targets');
}

const LEAST_FOR_SINGLES = 1e-6;

/** Integers count as doubles, as they do in NumPy's FFT. */
function precisionFor(
  { eps = LEAST_FOR_SINGLES, out }: NufftFlags,
  { data }: InputArray,
): Precision {
  if (data instanceof Float32Array || eps >= LEAST_FOR_SINGLES) return 'single';
  if (bartStem(out) === undefined) return 'double';
  note(`${out} can hold only single precision: write .npy or .npz for double`);
  return 'single';
}

async function run(flags: NufftFlags): Promise<void> {
  checkFlags(flags);
  const { type, eps: tolerance, sign, upsampling, modeOrder } = flags;
  const files = {
    points: await loadArrays(flags.points, 'points'),
    values: await loadOneArray(flags.values, 'values'),
    targets: await loadArrays(flags.targets ?? [], 'targets'),
  };
  const { problem, values, pointCount, modes, batchShape, shape, otherUnits } = nufftInput({
    ...flags,
    ...files,
    precision: precisionFor(flags, files.values),
  });
  const layout = { batchShape, shape, isImage: type === 1, bartSizes: files.values.bartSizes };
  await checkOutputs(flags, layout, Object.values(files).flat());
  if (otherUnits)
    note(
      `the points are taken as ${problem.units} but span one period in ${otherUnits}: if that is what they are, give --units ${otherUnits}`,
    );
  const [batch, resultShape] = [countOf(batchShape), [...batchShape, ...shape]];
  const { warnings, onWarning } = collectWarnings();

  await runJob(
    flags,
    values.length / 2 + countOf(resultShape) <= SMALL_TRANSFORM,
    async (engine) => {
      const options = { tolerance, sign, upsampling, modeOrder, batch, onWarning };
      const [result, computeMs] = await timed(() =>
        transform(engine, { ...problem, values }, options),
      );
      await writeOutputs(flags, layout, result);
      const [targets, units] = [
        type === 3 ? countOf(shape) : undefined,
        problem.units ?? 'radians',
      ];
      return {
        digest: await digest(result),
        computeMs,
        keys: {
          points: pointCount,
          units,
          modes,
          targets,
          batch,
          shape: resultShape,
          dtype: dtypeOf(result),
          warnings,
        },
        summary: [
          ['points', `${pointCount}, in ${units}`],
          targets === undefined ? ['modes', modes.join(' × ')] : ['targets', targets],
          ['result', `${flags.out}, ${dtypeOf(result)} of shape ${formatShape(resultShape)}`],
        ],
      };
    },
  ).catch(blameTheInput);
}
