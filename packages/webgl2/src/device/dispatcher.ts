/**
 * Runs a kernel's passes.
 *
 * - An `inout` buffer is drawn on a spare texture. If the dispatch covers half the buffer or more,
 *   the two textures change places; otherwise the part that was drawn is copied back.
 * - Words that no invocation owns keep their contents. When the last texel is only partly owned, a
 *   one-texel draw saves it first.
 * - A count that lives on the device is read by the vertex shader, which shrinks the drawn area.
 */
import {
  buffersOf,
  stepsPerInvocation,
  type Allocation,
  type BufferMemory,
  type DispatchCommand,
  type Kernel,
  type Limits,
} from '@isobit/ir';
import type { Fit, GlslPass } from '../glsl/pass.ts';
import { givenAt } from '../glsl/given.ts';
import { toGlsl } from '../glsl/to-glsl.ts';
import { edgeShader } from '../glsl/transfer-shaders.ts';
import { texelsFor } from '../layout.ts';
import { MOST_OUTPUTS } from './context.ts';
import { fitterFor } from './fit.ts';
import { mostWords, reachOfWords, type Painter, type Reach } from './painter.ts';
import type { Program, Uniforms } from './programs.ts';
import { textureOf, type Texture } from './textures.ts';
import { adopt, copyTexels, paddedEnd } from './transfers.ts';

type Pass = GlslPass & { readonly program: Program };

interface CompiledKernel {
  readonly memories: readonly BufferMemory[];
  fitOf(command: DispatchCommand): Fit;
  /** The passes for each fit that has come up. */
  readonly variants: Map<string, readonly Pass[]>;
}

/** A buffer as one dispatch binds it. */
interface Bound {
  readonly allocation: Allocation;
  readonly words: number;
  readonly length: number;
  readonly isInPlace: boolean;
}

/** Results that wait on a spare texture until all passes have read the old contents. */
interface Detour {
  readonly allocation: Allocation;
  readonly drawn: Texture;
  readonly reach: Reach;
}

/** Runs kernels as fragment passes. */
export class Dispatcher {
  readonly #painter: Painter;
  readonly #limits: Limits;
  readonly #compiled = new WeakMap<Kernel, CompiledKernel>();
  #edges: Texture | undefined;
  #packed: Texture | undefined;

  constructor(painter: Painter, limits: Limits) {
    this.#painter = painter;
    this.#limits = limits;
  }

  /** Sets the driver to work on a command's programs, and does not wait for them. */
  prepare(command: DispatchCommand): readonly Pass[] {
    const { kernel } = command;
    if (!this.#compiled.has(kernel)) {
      const memories = buffersOf(kernel);
      this.#compiled.set(kernel, { memories, fitOf: fitterFor(kernel), variants: new Map() });
    }
    const { fitOf, variants } = this.#compiled.get(kernel)!;
    const fit = fitOf(command);
    const key = JSON.stringify(fit);
    if (!variants.has(key)) {
      const { vertex, passes } = toGlsl(kernel, this.#limits, fit, this.#painter.layout);
      const started = passes.map((pass) => ({
        ...pass,
        program: this.#painter.programs.start(`kernel "${kernel.name}"`, vertex, pass.fragment),
      }));
      variants.set(key, started);
    }
    return variants.get(key)!;
  }

  run(command: DispatchCommand): void {
    const passes = this.prepare(command);
    const { memories } = this.#compiled.get(command.kernel)!;
    const bound = command.buffers.map(({ allocation, length }, binding) => {
      const { stride, access } = memories[binding];
      return { allocation, length, words: length * stride, isInPlace: access === 'inout' };
    });
    const detours = passes.flatMap((pass) => this.#runPass(pass, command, bound));
    for (const { allocation, drawn, reach } of detours) {
      adopt(this.#painter, allocation, drawn, reach);
    }
  }

  #runPass(pass: Pass, command: DispatchCommand, bound: readonly Bound[]): Detour[] {
    const outputs = pass.outputs.map((binding) => {
      const reach = {
        count: command.count,
        slotWords: pass.slotWords,
        limit: bound[binding].words,
      };
      return { ...bound[binding], reach, end: mostWords(reach) };
    });
    const furthest = outputs.reduce((best, output) => (output.end > best.end ? output : best));
    if (furthest.end === 0) return [];

    // Render targets must be equally high and are all written alike, so the odd ones get stand-ins.
    const model = textureOf(furthest.allocation);
    const detours: Detour[] = [];
    const targets = outputs.map(({ allocation, isInPlace, reach, end }, location) => {
      const own = textureOf(allocation);
      if (!isInPlace) this.#saveEdge(allocation, reach, location);
      if (!isInPlace && own.height === model.height && end === furthest.end) return own;
      const drawn = this.#painter.textures.takeSpare(model);
      detours.push({ allocation, drawn, reach });
      return drawn;
    });
    const uniforms = this.#uniformsOf(pass, bound, command.uniforms);
    const steps = stepsPerInvocation(command);
    this.#painter.paint(pass.program, uniforms, targets, {
      ...furthest.reach,
      steps,
      isExact: pass.isWhole,
    });
    return detours;
  }

  /** A pass cannot read what it draws on, so a texel that it only partly owns is copied aside. */
  #saveEdge(allocation: Allocation, reach: Reach, location: number): void {
    const painter = this.#painter;
    this.#edges ??= painter.textures.create(painter.gl.RGBA32UI, MOST_OUTPUTS, 1);
    const mayEndAnywhere = typeof reach.count !== 'number' && reach.slotWords % 4 !== 0;
    if (!mayEndAnywhere && paddedEnd(allocation, mostWords(reach)) % 4 === 0) return;
    const uniforms = { source: textureOf(allocation) };
    painter.paintOne(painter.program('edge', edgeShader), uniforms, this.#edges, reach, location);
  }

  #uniformsOf({ buffers }: GlslPass, bound: readonly Bound[], values: Uint32Array): Uniforms {
    const given = new Uint32Array(4 * texelsFor(givenAt(bound.length) + values.length));
    given.set(values, givenAt(bound.length));
    const uniforms: Uniforms = this.#edges ? { given, edges: this.#edges } : { given };
    const packed: [number, Bound][] = [];
    buffers.forEach(({ source, isPacked }, binding) => {
      const { words, length, allocation } = bound[binding];
      given.set([words, length], givenAt(binding));
      if (isPacked) packed.push([givenAt(binding) + 2, bound[binding]]);
      else if (source) uniforms[source] = textureOf(allocation);
    });
    if (packed.length > 0) uniforms.packed_inputs = this.#pack(packed, given);
    return uniforms;
  }

  /** Copies the inputs that have no sampler of their own into one texture, and notes where each starts. */
  #pack(inputs: readonly [number, Bound][], given: Uint32Array): Texture {
    const painter = this.#painter;
    const { textures, layout } = painter;
    const total = inputs.reduce((sum, [, { words }]) => sum + texelsFor(words), 0);
    if (!this.#packed || this.#packed.rows * layout.width < total) {
      textures.requireFit(4 * total, 'A texture for the inputs that share a sampler');
      if (this.#packed) textures.release(this.#packed);
      this.#packed = textures.forWords(4 * total);
    }
    let first = 0;
    for (const [place, { allocation, words }] of inputs) {
      const reach = reachOfWords(4 * first + words);
      copyTexels(painter, textureOf(allocation), this.#packed, reach, first, -first);
      given[place] = 4 * first;
      first += texelsFor(words);
    }
    return this.#packed;
  }
}
