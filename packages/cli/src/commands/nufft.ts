import { digest } from '@isobit/engine';
import { InputError, LimitError } from '@isobit/ir';
import { formatShape, writeNpy } from '@isobit/npy';
import { nufft as transform, type Upsampling } from '@isobit/nufft';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { encode } from 'fast-png';
import { resolve } from 'node:path';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { countOf, nufftInput, type NufftInput } from '../nufft/input.ts';
import { magnitudesOf } from '../nufft/magnitudes.ts';
import { loadArray } from '../npy-file.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { note } from '../terminal.ts';

interface NufftFlags extends JobFlags {
  readonly type: 1 | 2 | 3;
  readonly points: string;
  readonly values: string;
  readonly targets?: string;
  readonly modes?: number[];
  readonly eps?: number;
  readonly sign?: 1 | -1;
  readonly upsampling?: Upsampling;
  readonly modeOrder?: 'centred' | 'fft';
  readonly out: string;
  readonly png?: string;
}

/** The CPU is done with this many numbers, in and out, before a GPU has compiled its shaders. */
const SMALL_TRANSFORM = 8_000_000;

function parseModes(text: string): number[] {
  const sides = text
    .replace(/^\s*[([]|,?\s*[)\]]\s*$/g, '')
    .trim()
    .split(/\s*[,x×\s]\s*/i);
  if (sides.length <= 3 && sides.every((side) => /^0*[1-9]\d{0,14}$/.test(side)))
    return sides.map(Number);
  throw new InvalidArgumentError('Expected one to three whole numbers from 1 up, such as 256,256.');
}

function parseSign(text: string): number {
  if (/^([+-]1?|1)$/.test(text)) return text[0] === '-' ? -1 : 1;
  throw new InvalidArgumentError('Expected +1 or -1.');
}

export default function nufft(command: Command): void {
  command
    .description('run a non-uniform FFT on .npy files')
    .requiredOption(
      '--type <1|2|3>',
      '1: points to modes; 2: modes to points; 3: points to any frequencies',
      wholeNumber(1, 3),
    )
    .requiredOption('--points <file.npy>', 'coordinates in radians, of shape (M,) or (M, D)')
    .requiredOption('--values <file.npy>', 'a strength for each point, or for type 2 the modes')
    .option('--modes <N,N>', 'modes on each axis, for type 1', parseModes)
    .option('--targets <file.npy>', 'the frequencies, for type 3')
    .option('--eps <tolerance>', 'the relative error to aim for (default: 1e-6)', finiteNumber)
    .option('--sign <+1|-1>', 'of the exponent (default: -1 for type 2, otherwise +1)', parseSign)
    .option('--upsampling <2|1.25>', 'grid cells per mode (default: the quicker)', finiteNumber)
    .addOption(
      new Option(
        '--mode-order <order>',
        'rising through 0 (the default), or from 0 as in an FFT',
      ).choices(['centred', 'fft']),
    )
    .requiredOption('--out <file.npy>', 'where the complex64 result goes')
    .option('--png <file.png>', 'draw the magnitude of a 2D result');
  addJobFlags(command).action(run);
}

async function checkFlags(flags: NufftFlags): Promise<void> {
  const { type, modes, targets, out, png } = flags;
  if (type === 1 && !modes) throw new InputError('type 1 needs --modes, such as --modes 256,256');
  if (type === 3 && targets === undefined) throw new InputError('type 3 needs --targets');
  if (type === 3 && modes) throw new InputError('type 3 takes --targets in place of --modes');
  if (type !== 3 && targets !== undefined) throw new InputError('only type 3 takes --targets');
  if (png && resolve(png) === resolve(out))
    throw new InputError('--out and --png name the same file');
  const inputs = [flags.points, flags.values, targets ?? []].flat();
  for (const path of [out, png]) await checkOutput(path, ...inputs);
}

/** Grey, from zero up to the largest magnitude, with the first axis running down. */
function pngOf(result: Float32Array, [height, width]: NufftInput['shape']): Uint8Array {
  const magnitudes = magnitudesOf(result, height * width);
  const peak = magnitudes.reduce((a, b) => Math.max(a, b));
  const data = new Uint8ClampedArray(magnitudes.map((magnitude) => (255 * magnitude) / peak));
  return encode({ width, height, channels: 1, data });
}

/** A grid that no back end can hold comes of the modes or targets that were given, so it is bad input. */
function blameTheInput(error: Error): never {
  throw error instanceof LimitError ? new InputError(error.message) : error;
}

async function run(flags: NufftFlags): Promise<void> {
  await checkFlags(flags);
  const { type, eps: tolerance, sign, upsampling, modeOrder } = flags;
  const { problem, values, pointCount, batchShape, shape } = nufftInput({
    type,
    modes: flags.modes,
    points: await loadArray(flags.points),
    values: await loadArray(flags.values),
    targets: flags.targets === undefined ? undefined : await loadArray(flags.targets),
  });
  if (flags.png && (shape.length !== 2 || shape.includes(0)))
    throw new InputError(`--png needs a 2D result, not one of shape ${formatShape(shape)}`);
  const [batch, resultShape] = [countOf(batchShape), [...batchShape, ...shape]];
  const warnings: string[] = [];
  const onWarning = (message: string): void => {
    if (warnings.includes(message)) return;
    warnings.push(message);
    note(message, 'isobit: warning: ');
  };

  await runJob(
    flags,
    values.length / 2 + countOf(resultShape) <= SMALL_TRANSFORM,
    async (engine) => {
      const options = { tolerance, sign, upsampling, modeOrder, batch, onWarning };
      const [result, computeMs] = await timed(() =>
        transform(engine, { ...problem, values }, options),
      );
      await writeOutput(
        flags.out,
        writeNpy({ dtype: 'complex64', shape: resultShape, data: result }),
      );
      if (flags.png) await writeOutput(flags.png, pngOf(result, shape));
      const modes = problem.type === 3 ? [] : [problem.modes].flat();
      const targets = problem.type === 3 ? countOf(shape) : undefined;
      return {
        digest: await digest(result),
        computeMs,
        keys: { points: pointCount, modes, targets, batch, shape: resultShape, warnings },
        summary: [
          ['points', pointCount],
          targets === undefined ? ['modes', modes.join(' × ')] : ['targets', targets],
          ['result', `${flags.out}, complex64 of shape ${formatShape(resultShape)}`],
        ],
      };
    },
  ).catch(blameTheInput);
}
