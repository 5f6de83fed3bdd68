/** Between a renderer's 2D texture and one of the engine's, by way of the values that a shader reads. */
import {
  InputError,
  isTextureFormat,
  vectorOf,
  type TextureFormat,
  type TextureShape,
} from '@isobit/ir';
import type { Engine } from '../engine.ts';
import { decoded, encoded } from '../textures/channels.ts';
import { createTexture } from '../textures/create-texture.ts';
import { formatSize, regionIn } from '../textures/geometry.ts';
import { DeviceTexture } from '../textures/texture.ts';
import { checkOptionNames, checkOwn } from './exchange.ts';
import {
  exportTexture,
  importTexture,
  shapeFor,
  type SizedTexture,
  type TextureSource,
} from './textures.ts';

export interface ImportImageOptions {
  /** That of a new texture. The default is a `GPUTexture`'s own, or else one of 32-bit channels. */
  readonly format?: TextureFormat;
  /** Takes the texels in its first level, in place of a new texture. */
  readonly out?: DeviceTexture;
}

const ENDINGS = { f32: 'float', i32: 'sint', u32: 'uint' } as const;

function formatOf(source: TextureSource, { scalar, channels }: TextureShape): TextureFormat {
  const { format } = ('texture' in source ? source.texture : source) as { format?: string };
  if (isTextureFormat(format)) return format;
  return `${channels === 1 ? 'r' : channels === 2 ? 'rg' : 'rgba'}32${ENDINGS[scalar]}`;
}

function checkOurs(engine: Engine, ours: DeviceTexture, what: string, theirs?: TextureShape): void {
  if (!(ours instanceof DeviceTexture))
    throw new InputError(`${what} must be a texture from createTexture()`);
  checkOwn(engine, ours.texels, what);
  const { width, height, depthOrArrayLayers, info } = ours;
  if (depthOrArrayLayers > 1)
    throw new InputError(`${what} must have one layer: choose it with view()`);
  if (
    theirs &&
    (theirs.width !== width || theirs.height !== height || theirs.scalar !== info.scalar)
  ) {
    throw new InputError(
      `${what} is ${formatSize([width, height])} of ${info.scalar}, and your texture ${formatSize([theirs.width, theirs.height])} of ${theirs.scalar}`,
    );
  }
}

/**
 * Copies your texture into one that kernels can sample, on the device. Channels go by value, so the
 * formats may differ. `out` may be a view of one level and layer, such as a cube's face.
 */
export function importImage(
  engine: Engine,
  source: TextureSource,
  options: ImportImageOptions = {},
): DeviceTexture {
  const shape = shapeFor(engine, source, 'import');
  checkOptionNames(options, ['format', 'out']);
  if (options.out !== undefined && options.format !== undefined)
    throw new InputError('give out or format, not both');
  return engine.scope(() => {
    const format = options.format ?? formatOf(source, shape);
    const ours =
      options.out ?? createTexture(engine, { format, size: [shape.width, shape.height] });
    checkOurs(engine, ours, options.out ? 'out' : `a texture of ${format}`, shape);
    const channels = importTexture(engine, source, vectorOf(shape.scalar, shape.channels));
    ours.place(encoded(engine, channels, ours.info), regionIn(ours.geometry, {}));
    return ours;
  });
}

/**
 * Copies the first level of one of the engine's textures to yours, or to a new one of 32-bit
 * channels. The source may be a view of one level and layer.
 */
export function exportImage<T extends GPUTexture | WebGLTexture = GPUTexture | WebGLTexture>(
  engine: Engine,
  source: DeviceTexture,
  options: { readonly out?: TextureSource<T> } = {},
): SizedTexture<T> {
  checkOptionNames(options, ['out']);
  const { out } = options;
  const shape = out === undefined ? undefined : shapeFor(engine, out, 'export');
  checkOurs(engine, source, 'the source', shape);
  return engine.scope(() => {
    const words = source.take(regionIn(source.geometry, {}));
    const channels = decoded(engine, words, source.info, shape?.channels);
    return exportTexture<T>(engine, channels, out ? { out } : { width: source.width });
  });
}
