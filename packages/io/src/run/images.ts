/** Between images and the arrays that fill a shader's buffers and textures. */
import { InputError, lanesOf, scalarOf } from '@isobit/ir';
import { formatShape, type NpyArray } from '@isobit/npy';
import type { WgslBinding } from '@isobit/wgsl';
import type { Image } from '../png.ts';

export const whiteOf = (data: ArrayLike<unknown>): number =>
  data instanceof Uint16Array ? 0xffff : 0xff;

/** The first `channels` of each element. Those that the source lacks are as in (0, 0, 0, `opaque`). */
export function withChannels<A extends { length: number; [index: number]: number }>(
  Holder: new (length: number) => A,
  source: ArrayLike<number>,
  [held, channels]: readonly [number, number],
  opaque: number,
  convert: (value: number) => number = (value) => value,
): A {
  const result = new Holder((source.length / held) * channels);
  for (let at = 0; at < result.length; at++) {
    const channel = at % channels;
    const spare = channel === 3 ? opaque : 0;
    result[at] =
      channel < held ? convert(source[((at - channel) / channels) * held + channel]) : spare;
  }
  return result;
}

/** A `u32` holds a pixel's four bytes. Any other element holds its first channels, floats from 0 to 1. */
export function arrayFromImage(image: Image, path: string, binding: WgslBinding): NpyArray {
  const { shape } = binding;
  const element = typeof shape !== 'string' && 'element' in shape ? shape.element : undefined;
  if (typeof element !== 'string')
    throw new InputError(
      `${path}: an image fills an array of numbers or vectors, not ${binding.type}`,
    );
  const { width, height, data } = image;
  const white = whiteOf(data);
  if (element === 'u32') {
    const bytes = Uint8Array.from(data, (sample) => Math.round((sample * 0xff) / white));
    return { dtype: 'uint32', shape: [height, width], data: new Uint32Array(bytes.buffer) };
  }
  const lanes = lanesOf(element);
  const scale = scalarOf(element).startsWith('f') ? white : 1;
  const [dtype, Holder] =
    scalarOf(element) === 'f64'
      ? (['float64', Float64Array] as const)
      : (['float32', Float32Array] as const);
  return {
    dtype,
    shape: [height, width, ...(lanes > 1 ? [lanes] : [])],
    data: withChannels<Float32Array | Float64Array>(
      Holder,
      data,
      [4, lanes],
      0,
      (sample) => sample / scale,
    ),
  };
}

/** Floats are clamped to 0 and 1, and integers must fit. Two channels are red and green. */
export function imageOf(
  path: string,
  values: ArrayLike<number>,
  [width, height]: readonly number[],
  { isFloat, isDeep }: { isFloat: boolean; isDeep: boolean },
): Image {
  const held = values.length / (width * height);
  const [Holder, white] = isDeep ? [Uint16Array, 0xffff] : [Uint8Array, 0xff];
  const sampleOf = (value: number): number => {
    if (isFloat) return Math.round(Math.min(Math.max(value, 0), 1) * white);
    if (value >= 0 && value <= white) return value;
    throw new InputError(`${path} holds 0 to ${white}, not ${value}; save a .npy file instead`);
  };
  const channels = held === 2 ? 3 : held;
  const data = withChannels<Image['data']>(Holder, values, [held, channels], white, sampleOf);
  return { width, height, channels, data };
}

export function imageFromArray({ dtype, shape, data }: NpyArray, path: string): Image {
  const [height, width, channels = 1] = shape;
  if (shape.length < 2 || shape.length > 3 || channels > 4 || width * height === 0) {
    throw new InputError(
      `${path}: an array of shape ${formatShape(shape)} is no image; give --count X,Y, or start it from one with --in`,
    );
  }
  if (dtype === 'uint32' && shape.length === 2) {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    return { width, height, channels: 4, data: bytes };
  }
  const form = { isFloat: dtype.startsWith('float'), isDeep: dtype === 'uint16' };
  const numbers = dtype.endsWith('int64') ? Float64Array.from(data as BigInt64Array, Number) : data;
  return imageOf(path, numbers as ArrayLike<number>, [width, height], form);
}
