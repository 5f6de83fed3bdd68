import { sliceLength, type DeviceCount, type DeviceInfo } from '@isobit/ir';
import { coverShader, NO_WORD } from '../glsl/library.ts';
import { layoutFor, patchesAround, patchesOf, texelsFor, type Layout } from '../layout.ts';
import type { Gl } from './context.ts';
import { Programs, type Program, type Uniforms } from './programs.ts';
import { textureOf, Textures, type Texture } from './textures.ts';

/** The words that a draw writes: `slotWords` for each of `count`, and at most `limit`. */
export interface Reach {
  readonly count: number | DeviceCount;
  readonly slotWords: number;
  readonly limit: number;
  /** An estimate of the statements that each of `count` runs, if that is more than one. */
  readonly steps?: number;
  /** The shader does not discard the rest of the last row. */
  readonly isExact?: boolean;
}

export const reachOfWords = (words: number): Reach => ({
  count: words,
  slotWords: 1,
  limit: words,
});

/** How far a draw goes if a count on the device is at its highest. */
export function mostWords({ count, slotWords, limit }: Reach): number {
  return Math.min((typeof count === 'number' ? count : count.max) * slotWords, limit);
}

/** Runs fragment shaders over ranges of buffers. */
export class Painter {
  readonly gl: Gl;
  readonly layout: Layout;
  readonly programs: Programs;
  readonly textures: Textures;
  /** Set for a driver that needs `awaitDraws`. */
  mustAwait: boolean;
  readonly #vertex: string;
  readonly #named = new Map<string, Program>();
  readonly #mostWork: number;
  /** Drawn since the last flush. */
  #work = 0;
  #attached = 0;
  #blank: Texture | undefined;
  #marker: Texture | undefined;

  constructor(gl: Gl, { adapter, limits }: DeviceInfo) {
    const { bufferBytes, submitSteps } = limits;
    const layout = { ...layoutFor(limits), isSwiftShader: /swiftshader/i.test(adapter) };
    this.mustAwait = /llvmpipe/i.test(adapter) && !/vulkan/i.test(adapter);
    this.#mostWork = submitSteps!;
    this.gl = gl;
    this.layout = layout;
    this.programs = new Programs(gl);
    this.textures = new Textures(gl, layout, bufferBytes);
    this.#vertex = coverShader(layout);
  }

  /** One of the back end's own programs, which is built when it is first needed. */
  program(name: string, fragment: (layout: Layout) => string, vertex?: () => string): Program {
    if (!this.#named.has(name)) {
      const source = vertex?.() ?? this.#vertex;
      this.#named.set(
        name,
        this.programs.start(`its ${name} shader`, source, fragment(this.layout)),
      );
    }
    return this.#named.get(name)!;
  }

  /** Makes one layer of each texture the render targets. The first can also be read back. */
  attach(targets: readonly (Texture | null)[], layer: number): void {
    const { gl } = this;
    for (let k = 0; k < Math.max(targets.length, this.#attached); k++) {
      const [target, slot] = [targets[k], gl.COLOR_ATTACHMENT0 + k];
      if (target?.isLayered)
        gl.framebufferTextureLayer(gl.FRAMEBUFFER, slot, target.handle, 0, layer);
      else gl.framebufferTexture2D(gl.FRAMEBUFFER, slot, gl.TEXTURE_2D, target?.handle ?? null, 0);
    }
    if (targets.length !== this.#attached) {
      gl.drawBuffers(targets.map((_, k) => gl.COLOR_ATTACHMENT0 + k));
    }
    this.#attached = targets.length;
  }

  /** How many render targets go together. An iPhone has eight, but only 512 or 256 bits for them all. */
  mostTargets(claimed: number): number {
    const { gl, textures } = this;
    const made = Array.from({ length: claimed }, () => textures.create(gl.RGBA32UI, 1, 1));
    let most = claimed;
    for (; most > 1; most--) {
      this.attach(made.slice(0, most), 0);
      if (gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE) break;
    }
    for (const texture of made) textures.release(texture);
    return most;
  }

  /** Draws every texel that `reach` touches, from `firstTexel` on. */
  paint(
    program: Program,
    uniforms: Uniforms,
    targets: readonly Texture[],
    reach: Reach,
    firstTexel = 0,
  ): void {
    const { gl, layout } = this;
    const covering = {
      ...uniforms,
      ...this.#coverUniforms(reach),
      first_texel: firstTexel,
      drawn_on: targets[0],
    };
    const { steps = 1, slotWords } = reach;
    // An invocation runs once for each texel that it touches.
    const perTexel = Math.max(4 / slotWords, 1);
    const mostRows = Math.ceil(sliceLength(steps, this.#mostWork) / perTexel / layout.width);
    const cut = reach.isExact ? patchesOf : patchesAround;
    for (const patch of cut(targets[0], firstTexel, texelsFor(mostWords(reach)))) {
      const firstRow = patch.layer * layout.height;
      this.attach(targets, patch.layer);
      for (let y = patch.y, end = y + patch.height; y < end; y += mostRows) {
        const rows = Math.min(end - y, mostRows);
        this.makeRoom(steps * perTexel * patch.width * rows);
        gl.viewport(patch.x, y, patch.width, rows);
        this.programs.use(program, {
          ...covering,
          layer_start: firstRow * layout.width,
          area: [firstRow + y, rows],
        });
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
    }
  }

  /**
   * Comes before a vertex shader or the host reads a texture. llvmpipe 22.3 can let those run ahead of
   * a draw on it that is still queued. It does wait for every draw when its current target is read.
   */
  awaitDraws(): void {
    if (!this.mustAwait) return;
    const { gl } = this;
    const [buffer, texel] = [gl.createBuffer(), new Uint32Array(4)];
    this.attach([(this.#marker ??= this.textures.create(gl.RGBA32UI, 1, 1))], 0);
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
    gl.bufferData(gl.PIXEL_PACK_BUFFER, texel.byteLength, gl.STREAM_COPY);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, 0);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, texel);
    gl.deleteBuffer(buffer);
  }

  /** Comes before a draw. A watchdog times each batch, so one that would grow too long is sent. */
  makeRoom(work: number): void {
    if (this.#work > 0 && this.#work + work > this.#mostWork) {
      this.gl.flush();
      this.#work = 0;
    }
    this.#work += work;
  }

  /** Draws texel `x` of the first row alone, unless `reach` turns out to be nothing. */
  paintOne(program: Program, uniforms: Uniforms, target: Texture, reach: Reach, x: number): void {
    const { gl } = this;
    this.programs.use(program, { ...uniforms, ...this.#coverUniforms(reach), area: [0, 1] });
    this.attach([target], 0);
    gl.viewport(x, 0, 1, 1);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  #coverUniforms({ count, slotWords, limit }: Reach): Uniforms {
    // WebGL checks the texture of every sampler, even one that the shader will not read.
    this.#blank ??= this.textures.create(this.gl.RGBA32UI, 1, 1);
    const isKnown = typeof count === 'number';
    if (!isKnown) this.awaitDraws();
    return {
      count_buffer: isKnown ? this.#blank : textureOf(count.allocation),
      count_word: isKnown ? NO_WORD : count.index,
      count_max: isKnown ? count : count.max,
      reach: [slotWords, Math.ceil(limit / slotWords), limit],
    };
  }
}
