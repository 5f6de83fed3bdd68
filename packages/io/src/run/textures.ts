/** A shader's textures, from and to PNG and `.npy` files. */
import type { DeviceTexture, HostArray, TextureOptions } from '@isobit/engine';
import {
  axesOf,
  formatNamed,
  InputError,
  isCube,
  isLayered,
  roundUp,
  type FormatInfo,
  type TextureFormat,
} from '@isobit/ir';
import { formatShape, type NpyArray } from '@isobit/npy';
import type { WgslTexture } from '@isobit/wgsl';
import { namedArray } from '../named-array.ts';
import { isPng, readPng } from '../png.ts';
import { whiteOf, withChannels } from './images.ts';

export type TextureSetup = TextureOptions & { readonly size: readonly number[] };

interface Texels {
  readonly size: readonly number[];
  readonly channels: number;
  readonly data: ArrayLike<number>;
}

const DTYPES = { f32: 'float32', i32: 'int32', u32: 'uint32' } as const;
const UNSIGNED = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array };
const SIGNED = { 8: Int8Array, 16: Int16Array, 32: Int32Array };

export const isWritten = (texture: WgslTexture): boolean =>
  texture.kind === 'storage' && texture.access !== 'read';

/** How many axes an array of its texels has, apart from the channels. */
const rankOf = ({ dimension }: Pick<WgslTexture, 'dimension'>): number =>
  isLayered(dimension) || isCube(dimension) ? 3 : axesOf(dimension);

const isSamples = (data: unknown): boolean =>
  data instanceof Uint8Array || data instanceof Uint16Array;

async function texelsIn(bytes: Uint8Array, path: string, texture: WgslTexture): Promise<Texels> {
  if (isPng(path)) {
    const { width, height, channels, data } = await readPng(bytes, path);
    const isStack = isCube(texture.dimension) && height % width === 0;
    return { size: isStack ? [width, width, height / width] : [width, height, 1], channels, data };
  }
  const { dtype, shape, data } = namedArray(bytes, path);
  const rank = rankOf(texture);
  const [channels = 1, ...extra] = shape.slice(rank);
  if (shape.length < rank || extra.length > 0 || channels > 4 || dtype.startsWith('complex')) {
    const axes = ['layers', 'height', 'width'].slice(-rank).join(', ');
    throw new InputError(
      `${path} is ${dtype} ${formatShape(shape)}, but "${texture.name}" is ${texture.type}: expected real numbers of shape (${axes}) or (${axes}, channels)`,
    );
  }
  const numbers = dtype.endsWith('int64') ? Float64Array.from(data as BigInt64Array, Number) : data;
  return { size: shape.slice(0, rank).toReversed(), channels, data: numbers as ArrayLike<number> };
}

/** One that holds the file's numbers exactly. */
function usualFormat(texture: WgslTexture, { channels, data }: Texels): TextureFormat {
  if (texture.kind === 'storage') return texture.format;
  const { sampleType } = texture;
  if (sampleType === 'depth') return 'depth32float';
  const letters = channels === 1 ? 'r' : channels === 2 ? 'rg' : 'rgba';
  if (sampleType !== 'f32') return `${letters}32${sampleType === 'u32' ? 'uint' : 'sint'}`;
  if (!isSamples(data)) return `${letters}32float`;
  return `${letters}${data instanceof Uint8Array ? 8 : 16}unorm`;
}

/** Bytes and shorts are samples, which a format of floats sees as 0 to 1. */
function dataFor(format: FormatInfo, { channels, data }: Texels, path: string): ArrayBufferView {
  const { name, bits, encoding } = format;
  const counts = [channels, bits.length] as const;
  if (format.isSrgb || (name.endsWith('8unorm') && data instanceof Uint8Array)) {
    const white = isSamples(data) ? whiteOf(data) : 1;
    const byteOf = (value: number): number => (value * 0xff) / white;
    const bytes = withChannels(Uint8ClampedArray, data, counts, 0xff, byteOf);
    return format.isBgra ? bytes.map((_, at) => bytes[at % 2 ? at : at ^ 2]) : bytes;
  }
  if (format.scalar === 'f32') {
    const white = isSamples(data) ? whiteOf(data) : 1;
    return withChannels(Float32Array, data, counts, 1, (value) => value / white);
  }
  const integers = withChannels(Float64Array, data, counts, 1);
  const stray = integers.find((value, at) => {
    const range = 2 ** bits[at % bits.length];
    const least = encoding === 'sint' ? -range / 2 : 0;
    return !(Number.isInteger(value) && value >= least && value < least + range);
  });
  if (stray !== undefined) throw new InputError(`${path} has ${stray}, which ${name} cannot hold`);
  if (name !== 'rgb10a2uint')
    return new (encoding === 'sint' ? SIGNED : UNSIGNED)[bits[0] as 8](integers);
  return new Uint32Array(integers.length / 4).map((_, at) =>
    integers.subarray(4 * at, 4 * at + 4).reduceRight((word, value) => word * 1024 + value),
  );
}

export async function textureFromFile(
  texture: WgslTexture,
  bytes: Uint8Array,
  path: string,
  given: { readonly size?: readonly number[]; readonly format?: string },
): Promise<TextureSetup> {
  const texels = await texelsIn(bytes, path, texture);
  const { size = texels.size } = given;
  const volumes = [size, texels.size].map((sides) => sides.reduce((a, b) => a * b));
  if (volumes[0] !== volumes[1] || (size[0] !== texels.size[0] && rankOf(texture) > 1)) {
    throw new InputError(
      `--size ${texture.name}: ${path} is ${texels.size.join(' × ')}, which cannot be cut into layers of ${size.join(' × ')}`,
    );
  }
  const format = formatNamed(given.format ?? usualFormat(texture, texels));
  const data = dataFor(format, texels, path);
  return { format: format.name, dimension: texture.dimension, size, data };
}

/** The count, or the size of an input for which it has been rounded up to whole workgroups. */
export function sizeFor(
  texture: WgslTexture,
  count: readonly number[] | undefined,
  workgroup: readonly number[],
  inputs: readonly (readonly number[])[],
): readonly number[] {
  const rounded = (size: readonly number[]): string =>
    String(workgroup.map((side, axis) => roundUp(size[axis] ?? 1, side)));
  const size = inputs.find((each) => !count || rounded(each) === rounded(count)) ?? count;
  if (size && (size.length > 1 || rankOf(texture) === 1)) return size.slice(0, rankOf(texture));
  throw new InputError(`"${texture.name}" needs a size: give --size ${texture.name}=WIDTH,HEIGHT`);
}

export function arrayOfTexture(texture: DeviceTexture, values: HostArray): NpyArray {
  const { scalar, bits } = formatNamed(texture.format);
  const sides = [texture.depthOrArrayLayers, texture.height, texture.width].slice(-rankOf(texture));
  return {
    dtype: DTYPES[scalar],
    shape: bits.length > 1 ? [...sides, bits.length] : sides,
    data: values,
  };
}
