/** Textures and samplers as a kernel's parameters. `textures/interface.ts` says what they become. */
import { fromBits } from '../bits.ts';
import { checkOptionNames } from '../check-options.ts';
import { InputError } from '../errors.ts';
import { zeroConstant } from '../ids.ts';
import { isConstant, type Access, type Routine } from '../nodes.ts';
import { LEAST_OFFSET, MOST_OFFSET } from '../textures/addressing.ts';
import {
  formatNamed,
  type FormatInfo,
  type ScalarOfFormat,
  type TexelScalar,
  type TextureFormat,
} from '../textures/formats.ts';
import {
  axesOf,
  isCube,
  isLayered,
  sizeUniform,
  type AnyTexture,
  type Named,
  type SampledDeclaration,
  type Sampler,
  type SamplerDeclaration,
  type StorageAccess,
  type StorageDeclaration,
  type StorageDimension,
  type TextureCall,
  type TextureDeclaration,
  type TextureDimension,
} from '../textures/interface.ts';
import type { Operands } from '../textures/sampling.ts';
import { decodeTexel, encodeTexel, wordsTypeOf } from '../textures/texels.ts';
import {
  lanesOf,
  scalarOf,
  vectorOf,
  type FloatType,
  type IntegerType,
  type Type,
} from '../types.ts';
import { construct, u32 } from './constructors.ts';
import { variable, when } from './control.ts';
import { userLocation } from './location.ts';
import { indexWord, isSigned, type Index } from './memory.ts';
import type { ResourceParameter } from './parameters.ts';
import { currentTrace, fail, type Trace } from './trace.ts';
import { coerce, define, shuffle, typeOf, Value, type Like, type TypeLike } from './value.ts';

/** A texel's place, x first: as a list, or as a vector. */
export type TexelPosition = Index | Value<IntegerType> | readonly Index[];
/** From 0 to 1 along each axis, or a direction from a cube's centre. */
export type TexturePlace = Like<'f32'> | Value<FloatType> | readonly Like<'f32'>[];
export type TextureSize<D extends TextureDimension> = Value<
  D extends '1d' ? 'u32' : D extends '3d' ? 'u32x3' : 'u32x2'
>;

export interface LayerOption {
  /** Which of an array's layers, or of its cubes. */
  readonly layer?: Index;
}

export interface LookupOptions extends LayerOption {
  /** Whole texels to add, from -8 to 7. */
  readonly offset?: readonly number[] | Value<IntegerType>;
}

export interface SampleOptions extends LookupOptions {
  /** The level of detail. The default is 0. */
  readonly level?: Like<'f32'>;
  /** How the place changes from pixel to pixel, across and down, which gives the level. */
  readonly gradients?: readonly [TexturePlace, TexturePlace];
}

const DIMENSIONS: readonly string[] = ['1d', '2d', '2d-array', '3d', 'cube', 'cube-array'];

/** Marked code may hold a whole number as a float, which it then converts. */
const wholeOf = (given: Index): Index =>
  given instanceof Value && !/^[iu]32$/.test(given.type) ? coerce('i32', given) : given;

export abstract class Resource<D extends TextureDeclaration> {
  readonly #declaration: Named<D>;
  readonly #trace: Trace;

  /** @internal */
  constructor(declaration: Named<D>) {
    this.#declaration = declaration;
    this.#trace = currentTrace();
    (this.#trace.host.textures ??= []).push(declaration);
  }

  /** @internal */
  get declaration(): Named<D> {
    if (currentTrace() === this.#trace) return this.#declaration;
    return fail(
      `"${this.#declaration.name}" belongs to another kernel. fn() sees only its parameters, so pass a texture to a plain JavaScript function`,
    );
  }
}

export class SamplerHandle extends Resource<SamplerDeclaration> {}

export abstract class TextureHandle<
  D extends SampledDeclaration | StorageDeclaration,
> extends Resource<D> {
  /** How many layers, or cubes, it has. */
  get layers(): Value<'u32'> {
    const { dimension } = this.declaration;
    return isLayered(dimension) ? this.sides().z.div(isCube(dimension) ? 6 : 1) : u32(1);
  }

  protected abstract sides(): Value<'u32x3'>;

  protected sizeFrom<S>(sides: Value<'u32x3'>): S {
    return shuffle([sides], [0, 1, 2].slice(0, axesOf(this.declaration.dimension))) as S;
  }

  protected lanesIn(what: string, given: unknown, count: number): (Value | number)[] {
    const lanes = ([given].flat() as (Value | number)[]).flatMap((part) =>
      part instanceof Value && lanesOf(part.type) > 1 ? part.lanes() : part,
    );
    const { name, dimension } = this.declaration;
    if (lanes.length === count) return lanes;
    return fail(`"${name}" is ${dimension}, so ${what} has ${count} numbers, not ${lanes.length}`);
  }

  protected positionOf(given: TexelPosition): Value<'u32'>[] {
    const lanes = this.lanesIn('a position', given, axesOf(this.declaration.dimension));
    return lanes.map((lane) => indexWord(wholeOf(lane as Index)));
  }

  protected layerOf({ layer }: LayerOption): Index | undefined {
    const { name, dimension } = this.declaration;
    if (isLayered(dimension) === (layer !== undefined)) return layer && wholeOf(layer);
    return fail(
      `"${name}" is ${dimension}, so it ${layer === undefined ? 'needs a' : 'takes no'} layer`,
    );
  }
}

/**
 * What a kernel's body gets for a `texture`. A position counts texels, and a place runs from 0 to
 * 1.
 */
export class SampledTexture<
  D extends TextureDimension = TextureDimension,
  S extends TexelScalar = TexelScalar,
> extends TextureHandle<SampledDeclaration> {
  /** Exists for the type checker alone. */
  declare readonly signature?: readonly [D, S];

  /** How many mip levels it has. */
  get levels(): Value<'u32'> {
    return this.#call('u32', { op: 'levels' }, {});
  }

  /** A level that it lacks stands for the last. */
  size(level: Index = 0): TextureSize<D> {
    return this.sizeFrom(this.sides(level));
  }

  /** Outside the texture, a texel's bits are zero. */
  load(
    position: TexelPosition,
    options: LayerOption & { readonly level?: Index } = {},
  ): Value<`${S}x4`> {
    checkOptionNames('load', options, ['layer', 'level']);
    if (isCube(this.declaration.dimension))
      fail('a cube is sampled by direction, and has no load()');
    const lanes = this.positionOf(position);
    const layer = this.layerOf(options);
    const operands = {
      coords: construct(vectorOf('u32', lanes.length), lanes),
      layer: layer === undefined ? undefined : indexWord(layer),
      level: indexWord(wholeOf(options.level ?? 0)),
    };
    return this.#call(this.#texelType, { op: 'load' }, operands);
  }

  sample(
    this: SampledTexture<D, 'f32'>,
    sampler: SamplerHandle,
    place: TexturePlace,
    options: SampleOptions = {},
  ): Value<'f32x4'> {
    checkOptionNames('sample', options, ['layer', 'level', 'gradients', 'offset']);
    const { level, gradients } = options;
    if (gradients !== undefined && (level !== undefined || gradients.length !== 2))
      fail('sample() takes a level, or two gradients');
    const [ddx, ddy] = gradients?.map((each) => this.#placeOf('a gradient', each)) ?? [];
    const detail = gradients ? { ddx, ddy } : { level: coerce('f32', level ?? 0) };
    return this.#lookUp('f32x4', { op: 'sample' }, sampler, place, options, detail);
  }

  /** Samples the first level, and never wraps. */
  sampleClamped(
    this: SampledTexture<'2d', 'f32'>,
    sampler: SamplerHandle,
    place: TexturePlace,
  ): Value<'f32x4'> {
    return this.#lookUp('f32x4', { op: 'sample', clampsToEdge: true }, sampler, place, {});
  }

  /** How much of the first level's footprint passes the sampler's comparison with `reference`. */
  sampleCompare(
    this: SampledTexture<D, 'f32'>,
    sampler: SamplerHandle,
    place: TexturePlace,
    reference: Like<'f32'>,
    options: LookupOptions = {},
  ): Value<'f32'> {
    checkOptionNames('sampleCompare', options, ['layer', 'offset']);
    const compared = { reference: coerce('f32', reference) };
    return this.#lookUp('f32', { op: 'sample' }, sampler, place, options, compared);
  }

  /** One channel of the four texels round a place: left and right below it, then right and left above. */
  gather(
    sampler: SamplerHandle,
    place: TexturePlace,
    options: LookupOptions & { readonly component?: number } = {},
  ): Value<`${S}x4`> {
    checkOptionNames('gather', options, ['component', 'layer', 'offset']);
    const { component = 0 } = options;
    if (![0, 1, 2, 3].includes(component)) fail('the component must be the constant 0, 1, 2 or 3');
    return this.#lookUp(this.#texelType, { op: 'gather', component }, sampler, place, options);
  }

  gatherCompare(
    this: SampledTexture<D, 'f32'>,
    sampler: SamplerHandle,
    place: TexturePlace,
    reference: Like<'f32'>,
    options: LookupOptions = {},
  ): Value<'f32x4'> {
    checkOptionNames('gatherCompare', options, ['layer', 'offset']);
    const compared = { reference: coerce('f32', reference) };
    return this.#lookUp('f32x4', { op: 'gather' }, sampler, place, options, compared);
  }

  protected sides(level: Index = 0): Value<'u32x3'> {
    return this.#call('u32x3', { op: 'size' }, { level: indexWord(wholeOf(level)) });
  }

  get #texelType(): `${S}x4` {
    const { sampleType } = this.declaration;
    return `${(sampleType === 'depth' ? 'f32' : sampleType) as S}x4`;
  }

  #placeOf(what: string, given: TexturePlace): Value {
    const { dimension } = this.declaration;
    const lanes = this.lanesIn(what, given, isCube(dimension) ? 3 : axesOf(dimension));
    const floats = lanes.map((lane) => coerce('f32', lane));
    return construct(vectorOf('f32', lanes.length), floats);
  }

  #offsetOf(given: LookupOptions['offset']): Value | undefined {
    if (given === undefined) return undefined;
    const { dimension } = this.declaration;
    if (isCube(dimension)) fail('a cube takes no offset');
    const operand = given instanceof Value && given.operand();
    const listed =
      operand && isConstant(operand)
        ? operand.bits.map((word) => fromBits(scalarOf(operand.type), word))
        : given;
    const lanes = this.lanesIn('an offset', listed, axesOf(dimension));
    const fits = (lane: unknown): boolean =>
      Number.isInteger(lane) && Number(lane) >= LEAST_OFFSET && Number(lane) <= MOST_OFFSET;
    if (!lanes.every(fits))
      fail(`an offset is made of constant integers from ${LEAST_OFFSET} to ${MOST_OFFSET}`);
    return construct(vectorOf('i32', lanes.length), lanes);
  }

  #lookUp<T extends Type>(
    type: T,
    call: Omit<TextureCall, 'texture'>,
    sampler: SamplerHandle,
    place: TexturePlace,
    options: LookupOptions,
    more: Operands = {},
  ): Value<T> {
    const { name, dimension } = this.declaration;
    if (!(sampler instanceof SamplerHandle)) fail(`${call.op}() takes a sampler() parameter first`);
    if (sampler.declaration.isComparison !== 'reference' in more)
      fail(`a comparison takes a comparisonSampler(), and nothing else does`);
    if (scalarOf<Type>(type) !== scalarOf<Type>(this.#texelType))
      fail(`"${name}" holds integers, which can be loaded and gathered but not filtered`);
    if (call.op === 'gather' && axesOf(dimension) !== 2)
      fail(`"${name}" is ${dimension}, and has no four texels to gather`);
    const layer = this.layerOf(options);
    const isNegative = layer !== undefined && isSigned(layer);
    const operands = {
      coords: this.#placeOf('a place', place),
      layer:
        layer === undefined
          ? undefined
          : indexWord(isNegative ? coerce('i32', layer).max(0) : layer),
      offset: this.#offsetOf(options.offset),
      ...more,
    };
    return this.#call(type, { ...call, sampler: sampler.declaration.name }, operands);
  }

  #call<T extends Type>(type: T, call: Omit<TextureCall, 'texture'>, operands: Operands): Value<T> {
    const given = Object.entries(operands).filter(([, value]) => value !== undefined);
    const routine: Routine = {
      name: call.op,
      parameters: given.map(([name, value], id) => ({ id, type: value.type, name })),
      result: type,
      body: [{ kind: 'return', value: zeroConstant(type) }],
      texture: { ...call, texture: this.declaration.name },
    };
    return define(type, { kind: 'call', routine, args: given.map(([, value]) => value.operand()) });
  }
}

/** What a kernel's body gets for a `storageTexture`. */
export class StorageTexture<
  D extends StorageDimension = StorageDimension,
  S extends TexelScalar = TexelScalar,
> extends TextureHandle<StorageDeclaration> {
  /** Exists for the type checker alone. */
  declare readonly signature?: readonly [D, S];
  readonly #format: FormatInfo;

  /** @internal */
  constructor(declaration: Named<StorageDeclaration>) {
    super(declaration);
    const { name, format, access } = declaration;
    const { uniforms, memories } = currentTrace();
    this.#format = formatNamed(format);
    uniforms.push({ name: sizeUniform(name), type: 'u32x3' });
    memories.push({
      space: 'buffer',
      access: access === 'read' ? 'input' : 'storage',
      name,
      type: wordsTypeOf(this.#format),
      stride: this.#format.words,
    });
  }

  size(): TextureSize<D> {
    return this.sizeFrom(this.sides());
  }

  /** Outside the texture, a texel's bits are zero. */
  load(position: TexelPosition, options: LayerOption = {}): Value<`${S}x4`> {
    const type = wordsTypeOf(this.#format);
    const stored = variable(coerce(type, 0));
    this.#within('load', 'write', position, options, (access, at) =>
      stored.set(define(type, { kind: 'load', ...access }, at)),
    );
    return decodeTexel(stored.get(), this.#format) as never;
  }

  /** Outside the texture, it does nothing. */
  store(position: TexelPosition, texel: Like<`${S}x4`>, options: LayerOption = {}): void {
    const channels = coerce(vectorOf(this.#format.scalar, 4), texel as Value);
    const value = encodeTexel(channels, this.#format).operand();
    this.#within('store', 'read', position, options, (access, at) =>
      currentTrace().add({ kind: 'store', ...access, value, at }),
    );
  }

  protected sides(): Value<'u32x3'> {
    return define('u32x3', { kind: 'uniform', uniform: sizeUniform(this.declaration.name) });
  }

  /** A branch, unlike a choice of index, lets the analyses prove that invocations keep apart. */
  #within(
    method: string,
    barred: StorageAccess,
    given: TexelPosition,
    options: LayerOption,
    touch: (access: Access, at: string | undefined) => void,
  ): void {
    checkOptionNames(method, options, ['layer']);
    const { name, access } = this.declaration;
    if (access === barred)
      fail(`"${name}" is declared with the access ${access}, so it has no ${method}`);
    const layer = this.layerOf(options);
    const position = [
      ...this.positionOf(given),
      ...(layer === undefined ? [] : [indexWord(layer)]),
    ];
    const sides = this.sides().lanes();
    const exists = position.map((at, axis) => at.lt(sides[axis])).reduce((a, b) => a.and(b));
    const index = position.reduceRight((outer, at, axis) => outer.mul(sides[axis]).add(at));
    const at = currentTrace().isChecked ? userLocation() : undefined;
    when(exists, () => touch({ memory: name, index: index.operand(), offset: 0 }, at));
  }
}

function checkOneOf(what: string, given: unknown, allowed: readonly string[]): void {
  if (!allowed.includes(given as string))
    throw new InputError(`${what} must be one of ${allowed.join(', ')}, not ${given}`);
}

const resource = <H, A>(declare: (name: string) => H): ResourceParameter<H, A> => ({
  role: 'resource',
  type: 'u32',
  declare,
});

/**
 * A texture that is loaded and sampled. It takes any format that reads as `scalar`. A kernel is
 * compiled once for each format, number of levels and set of sampler modes that it is given, and
 * not again for another size.
 */
export function texture<D extends TextureDimension = '2d', S extends TexelScalar = 'f32'>(
  dimension: D = '2d' as D,
  scalar: TypeLike<S> = 'f32' as S,
): ResourceParameter<SampledTexture<D, S>, AnyTexture> {
  const sampleType = typeOf(scalar);
  checkOneOf("a texture's dimension", dimension, DIMENSIONS);
  checkOneOf("a texture's scalar", sampleType, ['f32', 'i32', 'u32']);
  return resource((name) => new SampledTexture({ name, kind: 'sampled', dimension, sampleType }));
}

/**
 * One level of a texture, whose texels are written, read, or both. It may have any format, and the
 * default `access` is `write`. One dispatch may read some levels or layers of a texture and write
 * others.
 */
export function storageTexture<F extends TextureFormat, D extends StorageDimension = '2d'>(
  format: F,
  options: { readonly dimension?: D; readonly access?: StorageAccess } = {},
): ResourceParameter<StorageTexture<D, ScalarOfFormat<F>>, AnyTexture> {
  checkOptionNames('storageTexture', options, ['dimension', 'access']);
  const { dimension = '2d', access = 'write' } = options;
  formatNamed(format);
  checkOneOf("a storage texture's dimension", dimension, DIMENSIONS.slice(0, 4));
  checkOneOf("a storage texture's access", access, ['write', 'read', 'read_write']);
  return resource(
    (name) => new StorageTexture({ name, kind: 'storage', dimension, format, access }),
  );
}

/** Its argument is a plain object of modes, such as `{ magFilter: 'linear' }`. */
export function sampler(): ResourceParameter<SamplerHandle, Sampler> {
  return resource((name) => new SamplerHandle({ name, kind: 'sampler', isComparison: false }));
}

/** A sampler whose argument has a `compare` function. */
export function comparisonSampler(): ResourceParameter<SamplerHandle, Sampler> {
  return resource((name) => new SamplerHandle({ name, kind: 'sampler', isComparison: true }));
}
