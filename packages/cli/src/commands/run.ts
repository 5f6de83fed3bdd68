import { digest, type HostArray } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { formatShape, writeNpy } from '@isobit/npy';
import type { WgslKernel } from '@isobit/wgsl';
import { InvalidArgumentError, type Command } from 'commander';
import { resolve } from 'node:path';
import { wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { loadArray } from '../npy-file.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { contentsFrom, zeroedContents, type Contents } from '../run/arrays.ts';
import { flagsToSet, settableIn, uniformsFrom } from '../run/uniforms.ts';
import { addShaderFlags, readShader, type ShaderFlags } from '../shader-input.ts';

type Named = ReadonlyMap<string, string>;

interface RunFlags extends JobFlags, ShaderFlags {
  readonly count: readonly number[];
  readonly in?: Named;
  readonly out?: Named;
  readonly uniform?: Named;
}

/** The CPU is done with this many before a GPU has compiled the shader. */
const SMALL_COUNT = 0x10000;
const MOST_INVOCATIONS = 0x10000000;
const NONE: Named = new Map();

function sides(text: string): number[] {
  const count = text.split(/[,x]/i).map(wholeNumber(0));
  if (count.length <= 3 && count.reduce((a, b) => a * b) <= MOST_INVOCATIONS) return count;
  throw new InvalidArgumentError(
    `Expected N, X,Y or X,Y,Z, and ${MOST_INVOCATIONS} in all at most.`,
  );
}

function withPair(text: string, earlier: Named = NONE): Named {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected a name, "=" and a value.');
  if (earlier.has(name)) throw new InvalidArgumentError(`"${name}" is given twice.`);
  return new Map(earlier).set(name, value);
}

export default function runCommand(command: Command): void {
  command
    .description('run a WGSL compute shader on .npy files')
    .argument('<file>', 'the shader')
    .requiredOption('--count <n>', 'invocations, not workgroups: N, X,Y or X,Y,Z', sides)
    .option('--in <name=file.npy...>', 'what a buffer or uniform starts as', withPair)
    .option('--out <name=file.npy...>', 'where to save a buffer', withPair)
    .option('--uniform <name=numbers...>', 'set a uniform, as in params.size=640,480', withPair);
  addJobFlags(addShaderFlags(command)).action(run);
}

function checkNames({ bindings, host }: WgslKernel, flags: RunFlags): void {
  const check = (flag: 'in' | 'out', allowed: string[]): void => {
    const stray = [...(flags[flag] ?? NONE).keys()].find((name) => !allowed.includes(name));
    if (stray === undefined) return;
    const kind = flag === 'in' ? 'a binding' : 'a buffer that the shader writes';
    throw new InputError(`--${flag} ${stray}: expected ${kind} (${allowed.join(', ') || 'none'})`);
  };
  check('in', [...bindings.map(({ name }) => name), ...(host?.unused ?? [])]);
  check(
    'out',
    bindings.flatMap(({ name, role }) => (role === 'written' ? name : [])),
  );
}

/** The uniforms that flags set, and the contents of every other binding. */
async function inputsOf(
  { bindings }: WgslKernel,
  flags: RunFlags,
): Promise<{ uniforms: Record<string, unknown>; buffers: Map<string, Contents> }> {
  const uniforms: Record<string, unknown> = uniformsFrom(flags.uniform ?? NONE, bindings);
  const buffers = new Map<string, Contents>();
  for (const binding of bindings) {
    const { name, role } = binding;
    const [path, isSet] = [flags.in?.get(name), Object.hasOwn(uniforms, name)];
    if (path && isSet) throw new InputError(`"${name}" is given by both --in and --uniform`);
    if (isSet) continue;
    if (!path && role !== 'written') {
      const hint = flagsToSet(settableIn([binding])) || `--in ${name}=FILE.npy`;
      throw new InputError(`the shader reads "${name}" (${binding.type}): give ${hint}`);
    }
    const contents = path
      ? contentsFrom(await loadArray(path), binding)
      : zeroedContents(binding, flags.count);
    if (role === 'uniform') uniforms[name] = contents.words;
    else buffers.set(name, contents);
  }
  return { uniforms, buffers };
}

async function run(file: string, flags: RunFlags): Promise<void> {
  const { count, out = NONE } = flags;
  for (const path of out.values()) await checkOutput(path, file);
  if (new Set([...out.values()].map((path) => resolve(path))).size < out.size)
    throw new InputError('two of the outputs name the same file');
  const kernel = await readShader(file, flags, count.length as 1 | 2 | 3);
  checkNames(kernel, flags);
  const { uniforms, buffers } = await inputsOf(kernel, flags);
  const written = kernel.bindings.filter(({ role }) => role === 'written').map(({ name }) => name);
  const invocations = count.reduce((a, b) => a * b);

  await runJob(
    flags,
    invocations <= SMALL_COUNT,
    async (engine) => {
      const [results, computeMs] = await timed(() => {
        const uploads = [...buffers].map(([name, { words }]) => [name, engine.buffer(words)]);
        const after = engine.run(kernel, count, { ...uniforms, ...Object.fromEntries(uploads) });
        return Promise.all(written.map((name) => after[name].read()));
      });
      const arrays = written.map((name, at) => buffers.get(name)!.toArray(results[at]));
      for (const [name, path] of out)
        await writeOutput(path, writeNpy(arrays[written.indexOf(name)]));
      if (out.size === 0 && !flags.json) console.error('Add --out NAME=FILE.npy to keep a result.');
      const outputs = arrays.map(({ dtype, shape }, at) => ({ name: written[at], dtype, shape }));
      return {
        digest: await digest(...arrays.map(({ data }) => data as HostArray)),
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
