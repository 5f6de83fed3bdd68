/** From files and settings by name to all that a kernel's run starts from. */
import { InputError } from '@isobit/ir';
import type { WgslBinding, WgslKernel } from '@isobit/wgsl';
import type { Host } from '../host.ts';
import { namedArray, type NamedArray } from '../named-array.ts';
import { isPng, readPng } from '../png.ts';
import { contentsFrom, zeroedContents, type Contents } from './arrays.ts';
import { arrayFromImage } from './images.ts';
import type { Runnable } from './module-kernel.ts';
import { samplerFrom } from './samplers.ts';
import { isWritten, sizeFor, textureFromFile, type TextureSetup } from './textures.ts';
import { flagsToSet, settableIn, uniformsFrom } from './uniforms.ts';

export type Named<V = string> = ReadonlyMap<string, V>;

export interface RunRequest {
  readonly count?: readonly number[];
  /** The name of the file that each starts as. */
  readonly in?: Named;
  readonly uniform?: Named;
  readonly size?: Named<readonly number[]>;
  readonly format?: Named;
  readonly sampler?: Named;
}

export interface RunSetup {
  readonly kernel: Runnable;
  readonly count: readonly number[];
  /** With the samplers. */
  readonly uniforms: Record<string, unknown>;
  readonly buffers: Named<Contents>;
  readonly textures: Named<TextureSetup>;
}

export const MOST_INVOCATIONS = 0x10000000;

/** The uniforms that are set by name, and the contents of every other binding. */
async function inputsOf(
  { bindings }: Runnable,
  request: RunRequest,
  count: readonly number[],
  host: Host,
): Promise<Pick<RunSetup, 'uniforms' | 'buffers'>> {
  const uniforms: Record<string, unknown> = uniformsFrom(request.uniform ?? new Map(), bindings);
  const buffers = new Map<string, Contents>();
  for (const binding of bindings) {
    const { name, role } = binding;
    const [path, isSet] = [request.in?.get(name), Object.hasOwn(uniforms, name)];
    if (path && isSet) throw new InputError(`"${name}" is given by both --in and --uniform`);
    if (isSet) continue;
    if (!path && role !== 'written') {
      const hint = flagsToSet(settableIn([binding])) || `--in ${name}=FILE.npy`;
      throw new InputError(`the shader reads "${name}" (${binding.type}): give ${hint}`);
    }
    const contents = path
      ? contentsFrom(await arrayIn(await host.read(path), path, binding), binding, host.note)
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

async function arrayIn(bytes: Uint8Array, name: string, binding: WgslBinding): Promise<NamedArray> {
  if (!isPng(name)) return namedArray(bytes, name);
  return { name, ...arrayFromImage(await readPng(bytes, name), name, binding) };
}

async function texturesOf(
  kernel: WgslKernel,
  request: RunRequest,
  host: Host,
): Promise<Map<string, TextureSetup>> {
  const setups = new Map<string, TextureSetup>();
  for (const texture of kernel.textures) {
    const { name } = texture;
    const [path, size, format] = [
      request.in?.get(name),
      request.size?.get(name),
      request.format?.get(name),
    ];
    if (path)
      setups.set(
        name,
        await textureFromFile(texture, await host.read(path), path, { size, format }),
      );
    else if (!isWritten(texture))
      throw new InputError(
        `the shader reads "${name}" (${texture.type}): give --in ${name}=FILE.png`,
      );
  }
  const inputs = Array.from(setups.values(), ({ size }) => size);
  for (const texture of kernel.textures) {
    if (texture.kind !== 'storage' || setups.has(texture.name)) continue;
    const { name, format, dimension } = texture;
    const size =
      request.size?.get(name) ?? sizeFor(texture, request.count, kernel.workgroup, inputs);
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

export async function setUpRun(
  kernel: Runnable,
  request: RunRequest,
  host: Host,
): Promise<RunSetup> {
  const textures = await texturesOf(kernel, request, host);
  const count = request.count ?? usualCount(kernel, textures);
  const { uniforms, buffers } = await inputsOf(kernel, request, count, host);
  for (const each of kernel.samplers)
    uniforms[each.name] = samplerFrom(each, request.sampler?.get(each.name));
  return { kernel, count, uniforms, buffers, textures };
}
