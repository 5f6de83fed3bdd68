import { LimitError, type Allocation } from '@isobit/ir';
import { texelsFor, type Layout } from '../layout.ts';
import type { Gl } from './context.ts';

export interface Texture {
  readonly handle: WebGLTexture;
  readonly isLayered: boolean;
  readonly width: number;
  /** Rows in each layer. */
  readonly height: number;
  /** Rows in all layers together. */
  readonly rows: number;
}

/** An update in place draws on another texture, which may then take this one's place. */
export interface TextureAllocation extends Allocation {
  texture: Texture;
}

export const textureOf = (allocation: Allocation): Texture =>
  (allocation as TextureAllocation).texture;

/** Makes textures, keeps spare ones to draw on, and can release them all. */
export class Textures {
  readonly #gl: Gl;
  readonly #layout: Layout;
  readonly #mostBytes: number;
  readonly #live = new Set<Texture>();
  /** By their rows. */
  readonly #spares = new Map<number, Texture[]>();

  constructor(gl: Gl, layout: Layout, mostBytes: number) {
    this.#gl = gl;
    this.#layout = layout;
    this.#mostBytes = mostBytes;
  }

  create(internalFormat: GLenum, width: number, height: number, depth = 1): Texture {
    const gl = this.#gl;
    const [handle, isLayered] = [gl.createTexture(), depth > 1];
    const target = isLayered ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D;
    // twgl's texture functions would bring their tables of formats into users' bundles.
    gl.bindTexture(target, handle);
    if (isLayered) gl.texStorage3D(target, 1, internalFormat, width, height, depth);
    else gl.texStorage2D(target, 1, internalFormat, width, height);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    const texture = { handle, isLayered, width, height, rows: height * depth };
    this.#live.add(texture);
    return texture;
  }

  requireFit(words: number, what: string): void {
    if (4 * words <= this.#mostBytes) return;
    throw new LimitError(
      `${what} of ${4 * words} bytes is over WebGL2's limit of ${this.#mostBytes} bytes`,
    );
  }

  forWords(words: number): Texture {
    return this.#withRows(Math.ceil(texelsFor(Math.max(words, 1)) / this.#layout.width));
  }

  /** A texture with the shape of `model` and any contents. Hand it, or another, to `keepSpare`. */
  takeSpare(model: Texture): Texture {
    return this.#spares.get(model.rows)?.pop() ?? this.#withRows(model.rows);
  }

  keepSpare(texture: Texture): void {
    if (!this.#spares.has(texture.rows)) this.#spares.set(texture.rows, []);
    this.#spares.get(texture.rows)!.push(texture);
  }

  /** Spares of its shape go too, so that they never outlive the buffers that they serve. */
  releaseWithSpares(texture: Texture): void {
    for (const spare of this.#spares.get(texture.rows) ?? []) this.release(spare);
    this.#spares.delete(texture.rows);
    this.release(texture);
  }

  release(texture: Texture): void {
    if (this.#live.delete(texture)) this.#gl.deleteTexture(texture.handle);
  }

  releaseAll(): void {
    for (const texture of this.#live) this.release(texture);
  }

  #withRows(rows: number): Texture {
    const { width, flatRows } = this.#layout;
    const height = rows > flatRows ? this.#layout.height : rows;
    return this.create(this.#gl.RGBA32UI, width, height, Math.ceil(rows / height));
  }
}
