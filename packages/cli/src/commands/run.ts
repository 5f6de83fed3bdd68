import { createTexture, digest, type DeviceTexture, type HostArray } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { formatShape, writeNpy } from '@isobit/npy';
import type { WgslBinding, WgslKernel } from '@isobit/wgsl';
import { InvalidArgumentError, type Command } from 'commander';
import { resolve } from 'node:path';
import { wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { loadArray, type NamedArray } from '../npy-file.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { isPng, loadPng, pngOf } from '../png-file.ts';
import { contentsFrom, zeroedContents, type Contents } from '../run/arrays.ts';
import { checkDtype, savedAs } from '../run/dtypes.ts';
import { arrayFromImage, imageFromArray } from '../run/images.ts';
import { runnable, type Runnable } from '../run/module-kernel.ts';
import { samplerFrom } from '../run/samplers.ts';
import {
  arrayOfTexture,
  imageOfTexture,
  isWritten,
  sizeFor,
  textureFromFile,
  type TextureSetup,
} from '../run/textures.ts';
import { flagsToSet, settableIn, uniformsFrom } from '../run/uniforms.ts';
import { addShaderFlags, kernelsIn, type ShaderFlags } from '../shader-input.ts';

type Named<V = string> = ReadonlyMap<string, V>;
type NamedFlag = 'in' | 'out' | 'size' | 'format' | 'sampler' | 'dtype';

interface RunFlags extends JobFlags, ShaderFlags {
  readonly count?: readonly number[];
  readonly in?: Named;
  readonly out?: Named;
  readonly dtype?: Named;
  readonly uniform?: Named;
  readonly size?: Named<readonly number[]>;
  readonly format?: Named;
  readonly sampler?: Named;
}

/** The CPU is done with this many before a GPU has compiled the shader. */
const SMALL_COUNT = 0x10000;
const MOST_INVOCATIONS = 0x10000000;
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

const writtenBy = ({ bindings, textures }: WgslKernel): string[] =>
  [...bindings.filter(({ role }) => role === 'written'), ...textures.filter(isWritten)].map(
    ({ name }) => name,
  );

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

/** The uniforms that flags set, and the contents of every other binding. */
async function inputsOf(
  { bindings }: Runnable,
  flags: RunFlags,
  count: readonly number[],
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
      ? contentsFrom(await arrayIn(path, binding), binding)
      : zeroedContents(binding, count);
    if (role === 'uniform')
      uniforms[name] =
        binding.group === undefined && contents.numbers.length === 1
          ? contents.numbers[0]
          : contents.numbers;
    else buffers.set(name, contents);
  }
  return { uniforms, buffers };
}

async function arrayIn(name: string, binding: WgslBinding): Promise<NamedArray> {
  if (!isPng(name)) return loadArray(name);
  return { name, ...arrayFromImage(await loadPng(name), name, binding) };
}

async function texturesOf(kernel: WgslKernel, flags: RunFlags): Promise<Map<string, TextureSetup>> {
  const setups = new Map<string, TextureSetup>();
  for (const texture of kernel.textures) {
    const { name } = texture;
    const [path, size, format] = [
      flags.in?.get(name),
      flags.size?.get(name),
      flags.format?.get(name),
    ];
    if (path) setups.set(name, await textureFromFile(texture, path, { size, format }));
    else if (!isWritten(texture))
      throw new InputError(
        `the shader reads "${name}" (${texture.type}): give --in ${name}=FILE.png`,
      );
  }
  const inputs = Array.from(setups.values(), ({ size }) => size);
  for (const texture of kernel.textures) {
    if (texture.kind !== 'storage' || setups.has(texture.name)) continue;
    const { name, format, dimension } = texture;
    const size = flags.size?.get(name) ?? sizeFor(texture, flags.count, kernel.workgroup, inputs);
    setups.set(name, { format, dimension, size });
  }
  return setups;
}

/** One invocation for each texel of the first texture that is written, or else of the first of all. */
function usualCount({ textures }: WgslKernel, setups: Map<string, TextureSetup>): number[] {
  const texture = textures.find(isWritten) ?? textures[0];
  if (!texture) throw new InputError('give --count, as the shader has no texture to take it from');
  const [width, height = 1, depth = 1] = setups.get(texture.name)!.size;
  return [width, height, depth];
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
  const setups = await texturesOf(kernel, flags);
  const count = flags.count ?? usualCount(kernel, setups);
  const { uniforms, buffers } = await inputsOf(kernel, flags, count);
  for (const each of kernel.samplers)
    uniforms[each.name] = samplerFrom(each, flags.sampler?.get(each.name));
  const written = writtenBy(kernel);
  const invocations = count.reduce((a, b) => a * b);

  await runJob(
    flags,
    invocations <= SMALL_COUNT,
    async (engine) => {
      const textures = new Map<string, DeviceTexture>();
      const [results, computeMs] = await timed(() => {
        const uploads = [...buffers].map(([name, { numbers, type }]) => [
          name,
          engine.buffer(numbers, type as 'f32'),
        ]);
        for (const [name, setup] of setups) textures.set(name, createTexture(engine, setup));
        const given = Object.fromEntries([...uploads, ...textures]);
        const after = engine.run(kernel, count, { ...uniforms, ...given });
        return Promise.all(
          written.map((name) => textures.get(name)?.readValues() ?? after[name].read()),
        );
      });
      const computed = written.map(
        (name, at) =>
          buffers.get(name)?.toArray(results[at]) ??
          arrayOfTexture(textures.get(name)!, results[at]),
      );
      const arrays = computed.map((array, at) =>
        dtypes.has(written[at]) ? savedAs(written[at], array, dtypes.get(written[at])!) : array,
      );
      // All are encoded first, so that one which cannot be leaves every file as it was.
      const files = [...out].map(([name, path]) => {
        const [at, texture] = [written.indexOf(name), textures.get(name)];
        if (!isPng(path)) return [path, writeNpy(arrays[at])] as const;
        const image = texture
          ? imageOfTexture(texture, results[at], path)
          : imageFromArray(arrays[at], path);
        return [path, pngOf(image)] as const;
      });
      for (const [path, bytes] of files) await writeOutput(path, bytes);
      if (out.size === 0 && !flags.json)
        console.error(`Add --out NAME=FILE.${textures.size > 0 ? 'png' : 'npy'} to keep a result.`);
      const outputs = arrays.map(({ dtype, shape }, at) => ({ name: written[at], dtype, shape }));
      return {
        digest: await digest(...computed.map(({ data }) => data as HostArray)),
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
