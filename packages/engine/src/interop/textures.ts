import {
  InputError,
  isNarrow,
  isWide,
  lanesOf,
  LimitError,
  scalarOf,
  type Bridge,
  type Direction,
  type NumericType,
  type TextureShape,
  type TypeLike,
} from '@isobit/ir';
import { checkPlain, type DeviceBuffer } from '../buffer.ts';
import { numericType } from '../host-arrays.ts';
import type { Engine } from '../engine.ts';
import {
  bridgeOf,
  checkOptionNames,
  checkOwn,
  checkWhole,
  exchange,
  importElements,
  type ImportOptions,
} from './exchange.ts';

/** A 2D texture, in which element `e` is texel `(e % width, floor(e / width))`. */
export interface SizedTexture<T = GPUTexture | WebGLTexture> {
  readonly texture: T;
  readonly width: number;
  readonly height: number;
}

/**
 * A `WebGLTexture` does not know its size, so it cannot come alone. A size that is too large is
 * refused, and a smaller one uses that corner.
 */
export type TextureSource<T = GPUTexture | WebGLTexture> = SizedTexture<T> | (T & GPUTexture);

export interface ExportTextureOptions<T = GPUTexture | WebGLTexture> {
  /** Your texture to write to. Without it a new one is made, which is yours to destroy. */
  readonly out?: TextureSource<T>;
  /** The width of a new texture. By default it is about square. */
  readonly width?: number;
}

type Checked = readonly [texture: object, shape: TextureShape];

function checked(bridge: Bridge, source: TextureSource, direction: Direction): Checked {
  const { texture = source, width, height } = (source ?? {}) as Partial<SizedTexture>;
  if (width === undefined || height === undefined)
    throw new InputError('expected a GPUTexture, or { texture, width, height }');
  checkWhole('width', width, 1);
  checkWhole('height', height, 1);
  if (Math.max(width, height) > bridge.textureSide)
    throw new InputError(`no texture here is as large as ${width} by ${height}`);
  return [texture, bridge.checkTexture(texture, width, height, direction)];
}

function checkHolds({ scalar, channels }: TextureShape, type: NumericType): void {
  if (scalar === scalarOf(type) && lanesOf(type) <= channels) return;
  throw new InputError(
    `the texture has ${channels} ${channels === 1 ? 'channel' : 'channels'} of ${scalar}, which cannot hold ${type}`,
  );
}

function created(bridge: Bridge, { type, length }: DeviceBuffer, givenWidth?: number): Checked {
  const width = givenWidth ?? Math.max(Math.ceil(Math.sqrt(length)), 1);
  checkWhole('width', width, 1);
  const height = Math.max(Math.ceil(length / width), 1);
  if (Math.max(width, height) > bridge.textureSide) {
    throw new LimitError(
      `a texture of ${width} by ${height} is over the device's limit of ${bridge.textureSide} a side`,
    );
  }
  if (isWide(type) || isNarrow(type))
    throw new InputError(`no texture holds ${type}; view its words with as()`);
  const channels = lanesOf(type) === 3 ? 4 : lanesOf(type);
  const shape = { width, height, scalar: scalarOf(type) as TextureShape['scalar'], channels };
  return [bridge.createTexture(shape), shape];
}

export function shapeFor(
  engine: Engine,
  source: TextureSource,
  direction: Direction,
): TextureShape {
  return checked(bridgeOf(engine), source, direction)[1];
}

/** The size, channels and scalar type of your texture, for code that takes several formats. */
export function textureShape(engine: Engine, source: TextureSource): TextureShape {
  return shapeFor(engine, source, 'import');
}

/**
 * Copies the first channels of each of your texture's texels into a buffer, on the device. So
 * `f32x3` reads RGB from RGBA. Floats, half floats, normalised bytes and depth read as `f32`, and
 * integers of 8, 16 or 32 bits as `u32` or `i32`. WebGPU reads the other uncompressed formats too,
 * and needs `TEXTURE_BINDING`.
 */
export function importTexture<T extends NumericType>(
  engine: Engine,
  source: TextureSource,
  type: TypeLike<T>,
  options: ImportOptions<NoInfer<T>> = {},
): DeviceBuffer<T> {
  const bridge = bridgeOf(engine);
  checkOptionNames(options, ['out', 'length']);
  const name = numericType(type);
  const [texture, shape] = checked(bridge, source, 'import');
  checkHolds(shape, name);
  return importElements(engine, name, shape.width * shape.height, options, (elements) =>
    bridge.copyTexture('import', texture, shape, elements),
  );
}

/**
 * Copies each element of a buffer to a texel, on the device, ahead of your next commands. Spare
 * channels are set as in (0, 0, 0, 1). A new texture has 32-bit channels, four of them for three
 * lanes. Read it with `texelFetch` or `textureLoad`.
 *
 * WebGPU needs `RENDER_ATTACHMENT`. WebGL2 needs 1, 2 or 4 channels, and floats switch
 * `EXT_color_buffer_float` on.
 */
export function exportTexture<T extends GPUTexture | WebGLTexture = GPUTexture | WebGLTexture>(
  engine: Engine,
  source: DeviceBuffer,
  options: ExportTextureOptions<T> = {},
): SizedTexture<T> {
  const bridge = bridgeOf(engine);
  checkOptionNames(options, ['out', 'width']);
  checkOwn(engine, source, 'the source');
  checkPlain('the source', source);
  const { out } = options;
  if (out !== undefined && options.width !== undefined)
    throw new InputError('give out or width, not both');
  const [texture, shape] =
    out === undefined ? created(bridge, source, options.width) : checked(bridge, out, 'export');
  const { width, height } = shape;
  checkHolds(shape, source.type);
  if (source.length > width * height)
    throw new InputError(`out is ${width} by ${height}, too small for ${source.length} elements`);
  exchange(engine, source, source.length, (elements) =>
    bridge.copyTexture('export', texture, shape, elements),
  );
  return { texture: texture as T, width, height };
}
