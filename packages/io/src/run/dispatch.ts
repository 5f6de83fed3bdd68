import { createTexture, type Engine, type HostArray } from '@isobit/engine';
import { formatNamed, type TextureFormat } from '@isobit/ir';
import type { NpyArray } from '@isobit/npy';
import type { WgslKernel } from '@isobit/wgsl';
import type { Image } from '../png.ts';
import { imageFromArray, imageOf } from './images.ts';
import type { RunSetup } from './setup.ts';
import { arrayOfTexture, isWritten } from './textures.ts';

/** A buffer or texture after a run. */
export interface Written {
  readonly name: string;
  /** As it was read, with any padding. */
  readonly values: HostArray;
  readonly array: NpyArray;
  readonly texture?: { readonly width: number; readonly format: TextureFormat };
}

export const writtenBy = ({ bindings, textures }: WgslKernel): string[] =>
  [...bindings.filter(({ role }) => role === 'written'), ...textures.filter(isWritten)].map(
    ({ name }) => name,
  );

export function dispatch(
  engine: Engine,
  { kernel, count, uniforms, buffers, textures }: RunSetup,
): Promise<Written[]> {
  const uploads = [...buffers].map(([name, { numbers, type }]) => [
    name,
    engine.buffer(numbers, type as 'f32'),
  ]);
  const made = new Map([...textures].map(([name, setup]) => [name, createTexture(engine, setup)]));
  const after = engine.run(kernel, count, {
    ...uniforms,
    ...Object.fromEntries([...uploads, ...made]),
  });
  return Promise.all(
    writtenBy(kernel).map(async (name): Promise<Written> => {
      const texture = made.get(name);
      const values = await (texture?.readValues() ?? after[name].read());
      if (!texture) return { name, values, array: buffers.get(name)!.toArray(values) };
      const { width, format } = texture;
      return { name, values, array: arrayOfTexture(texture, values), texture: { width, format } };
    }),
  );
}

/** A texture's layers are stacked from the top down. */
export function imageOfWritten({ values, array, texture }: Written, path: string): Image {
  if (!texture) return imageFromArray(array, path);
  const { scalar, bits } = formatNamed(texture.format);
  const size = [texture.width, values.length / bits.length / texture.width];
  const form = { isFloat: scalar === 'f32', isDeep: bits[0] > 8 };
  return imageOf(path, values as ArrayLike<number>, size, form);
}
