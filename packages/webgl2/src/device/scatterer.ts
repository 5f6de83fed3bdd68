import { sliceLength, type Limits, type ScatterCommand } from '@isobit/ir';
import {
  MARK_SHADER,
  mergeKeysShader,
  mergeStoresShader,
  pointShader,
  type PointRound,
} from '../glsl/scatter-shaders.ts';
import { floorToPowerOfTwo } from '../layout.ts';
import { reachOfWords, type Painter } from './painter.ts';
import type { Program, Uniforms } from './programs.ts';
import { textureOf, type Texture } from './textures.ts';
import { adopt } from './transfers.ts';

export type Blending = typeof import('./blending.ts');

const LONGEST_SIDE = 4096;
/** Keeps each draw well inside browsers' limits. */
const POINTS_PER_DRAW = 0x400000;
/** A point takes about as long as this many statements. */
const POINT_STEPS = 1024;

const ROUNDS: Record<ScatterCommand['op'], readonly PointRound[]> = {
  store: ['last'],
  min: ['high', 'low'],
  max: ['high', 'low'],
  add: ['sum'],
};

/** Scatters by drawing points, for one window of the target at a time. */
export class Scatterer {
  readonly #painter: Painter;
  readonly #blending: Blending | undefined;
  readonly #side: number;
  readonly #mostPoints: number;
  readonly #planes = new Map<string, Texture>();
  #planeHeight = 0;

  constructor(painter: Painter, { gridSide, submitSteps }: Limits, blending?: Blending) {
    this.#blending = blending;
    this.#mostPoints = Math.min(sliceLength(POINT_STEPS, submitSteps!), POINTS_PER_DRAW);
    this.#painter = painter;
    // With a side of two or more, windows meet at texel boundaries.
    this.#side = floorToPowerOfTwo(Math.max(Math.min(gridSide, LONGEST_SIDE), 2));
  }

  /** Sets the driver to work on a command's programs: that of each round, and then the merge. */
  prepare({ op, stride }: ScatterCommand): { readonly program: Program }[] {
    const [painter, side] = [this.#painter, this.#side];
    const rounds = ROUNDS[op].map((round) =>
      painter.program(
        `${round} points`,
        () => (round === 'sum' ? this.#blending!.ADDEND_SHADER : MARK_SHADER),
        () => pointShader(painter.layout, side, round),
      ),
    );
    const merge =
      op === 'store'
        ? painter.program(`merge ${stride}`, (layout) => mergeStoresShader(layout, side, stride))
        : op === 'add'
          ? painter.program('merge sums', (layout) => this.#blending!.mergeSumsShader(layout, side))
          : painter.program('merge keys', (layout) => mergeKeysShader(layout, side));
    return [...rounds, merge].map((program) => ({ program }));
  }

  run(command: ScatterCommand): void {
    const { op, signed, stride, count, indices, values, target } = command;
    if (count === 0 || target.length === 0) return;
    const [painter, side] = [this.#painter, this.#side];
    const programs = this.prepare(command).map(({ program }) => program);
    const merge = programs.pop()!;
    painter.awaitDraws();
    const drawn = painter.textures.takeSpare(textureOf(target.allocation));

    for (let first = 0; first < target.length; first += side * side) {
      const elements = Math.min(target.length - first, side * side);
      const uniforms: Uniforms = {
        indices: textureOf(indices),
        values: textureOf(values),
        target: textureOf(target.allocation),
        window: [first, elements],
        stride,
        flip: ((op === 'min' ? ~0 : 0) ^ (signed ? 0x80000000 : 0)) >>> 0,
      };
      for (const [position, round] of ROUNDS[op].entries()) {
        const plane = this.#drawPoints(
          round,
          programs[position],
          uniforms,
          count,
          Math.ceil(elements / side),
        );
        uniforms[`${round}_plane`] = plane;
      }
      const reach = reachOfWords((first + elements) * stride);
      painter.paint(merge, uniforms, [drawn], reach, (first * stride) / 4);
    }
    adopt(painter, target.allocation, drawn, reachOfWords(target.length * stride));
  }

  #drawPoints(
    round: PointRound,
    program: Program,
    uniforms: Uniforms,
    count: number,
    rows: number,
  ): Texture {
    const [painter, side] = [this.#painter, this.#side];
    const { gl } = painter;
    // In a viewport whose sides are powers of two, every texel's centre is an exact float.
    const height = floorToPowerOfTwo(2 * rows - 1);
    const blends = round === 'sum';
    const plane = blends
      ? this.#plane('sums', gl.RGBA32F, height)
      : this.#plane(round === 'low' ? 'second' : 'first', gl.R32UI, height);
    const depth =
      blends || round === 'last' ? undefined : this.#plane('depth', gl.DEPTH_COMPONENT24, height);

    painter.attach([plane], 0);
    gl.viewport(0, 0, side, height);
    gl.scissor(0, 0, side, rows);
    gl.enable(gl.SCISSOR_TEST);
    if (depth) {
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depth.handle, 0);
      gl.enable(gl.DEPTH_TEST);
      gl.clearBufferfv(gl.DEPTH, 0, [0]);
    }
    gl[blends ? 'clearBufferfv' : 'clearBufferuiv'](gl.COLOR, 0, [0, 0, 0, 0]);
    const stopBlending = blends ? this.#blending!.startAdding(gl) : undefined;
    for (let first = 0; first < count; first += this.#mostPoints) {
      const own = { first_record: first, texel_size: [2 / side, 2 / height] };
      painter.programs.use(program, { ...uniforms, ...own });
      const points = Math.min(count - first, this.#mostPoints);
      painter.makeRoom(points * POINT_STEPS);
      gl.drawArrays(gl.POINTS, 0, points);
    }
    stopBlending?.();
    gl.disable(gl.SCISSOR_TEST);
    if (depth) {
      gl.disable(gl.DEPTH_TEST);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, null, 0);
    }
    return plane;
  }

  /** Planes are attached together, so they all grow together. */
  #plane(role: string, format: GLenum, height: number): Texture {
    const { textures } = this.#painter;
    if (height > this.#planeHeight) {
      for (const plane of this.#planes.values()) textures.release(plane);
      this.#planes.clear();
      this.#planeHeight = height;
    }
    if (!this.#planes.has(role)) {
      this.#planes.set(role, textures.create(format, this.#side, this.#planeHeight));
    }
    return this.#planes.get(role)!;
  }
}
