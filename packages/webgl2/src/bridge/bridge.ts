import {
  InputError,
  type Bridge,
  type Direction,
  type Elements,
  type ExchangeCommand,
  type TextureShape,
} from '@isobit/ir';
import type { Gl } from '../device/context.ts';
import type { Shared } from '../device/device.ts';
import { MOST_WORDS } from '../layout.ts';
import { exportBuffer, importBuffer } from './buffers.ts';
import { checkBuffer, checkTexture } from './checks.ts';
import { createTexture, exportTexture, importTexture } from './textures.ts';

export class WebGl2Bridge implements Bridge<WebGLBuffer, WebGLTexture> {
  readonly textureSide: number;
  readonly bufferBytes = 4 * MOST_WORDS;
  readonly #shared: Shared;

  constructor(shared: object) {
    this.#shared = shared as Shared;
    this.textureSide = this.#now((gl) =>
      Math.min(gl.getParameter(gl.MAX_TEXTURE_SIZE), ...gl.getParameter(gl.MAX_VIEWPORT_DIMS)),
    );
  }

  checkBuffer(buffer: WebGLBuffer): number {
    return this.#now((gl) => checkBuffer(gl, buffer));
  }

  checkTexture(
    texture: WebGLTexture,
    width: number,
    height: number,
    direction: Direction,
  ): TextureShape {
    return this.#now(() => checkTexture(this.#shared.painter, texture, width, height, direction));
  }

  createBuffer(bytes: number): WebGLBuffer {
    return this.#now((gl) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
      gl.bufferData(gl.PIXEL_PACK_BUFFER, bytes, gl.DYNAMIC_COPY);
      return buffer;
    });
  }

  createTexture(shape: TextureShape): WebGLTexture {
    return this.#now((gl) => createTexture(gl, shape));
  }

  copyBuffer(
    direction: Direction,
    buffer: WebGLBuffer,
    byteOffset: number,
    { allocation, length, lanes }: Elements,
  ): ExchangeCommand {
    const { painter } = this.#shared;
    const copy = direction === 'import' ? importBuffer : exportBuffer;
    return {
      kind: 'exchange',
      run: () => copy(painter, buffer, byteOffset, allocation, length * lanes),
    };
  }

  copyTexture(
    direction: Direction,
    texture: WebGLTexture,
    shape: TextureShape,
    elements: Elements,
  ): ExchangeCommand {
    const { painter } = this.#shared;
    const copy = direction === 'import' ? importTexture : exportTexture;
    return {
      kind: 'exchange',
      run: () => copy(painter, texture, shape, elements),
    };
  }

  /** Does GL work whose result is needed at once. A refusal is the caller's, and fails nothing else. */
  #now<T>(work: (gl: Gl) => T): T {
    const { context } = this.#shared;
    const { gl } = context;
    const outcome = context.run(() => {
      try {
        return work(gl);
      } catch (error) {
        if (error instanceof InputError && !gl.isContextLost()) return error;
        throw error;
      }
    });
    if (context.failure) throw context.failure;
    if (outcome instanceof InputError) throw outcome;
    return outcome as T;
  }
}
