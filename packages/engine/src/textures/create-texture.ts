import {
  checkOptionNames,
  formatNamed,
  InputError,
  u32,
  type TextureDimension,
  type TextureFormat,
} from '@isobit/ir';
import { Engine } from '../engine.ts';
import { textureSupport } from '../texture-support.ts';
import { dispatchWithTextures } from './dispatch.ts';
import {
  mostLevelsOf,
  regionIn,
  shapeProblem,
  sizeAt,
  tripleOf,
  volumeOf,
  wholeIn,
  type TextureExtent,
} from './geometry.ts';
import { isPixels, type TexelData } from './host-data.ts';
import { checkDimension, DeviceTexture, uploaded } from './texture.ts';
import { typicalOf } from './variants.ts';

export interface TextureOptions {
  /** The default is `rgba8unorm`. */
  readonly format?: TextureFormat;
  /** It may be left out if `data` is an image. */
  readonly size?: TextureExtent;
  /** The default is `2d`, or `2d-array` if there are several layers. */
  readonly dimension?: TextureDimension;
  /** The default is 1. */
  readonly mipLevelCount?: number;
  /** The first level's texels, as `write` takes them. All others start as zero. */
  readonly data?: TexelData;
}

/** A texture for kernels to load, sample and store. Free it with `dispose` or `engine.scope`. */
export function createTexture(engine: Engine, options: TextureOptions): DeviceTexture {
  if (!(engine instanceof Engine)) throw new InputError('the first argument must be an engine');
  checkOptionNames('createTexture', options, [
    'format',
    'size',
    'dimension',
    'mipLevelCount',
    'data',
  ]);
  Object.assign(textureSupport, { dispatch: dispatchWithTextures, typicalOf });
  const { data } = options;
  const format = formatNamed(options.format ?? 'rgba8unorm');
  const ownSize = isPixels(data) ? [data.width, data.height] : undefined;
  const size = tripleOf('the size', options.size ?? ownSize, 1, 1);
  const { dimension = size[2] > 1 ? '2d-array' : '2d' } = options;
  checkDimension(dimension);
  const problem = shapeProblem(dimension, size);
  if (problem) throw new InputError(problem);
  if (ownSize && ownSize[0] !== size[0])
    throw new InputError(`the image is ${ownSize[0]} wide, and the texture ${size[0]}`);
  const levels = wholeIn(
    'mipLevelCount',
    options.mipLevelCount ?? 1,
    1,
    mostLevelsOf(dimension, size),
  );

  let total = 0;
  const starts = Array.from({ length: levels }, (_, level) => {
    const start = total;
    total += volumeOf(sizeAt({ dimension, size }, level));
    return start;
  });
  const geometry = { dimension, size, starts };
  return engine.scope(() => {
    const first = data === undefined ? undefined : uploaded(engine, data, format, size, {});
    if (first && levels === 1) return new DeviceTexture(engine, first, format, geometry);
    const texels = engine.allocate(u32, total * format.words);
    const texture = new DeviceTexture(engine, texels, format, geometry);
    if (first) texture.place(first, regionIn(geometry, {}));
    return texture;
  });
}
