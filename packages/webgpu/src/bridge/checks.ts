/** WebGPU reports a misuse later and spoils the work around it, so these look first. */
import {
  InputError,
  isTextureFormat,
  TEXTURE_FORMATS,
  type Direction,
  type TextureShape,
} from '@isobit/ir';
import { COPY_DST, COPY_SRC, RENDER_ATTACHMENT, TEXTURE_BINDING } from '../runtime/flags.ts';

const BUFFER_USAGE = { import: ['COPY_SRC', COPY_SRC], export: ['COPY_DST', COPY_DST] } as const;
const TEXTURE_USAGE = {
  import: ['TEXTURE_BINDING', TEXTURE_BINDING],
  export: ['RENDER_ATTACHMENT', RENDER_ATTACHMENT],
} as const;

export const FORMAT_ENDINGS = { f32: 'float', i32: 'sint', u32: 'uint' } as const;
const DRAWABLE = /^[rgba]+(8unorm(-srgb)?|(8|16|32)(float|sint|uint)|10a2u[a-z]+)$/;

function requireUsage(
  { usage }: GPUBuffer | GPUTexture,
  what: string,
  [name, flag]: readonly [string, number],
): void {
  if (!(usage & flag)) throw new InputError(`the ${what} must be created with the usage ${name}`);
}

export function checkBuffer(buffer: GPUBuffer, direction: Direction): number {
  if (typeof buffer?.mapAsync !== 'function')
    throw new InputError('this engine runs on WebGPU, so the buffer must be a GPUBuffer');
  requireUsage(buffer, 'GPUBuffer', BUFFER_USAGE[direction]);
  if (buffer.mapState !== 'unmapped') throw new InputError('the GPUBuffer must be unmapped');
  return buffer.size;
}

export function checkTexture(
  texture: GPUTexture,
  width: number,
  height: number,
  direction: Direction,
): TextureShape {
  if (typeof texture?.createView !== 'function')
    throw new InputError('this engine runs on WebGPU, so the texture must be a GPUTexture');
  if (texture.dimension !== '2d' || texture.depthOrArrayLayers !== 1 || texture.sampleCount !== 1)
    throw new InputError('the GPUTexture must be 2D, with one layer and one sample');
  if (texture.width !== width || texture.height !== height) {
    throw new InputError(
      `the texture is ${texture.width} by ${texture.height}, not ${width} by ${height}`,
    );
  }
  const { format } = texture;
  if (!isTextureFormat(format) || (direction === 'export' && !DRAWABLE.test(format))) {
    throw new InputError(
      `the texture must hold floats, integers or normalised bytes, not ${texture.format}`,
    );
  }
  requireUsage(texture, 'GPUTexture', TEXTURE_USAGE[direction]);
  const { scalar, bits } = TEXTURE_FORMATS[format];
  return { width, height, scalar, channels: bits.length };
}
