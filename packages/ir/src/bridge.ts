/**
 * The contract for moving data between a device's memory and the caller's own buffers and textures.
 * It stands apart from `Device`, so that a page which shares nothing ships none of it.
 */
import type { Allocation, ExchangeCommand } from './device.ts';

/** An import reads the caller's object, and an export writes it. */
export type Direction = 'import' | 'export';

export interface TextureShape {
  readonly width: number;
  readonly height: number;
  /** What a shader reads from it. Half floats and normalised bytes read as `f32`. */
  readonly scalar: 'f32' | 'i32' | 'u32';
  readonly channels: number;
}

/** The first `length` elements of an allocation, of which there is at least one. */
export interface Elements {
  readonly allocation: Allocation;
  readonly length: number;
  readonly lanes: number;
}

/** The checks throw an `InputError` for an object that cannot serve, and leave the device usable. */
export interface Bridge<Buffer = object, Texture = object> {
  /** The most texels along one side of a texture. */
  readonly textureSide: number;
  /** The largest buffer that `createBuffer` can make. */
  readonly bufferBytes: number;
  /** Gives the buffer's size in bytes. */
  checkBuffer(buffer: Buffer, direction: Direction): number;
  /** The size is the one that the caller stated. */
  checkTexture(texture: Texture, width: number, height: number, direction: Direction): TextureShape;
  createBuffer(bytes: number): Buffer;
  /** With 32 bits in each of 1, 2 or 4 channels. */
  createTexture(shape: TextureShape): Texture;
  copyBuffer(
    direction: Direction,
    buffer: Buffer,
    byteOffset: number,
    elements: Elements,
  ): ExchangeCommand;
  /** Element `e` is texel `(e % width, e / width)`. An export sets spare channels as in (0, 0, 0, 1). */
  copyTexture(
    direction: Direction,
    texture: Texture,
    shape: TextureShape,
    elements: Elements,
  ): ExchangeCommand;
}
