/** What each use of a sampled texture computes, once its format and its sampler's modes are known. */
import { bool, construct, f32, u32, u32x3 } from '../builder/constructors.ts';
import { define, select, shuffle, type Value } from '../builder/value.ts';
import { NOWHERE } from '../legalise/derive.ts';
import { dot } from '../maths/geometry.ts';
import type { Flag, Float, Int, Word } from '../maths/lane-wise.ts';
import { log2 } from '../maths/logarithm.ts';
import { vectorOf } from '../types.ts';
import { footprintOf, wrapped, type Footprint } from './addressing.ts';
import { acrossEdge, faceOf, placeOnFace, slopeOnFace } from './cubes.ts';
import { TEXTURE_FORMATS, type FormatInfo, type TextureFormat } from './formats.ts';
import {
  axesOf,
  clampsUniform,
  isCube,
  isLayered,
  sizeUniform,
  startsUniform,
  type AddressMode,
  type CompareFunction,
  type FilterMode,
  type Named,
  type SampledDeclaration,
  type TextureCall,
  type TextureDimension,
  type TextureOperand,
} from './interface.ts';
import { mixAny, mixerFor } from './mixing.ts';
import { decodeTexel, wordsTypeOf, type Texel } from './texels.ts';

/** What of a texture is built into a kernel. Its size is not. */
export interface TextureTraits {
  readonly format: TextureFormat;
  readonly levels: number;
}

export interface SamplerTraits {
  readonly addressModes: readonly AddressMode[];
  readonly magFilter: FilterMode;
  readonly minFilter: FilterMode;
  readonly mipmapFilter: FilterMode;
  readonly compare?: CompareFunction;
  /** Whether it narrows the level of detail. The bounds are a uniform. */
  readonly clampsLevel: boolean;
}

export type Operands = Partial<Record<TextureOperand, Value>>;

export interface TextureUse {
  readonly call: TextureCall;
  readonly operands: Operands;
  /** The lanes of its result that anything reads, in order. */
  readonly usedLanes: readonly number[];
}

interface Level {
  readonly start: Word;
  /** The third is its depth, or its layers. */
  readonly sides: readonly Word[];
}

const COMPARISONS: Record<CompareFunction, (reference: Float, depth: Float) => Flag> = {
  never: () => bool(false),
  less: (a, b) => a.lt(b),
  equal: (a, b) => a.eq(b),
  'less-equal': (a, b) => a.le(b),
  greater: (a, b) => a.gt(b),
  'not-equal': (a, b) => a.ne(b),
  'greater-equal': (a, b) => a.ge(b),
  always: () => bool(true),
};

/** A sampled texture, as the kernel that is being written sees it. */
class Levels {
  readonly name: string;
  readonly dimension: TextureDimension;
  readonly format: FormatInfo;
  readonly count: number;

  constructor({ name, dimension }: Named<SampledDeclaration>, { format, levels }: TextureTraits) {
    this.name = name;
    this.dimension = dimension;
    this.format = TEXTURE_FORMATS[format];
    this.count = levels;
  }

  /** A level that it lacks stands for the last. */
  at(wanted: Word): Level {
    const size = define('u32x3', { kind: 'uniform', uniform: sizeUniform(this.name) }).lanes();
    const starts = Array.from({ length: this.count }, (_, level) =>
      define('u32x4', { kind: 'uniform', uniform: startsUniform(this.name, level >> 2) }).lane(
        level % 4,
      ),
    );
    if (this.count === 1) return { start: starts[0], sides: size };
    const level = wanted.min(this.count - 1);
    const axes = axesOf(this.dimension);
    return {
      start: starts.reduce((earlier, start, k) => select(level.eq(k), start, earlier)),
      sides: size.map((side, axis) => (axis < axes ? side.shr(level).max(1) : side)),
    };
  }

  /** Where it does not `exist`, a texel's bits are zero. */
  texel({ start, sides }: Level, position: readonly Word[], exists = bool(true)): Texel {
    const within = position.reduceRight((outer, at, axis) => outer.mul(sides[axis]).add(at));
    const index = select(exists, start.add(within), NOWHERE).operand();
    const stored = { kind: 'load', memory: this.name, index, offset: 0 } as const;
    return decodeTexel(define(wordsTypeOf(this.format), stored), this.format);
  }
}

function load(levels: Levels, { coords, layer, level: given = u32(0) }: Operands): Texel {
  const level = levels.at(given as Word);
  const position = [...(coords as Word).lanes(), ...(layer ? [layer as Word] : [])];
  const exists = position.reduce(
    (all, at, axis) => all.and(at.lt(level.sides[axis])),
    (given as Word).lt(levels.count),
  );
  return levels.texel(level, position, exists);
}

/** One call that takes a sampler. */
class Lookup {
  readonly #levels: Levels;
  readonly #call: TextureCall;
  readonly #sampler: SamplerTraits;
  readonly #operands: Operands;
  readonly #face: Word | undefined;
  /** From 0 to 1 along each axis of the texture, or of the face. */
  readonly #place: readonly Float[];

  /** Those that are worked out: the lanes of each tap. */
  readonly #channels: readonly number[];

  constructor(levels: Levels, { call, operands, usedLanes }: TextureUse, sampler: SamplerTraits) {
    const held = usedLanes.filter((lane) => lane < levels.format.bits.length);
    this.#channels = call.op === 'gather' || held.length === 0 ? [call.component ?? 0] : held;
    this.#levels = levels;
    this.#call = call;
    this.#sampler = sampler;
    this.#operands = operands;
    const coords = operands.coords as Value<'f32x3'>;
    this.#face = isCube(levels.dimension) ? faceOf(coords) : undefined;
    this.#place = (this.#face ? placeOnFace(this.#face, coords) : coords).lanes();
  }

  gather(): Texel {
    const level = this.#levels.at(u32(0));
    const taps = this.#taps(level, this.#footprints(level, bool(true)), true);
    const lanes = [2, 3, 1, 0].map((tap) => taps[tap]);
    return construct(vectorOf(lanes[0].type, 4) as 'f32', lanes);
  }

  sample(): Texel {
    const lanes = this.#filterLevels().lanes();
    if (this.#operands.reference) return lanes[0];
    const channel = (spare: number, k: number): Float | number =>
      lanes[this.#channels.indexOf(k)] ?? spare;
    return construct('f32x4' as 'f32', [0, 0, 0, 1].map(channel));
  }

  #filterLevels(): Texel {
    const { magFilter, minFilter, mipmapFilter } = this.#sampler;
    const [magnifies, minifies] = [magFilter, minFilter].map((mode) => mode === 'linear');
    const detail = this.#detail();
    if (!detail) return this.#filter(u32(0), bool(magnifies), magnifies);

    const isLinear =
      magnifies === minifies ? bool(magnifies) : select(detail.gt(0), bool(minifies), magnifies);
    const filter = (level: Word): Texel => this.#filter(level, isLinear, magnifies || minifies);
    const { count } = this.#levels;
    if (count === 1) return filter(u32(0));
    const level = detail.min(count - 1);
    if (mipmapFilter === 'nearest') return filter(level.sub(0.5).ceil().to('u32'));
    const finer = level.floor();
    const first = finer.to('u32');
    return mixAny(filter(first), filter(first.add(1)), level.sub(finer));
  }

  /** The level of detail, within the sampler's bounds. */
  #detail(): Float | undefined {
    const { level, ddx } = this.#operands;
    const asked = ddx ? this.#detailFromGradients() : (level as Float | undefined);
    if (!asked || !this.#sampler.clampsLevel) return asked && f32(0).max(asked);
    const bounds = define('f32x2', {
      kind: 'uniform',
      uniform: clampsUniform(this.#call.sampler!),
    });
    return bounds.x.max(asked).min(bounds.y);
  }

  #detailFromGradients(): Float {
    const { coords, ddx, ddy } = this.#operands as Record<TextureOperand, Value<'f32x3'>>;
    const sides = this.#levels.at(u32(0)).sides.slice(0, this.#place.length);
    const size = construct(vectorOf('u32', sides.length) as 'u32x2', sides).to('f32');
    const [across, down] = [ddx, ddy].map((change) => {
      const slope = this.#face ? slopeOnFace(this.#face, coords, change) : change;
      const inTexels = size.mul(slope as never);
      return dot(inTexels, inTexels);
    });
    return log2(across.max(down)).mul(0.5);
  }

  #modeOf(axis: number): AddressMode {
    const clamps = this.#face || this.#call.clampsToEdge;
    return clamps ? 'clamp-to-edge' : this.#sampler.addressModes[axis];
  }

  #footprints({ sides }: Level, isLinear: Flag): Footprint[] {
    return this.#place.map((at, axis) =>
      footprintOf(this.#modeOf(axis), at, sides[axis], isLinear),
    );
  }

  #filter(wanted: Word, isLinear: Flag, mayBeLinear: boolean): Texel {
    const level = this.#levels.at(wanted);
    const footprints = this.#footprints(level, isLinear);
    let taps = this.#taps(level, footprints, mayBeLinear);
    const mix = mixerFor(this.#levels.format);
    for (const { weight } of mayBeLinear ? footprints : []) {
      const pairs = taps;
      taps = pairs.flatMap((tap, k) => (k % 2 ? mix(pairs[k - 1], tap, weight) : []));
    }
    return taps[0];
  }

  /** The texels of a footprint, with x varying fastest. One that is not `wide` has only its first. */
  #taps(level: Level, footprints: readonly Footprint[], isWide: boolean): Texel[] {
    const offset = this.#operands.offset as Int | undefined;
    const firsts = footprints.map(({ first }, axis) =>
      offset ? first.add(offset.lane(axis)) : first,
    );
    const corners = Array.from({ length: isWide ? 1 << firsts.length : 1 }, (_, corner) =>
      firsts.map((first, axis) => first.add((corner >> axis) & 1)),
    );
    if (this.#face && isWide) return this.#tapsAcrossEdges(level, firsts);
    const layer = this.#face?.add(this.#firstLayer(level)) ?? this.#firstLayer(level);
    return corners.map((corner) => {
      const position = corner.map((at, axis) =>
        wrapped(this.#modeOf(axis), at, level.sides[axis], offset !== undefined),
      );
      return this.#tap(level, position.length === 2 ? [...position, layer] : position);
    });
  }

  /** Three faces meet at a corner, so the fourth texel there is the mean of theirs. */
  #tapsAcrossEdges(level: Level, firsts: readonly Int[]): Texel[] {
    const side = level.sides[0].to('i32');
    const first = construct('i32x2', firsts).clamp(-1, side.sub(1));
    const places = [0, 1, 2, 3].map((tap) =>
      acrossEdge(this.#face!, first.add(construct('i32x2', [tap & 1, tap >> 1])), side),
    );
    const layer = this.#firstLayer(level);
    const taps = places.map(({ x, y, z }) => this.#tap(level, [x, y, z.add(layer)]));
    if (this.#levels.format.scalar !== 'f32') return taps;
    const isMissing = places.map(({ w }) => w.ne(0));
    const sum = taps
      .map((tap, k) => select(isMissing[k], 0, tap))
      .reduce((total, tap) => total.add(tap));
    const mean = sum.mul(1 / 3);
    return taps.map((tap, k) => select(isMissing[k], mean, tap));
  }

  #firstLayer({ sides }: Level): Word {
    const { dimension } = this.#levels;
    if (!isLayered(dimension)) return u32(0);
    const faces = this.#face ? 6 : 1;
    return (this.#operands.layer as Word).min(sides[2].div(faces).sub(1)).mul(faces);
  }

  #tap(level: Level, position: readonly Word[]): Texel {
    const texel = this.#levels.texel(level, position);
    const given = this.#operands.reference as Float | undefined;
    if (!given) return shuffle([texel], this.#channels) as Value as Texel;
    const reference = this.#levels.format.encoding === 'unorm' ? given.clamp(0, 1) : given;
    return select(COMPARISONS[this.#sampler.compare!](reference, texel.x), f32(1), 0);
  }
}

/** Adds the code that a call stands for, and gives its value. */
export function expandCall(
  use: TextureUse,
  declaration: Named<SampledDeclaration>,
  texture: TextureTraits,
  sampler?: SamplerTraits,
): Value {
  const { call, operands } = use;
  const levels = new Levels(declaration, texture);
  switch (call.op) {
    case 'levels':
      return u32(levels.count);
    case 'size':
      return u32x3(...levels.at((operands.level as Word) ?? u32(0)).sides);
    case 'load':
      return load(levels, operands);
    default:
      return new Lookup(levels, use, sampler!)[call.op]();
  }
}
