/** Turns a call with textures and samplers into one with buffers and uniforms. */
import {
  clampsUniform,
  GIVEN_EXTENT,
  sizeUniform,
  startsUniform,
  wordsTypeOf,
  type Kernel,
  type OverTexels,
  type SampledDeclaration,
  type SamplerTraits,
  type StorageDeclaration,
  type TextureTraits,
} from '@isobit/ir';
import {
  extentOf,
  isOnDevice,
  refuse,
  repeatsOf,
  type Count,
  type UntypedArguments,
} from '../arguments.ts';
import type { DeviceBuffer } from '../buffer.ts';
import { withRanges } from '../ranges.ts';
import type { Runner } from '../runner.ts';
import { sizeAt, viewProblem, volumeOf } from './geometry.ts';
import { checkSampler } from './samplers.ts';
import { DeviceTexture } from './texture.ts';
import { variantOf } from './variants.ts';

interface Use {
  readonly name: string;
  readonly texture: DeviceTexture;
  readonly declaration: SampledDeclaration | StorageDeclaration;
}

/** Running over a texture's texels pays unless most of them have no invocation. */
const MOST_TEXELS_PER_INVOCATION = 8;

const isWritten = ({ declaration }: Use): boolean =>
  declaration.kind === 'storage' && declaration.access !== 'read';

function problemWith({ texture, declaration }: Use): string | undefined {
  const { format, info, geometry, mipLevelCount } = texture;
  if (declaration.kind === 'sampled') {
    const { sampleType } = declaration;
    if (sampleType !== (sampleType === 'depth' ? info.aspect : info.scalar))
      return `it is read as ${sampleType}, which ${format} does not hold`;
  } else if (format !== declaration.format)
    return `it is declared as ${declaration.format}, not ${format}`;
  else if (mipLevelCount > 1)
    return 'a storage texture has one level, so choose it with view({ baseMipLevel, mipLevelCount: 1 })';
  return viewProblem(declaration.dimension, geometry);
}

function overlap(a: DeviceTexture, b: DeviceTexture): boolean {
  const rangesOf = ({ geometry }: DeviceTexture): number[][] =>
    geometry.starts.map((start, level) => [start, start + volumeOf(sizeAt(geometry, level))]);
  return (
    a.texels.sharesMemoryWith(b.texels) &&
    rangesOf(a).some(([from, to]) => rangesOf(b).some(([start, end]) => start < to && from < end))
  );
}

function checkApart(kernel: Kernel, uses: readonly Use[]): void {
  for (const written of uses.filter(isWritten)) {
    const rival = uses.find((use) => use !== written && overlap(use.texture, written.texture));
    if (!rival) continue;
    refuse(
      kernel,
      `"${written.name}" and "${rival.name}" share texels, and those are written; use other levels or layers, or a second texture`,
    );
  }
}

/** How many invocations fill the targets, if the call can run that way. */
function texelCount(
  { targets, axes }: OverTexels,
  extent: readonly number[],
  uses: readonly Use[],
): number | undefined {
  const [size, ...others] = uses.flatMap(({ name, texture }) =>
    targets.includes(name) ? [texture.geometry.size] : [],
  );
  const fits =
    others.every((other) => String(other) === String(size)) &&
    extent.slice(axes).every((side) => side === 1) &&
    volumeOf(size) <= MOST_TEXELS_PER_INVOCATION * extent[0] * extent[1] * extent[2];
  return fits ? volumeOf(size) : undefined;
}

export function dispatchWithTextures(
  runner: Runner,
  source: Kernel,
  count: Count,
  args: UntypedArguments,
): Record<string, DeviceBuffer> {
  const declarations = source.host!.textures!;
  const uses: Use[] = [];
  const traits = {
    textures: new Map<string, TextureTraits>(),
    samplers: new Map<string, SamplerTraits>(),
  };
  const added = new Map<string, unknown>();
  for (const declaration of declarations) {
    const { name } = declaration;
    const given = Object.hasOwn(args, name) ? args[name] : undefined;
    if (declaration.kind === 'sampler') {
      const sampler = checkSampler(given, declaration.isComparison, (problem) =>
        refuse(source, `"${name}" ${problem}`),
      );
      traits.samplers.set(name, sampler.traits);
      added.set(clampsUniform(name), sampler.clamps);
      continue;
    }
    if (!(given instanceof DeviceTexture)) {
      const hint = given === undefined ? 'it is missing' : 'make one with createTexture()';
      refuse(source, `"${name}" must be a texture; ${hint}`);
    }
    runner.queue.use(given.texels.lease, `kernel "${source.name}": "${name}"`);
    uses.push({ name, texture: given, declaration });
    const problem = problemWith(uses.at(-1)!);
    if (problem) refuse(source, `"${name}": ${problem}`);
    const { size, starts } = given.geometry;
    added.set(sizeUniform(name), size);
    if (declaration.kind === 'storage') continue;
    traits.textures.set(name, { format: given.format, levels: starts.length });
    added.set(name, given.texels.as(wordsTypeOf(given.info)));
    for (let first = 0; first < starts.length; first += 4)
      added.set(startsUniform(name, first / 4), [...starts.slice(first), 0, 0, 0].slice(0, 4));
  }
  checkApart(source, uses);

  const variant = variantOf(source, traits);
  const extent = extentOf(source, count);
  const isPlain = !isOnDevice(count) && repeatsOf(source, count) === 1;
  const texels = isPlain && variant.overTexels && texelCount(variant.overTexels, extent, uses);
  const kernel = texels ? variant.overTexels!.kernel : variant.kernel;
  added.set(GIVEN_EXTENT, extent);
  const isTaken = (name: string): boolean =>
    [...kernel.uniforms, ...kernel.memories].some((each) => each.name === name);
  const isOrdinary = (name: string): boolean => !declarations.some((each) => each.name === name);

  const stored = uses.filter(
    ({ name, declaration }) => declaration.kind === 'storage' && isTaken(name),
  );
  const ranges = stored.map((use) => {
    const { texels: buffer, geometry, info } = use.texture;
    const isShared =
      isWritten(use) &&
      uses.some((other) => other !== use && other.texture.texels.sharesMemoryWith(buffer));
    const [start, length] = [geometry.starts[0] * info.words, volumeOf(geometry.size) * info.words];
    return { buffer, start, length, isWritten: isWritten(use), isShared };
  });
  return withRanges(runner, ranges, (buffers) => {
    stored.forEach(({ name, texture }, k) =>
      added.set(name, buffers[k].as(wordsTypeOf(texture.info))),
    );
    const given = Object.fromEntries([
      ...Object.entries(args).filter(([name]) => isOrdinary(name)),
      ...[...added].filter(([name]) => isTaken(name)),
    ]);
    const results = runner.run(kernel, texels || count, given);
    return Object.fromEntries(Object.entries(results).filter(([name]) => isOrdinary(name)));
  });
}
