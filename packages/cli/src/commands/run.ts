import { digest, type HostArray } from '@isobit/engine';
import { isPng, pngOf } from '@isobit/io/png';
import { dispatch, imageOfWritten, writtenBy } from '@isobit/io/run/dispatch';
import { checkDtype, savedAs } from '@isobit/io/run/dtypes';
import { runnable } from '@isobit/io/run/module-kernel';
import { MOST_INVOCATIONS, setUpRun, type Named, type RunRequest } from '@isobit/io/run/setup';
import { InputError } from '@isobit/ir';
import { formatShape, writeNpy } from '@isobit/npy';
import type { WgslKernel } from '@isobit/wgsl';
import { InvalidArgumentError, type Command } from 'commander';
import { resolve } from 'node:path';
import { wholeNumber } from '../flags.ts';
import { readInput } from '../input-file.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { addShaderFlags, kernelsIn, type ShaderFlags } from '../shader-input.ts';
import { note } from '../terminal.ts';

type NamedFlag = 'in' | 'out' | 'size' | 'format' | 'sampler' | 'dtype';

interface RunFlags extends JobFlags, ShaderFlags, RunRequest {
  readonly out?: Named;
  readonly dtype?: Named;
}

/** The CPU is done with this many before a GPU has compiled the shader. */
const SMALL_COUNT = 0x10000;
const NONE: Named<never> = new Map<string, never>();

function sides(text: string): number[] {
  const count = text.split(/[,x]/i).map(wholeNumber(0));
  if (count.length <= 3 && count.reduce((a, b) => a * b) <= MOST_INVOCATIONS) return count;
  throw new InvalidArgumentError(
    `Expected N, X,Y or X,Y,Z, and ${MOST_INVOCATIONS} in all at most.`,
  );
}

function pairIn(text: string, earlier: Named<unknown>): [name: string, value: string] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected a name, "=" and a value.');
  if (earlier.has(name)) throw new InvalidArgumentError(`"${name}" is given twice.`);
  return [name, value];
}

function withPair(text: string, earlier: Named = NONE): Named {
  return new Map(earlier).set(...pairIn(text, earlier));
}

function withSize(text: string, earlier: Named<number[]> = NONE): Named<number[]> {
  const [name, value] = pairIn(text, earlier);
  return new Map(earlier).set(name, sides(value));
}

export default function runCommand(command: Command): void {
  command
    .description('run a WGSL shader or a kernel on .npy and PNG files')
    .argument('<file>', 'a .wgsl file, or a JavaScript module that exports a kernel')
    .option(
      '--count <n>',
      "invocations, not workgroups: N, X,Y or X,Y,Z (default: a texture's size)",
      sides,
    )
    .option('--in <name=file...>', 'what a buffer, texture or uniform starts as', withPair)
    .option('--out <name=file...>', 'where to save a buffer or texture', withPair)
    .option(
      '--dtype <name=dtype...>',
      'save a result as another NumPy type, as in y=complex128',
      withPair,
    )
    .option('--uniform <name=numbers...>', 'set a uniform, as in params.size=640,480', withPair)
    .option('--size <name=sides...>', "a texture's width, height, and depth or layers", withSize)
    .option(
      '--format <name=format...>',
      "a sampled texture's format, as in rgba8unorm-srgb",
      withPair,
    )
    .option(
      '--sampler <name=modes...>',
      "a sampler's modes (default: linear,clamp-to-edge)",
      withPair,
    );
  addJobFlags(addShaderFlags(command)).action(run);
}

function checkNames(kernel: WgslKernel, flags: RunFlags): void {
  const { bindings, textures, samplers, host } = kernel;
  const namesOf = (list: readonly { name: string }[]): string[] => list.map(({ name }) => name);
  const check = (flag: NamedFlag, kind: string, allowed: string[]): void => {
    const unused = flag === 'out' || flag === 'dtype' ? [] : (host?.unused ?? []);
    const given = [...(flags[flag] ?? NONE).keys()];
    const stray = given.find((name) => !allowed.includes(name) && !unused.includes(name));
    if (stray === undefined) return;
    throw new InputError(`--${flag} ${stray}: expected ${kind} (${allowed.join(', ') || 'none'})`);
  };
  const written = textures.length > 0 ? 'a buffer or texture' : 'a buffer';
  check('in', 'a binding', namesOf([...bindings, ...textures]));
  check('out', `${written} that the shader writes`, writtenBy(kernel));
  check('dtype', `${written} that the shader writes`, writtenBy(kernel));
  check('size', 'a texture', namesOf(textures));
  check('format', 'a sampled texture', namesOf(textures.filter(({ kind }) => kind === 'sampled')));
  check('sampler', 'a sampler', namesOf(samplers));
}

async function run(file: string, flags: RunFlags): Promise<void> {
  const { out = NONE } = flags;
  for (const path of out.values()) await checkOutput(path, file);
  if (new Set([...out.values()].map((path) => resolve(path))).size < out.size)
    throw new InputError('two of the outputs name the same file');
  const kernel = runnable(
    file,
    await kernelsIn(file, flags, flags.count?.length as 1 | 2 | 3 | undefined),
  );
  checkNames(kernel, flags);
  const dtypes = new Map(
    [...(flags.dtype ?? NONE)].map(([name, text]) => [name, checkDtype(name, text)]),
  );
  const setup = await setUpRun(kernel, flags, { read: readInput, note });
  const invocations = setup.count.reduce((a, b) => a * b);

  await runJob(
    flags,
    invocations <= SMALL_COUNT,
    async (engine) => {
      const [computed, computeMs] = await timed(() => dispatch(engine, setup));
      const results = computed.map((each) => {
        const dtype = dtypes.get(each.name);
        return dtype ? { ...each, array: savedAs(each.name, each.array, dtype, note) } : each;
      });
      // All are encoded first, so that one which cannot be leaves every file as it was.
      const files = [...out].map(([name, path]) => {
        const result = results.find((each) => each.name === name)!;
        return [
          path,
          isPng(path) ? pngOf(imageOfWritten(result, path)) : writeNpy(result.array),
        ] as const;
      });
      for (const [path, bytes] of files) await writeOutput(path, bytes);
      if (out.size === 0 && !flags.json)
        console.error(
          `Add --out NAME=FILE.${setup.textures.size > 0 ? 'png' : 'npy'} to keep a result.`,
        );
      const outputs = results.map(({ name, array: { dtype, shape } }) => ({ name, dtype, shape }));
      return {
        digest: await digest(...computed.map(({ array }) => array.data as HostArray)),
        computeMs,
        keys: { count: invocations, outputs, hazards: kernel.hazards },
        summary: [
          ['invocations', invocations],
          ...outputs.map(({ name, dtype, shape }) => [name, `${dtype} ${formatShape(shape)}`]),
        ],
      };
    },
    [kernel],
  );
}
