/** Structs, arrays and matrices, which exist only while a kernel is built. They have WGSL's layout. */
import { fitsScalar, fromWords, toWords } from '../bits.ts';
import { InputError } from '../errors.ts';
import { roundUp, wordsIn, type ArrayShape, type Shape } from '../shapes.ts';
import {
  isNarrow,
  lanesOf,
  scalarOf,
  vectorOf,
  wordsOf,
  type LanesOf,
  type LongType,
  type NumericType,
} from '../types.ts';
import { FixedArray, isRecord, itemsOf } from './fixed-array.ts';
import { Matrix, type Side } from './matrix.ts';
import { fail } from './trace.ts';
import { coerce, typeOf, type Like, type TypeLike, type Value } from './value.ts';
import { Variable } from './variable.ts';

/** `V` is a value of it in a kernel, `S` what can be stored there, and `H` a value on the host. */
export interface Compound<V = unknown, S = unknown, H = unknown> {
  readonly shape: Shape;
  /** The words of one after another, for `engine.buffer`. */
  pack(items: readonly H[]): Uint32Array;
  unpack(words: ArrayBufferView): H[];
  /** Exists for the type checker alone. */
  readonly views?: { value: V; stored: S };
}

export type HostNumber<T extends NumericType> = T extends LongType ? bigint : number;

export type Member = TypeLike<NumericType> | Compound;

export type ViewsOf<M> =
  M extends Compound<infer V, infer S, infer H>
    ? [V, S, H]
    : M extends TypeLike<infer T extends NumericType>
      ? [Value<T>, Like<T>, LanesOf<T> extends 1 ? HostNumber<T> : readonly HostNumber<T>[]]
      : never;

/** Calling it in a kernel makes a value. What is left out is zero. */
export type Constructible<V, S, H> = Compound<V, S, H> & ((parts?: S) => V);

export type ArrayType<M> = Constructible<
  FixedArray<ViewsOf<M>[0]>,
  FixedArray<ViewsOf<M>[1]> | readonly ViewsOf<M>[1][],
  readonly ViewsOf<M>[2][]
>;

export type Struct<M> = Constructible<
  { readonly [K in keyof M]: ViewsOf<M[K]>[0] },
  { readonly [K in keyof M]?: ViewsOf<M[K]>[1] },
  { readonly [K in keyof M]: ViewsOf<M[K]>[2] }
>;

export type MatrixType<C extends Side, R extends Side> = ((
  ...columns: Value<`f32x${R}`>[]
) => Matrix<C, R>) &
  Compound<Matrix<C, R>, Matrix<C, R>, readonly (readonly number[])[]>;

export const isCompound = (type: unknown): type is Compound =>
  (type as Compound)?.shape !== undefined;

/**
 * A record of numbers, vectors, matrices, arrays and other structs. It has WGSL's memory layout,
 * and its `pack` and `unpack` convert on the host.
 *
 * So an `f32x3` member takes four words, and a flat list of x, y and z is not an array of such
 * structs. A buffer of plain numbers is accepted if it is padded by hand, and refused if its size
 * shows that it is flat. A size that fits both is refused if it is exactly the flat size for the
 * count, and the would-be padding words differ or were never given. `buffer.as(type)` says what you
 * mean, and is always accepted.
 */
export function struct<M extends Record<string, Member>>(given: M): Struct<M> {
  let end = 0;
  const members = Object.entries(given).map(([name, type]) => {
    const shape = isCompound(type) ? type.shape : typeOf(type);
    const offset = roundUp(end, alignmentOf(shape));
    end = offset + wordsIn(shape);
    return { name, shape, offset };
  });
  if (members.length === 0) throw new InputError('a struct needs at least one member');
  return constructible({ members, words: roundUp(end, alignmentOf({ members, words: end })) });
}

/** The type of arrays with `length` items, for a member of a struct or for a uniform. */
export function array<M extends Member>(type: M, length: number): ArrayType<M> {
  if (!Number.isInteger(length) || length < 1)
    throw new InputError(`an array's length must be a positive integer, not ${length}`);
  const element = isCompound(type) ? type.shape : typeOf(type as TypeLike<NumericType>);
  const stride = roundUp(wordsIn(element), alignmentOf(element));
  return constructible({ element, length, stride, isList: true });
}

function constructible<V, S, H>(shape: Shape): Constructible<V, S, H> {
  const whole = { path: 'value', offset: 0 };
  const make = (parts?: S): V => {
    const given = new Map<number, unknown>();
    if (parts !== undefined)
      takeApart(shape, whole, parts, (_, { offset }, leaf) => given.set(offset, leaf), fail);
    const leaf = (type: NumericType, { offset }: Place): Value => {
      const value = coerce(type, (given.has(offset) ? given.get(offset) : 0) as Value);
      return value instanceof Variable ? value.get() : value;
    };
    return assemble(shape, whole, leaf, valueOfItems) as V;
  };
  return compoundOf<V, S, H, typeof make>(shape, make);
}

export const valueOfItems = (items: Value[], { isList }: ArrayShape): unknown =>
  isList ? new FixedArray(items) : new Matrix(items as Value<'f32x2'>[]);

/** The type of matrices with this many columns and rows. Calling it makes one from its columns. */
export function matrix<C extends Side, R extends Side = C>(
  columns: C,
  rows = columns as Side as R,
): MatrixType<C, R> {
  if (![columns, rows].every((side) => [2, 3, 4].includes(side)))
    throw new InputError(`a matrix has 2 to 4 columns and rows, not ${columns} and ${rows}`);
  const element = vectorOf('f32', rows) as `f32x${R}`;
  const make = (...given: Value<`f32x${R}`>[]): Matrix<C, R> => {
    if (given.length !== columns) fail(`expected ${columns} columns, not ${given.length}`);
    return new Matrix(given.map((column) => coerce(element, column)));
  };
  const shape = { element, length: columns, stride: alignmentOf(element) };
  return compoundOf<never, never, never, typeof make>(shape, make);
}

function alignmentOf(shape: Shape): number {
  if (typeof shape === 'string' && isNarrow(shape))
    throw new InputError(`a struct or an array cannot hold ${shape}: give it a buffer of its own`);
  if (typeof shape === 'string') return (wordsOf(shape) * 4) / (lanesOf(shape) === 3 ? 3 : 4);
  if ('element' in shape) return alignmentOf(shape.element);
  return Math.max(...shape.members.map((member) => alignmentOf(member.shape)));
}

interface Place {
  readonly path: string;
  readonly offset: number;
}

function partsOf(shape: Exclude<Shape, string>, { path, offset }: Place): [string, Shape, Place][] {
  const parts =
    'members' in shape
      ? shape.members
      : Array.from({ length: shape.length }, (_, k) => ({
          name: String(k),
          shape: shape.element,
          offset: k * shape.stride,
        }));
  return parts.map((part) => [
    part.name,
    part.shape,
    { path: `${path}.${part.name}`, offset: offset + part.offset },
  ]);
}

/** Builds a whole from its scalars and vectors. `join` gets an array's items or a matrix's columns. */
export function assemble<L>(
  shape: Shape,
  place: Place,
  leaf: (type: NumericType, place: Place) => L,
  join: (items: L[], shape: ArrayShape) => unknown,
): unknown {
  if (typeof shape === 'string') return leaf(shape, place);
  const parts = partsOf(shape, place).map(
    ([name, part, within]) => [name, assemble(part, within, leaf, join) as L] as const,
  );
  return 'members' in shape
    ? Object.fromEntries(parts)
    : join(
        parts.map(([, part]) => part),
        shape,
      );
}

/** Visits the scalars and vectors that `whole` has. A struct may leave members out. */
export function takeApart(
  shape: Shape,
  place: Place,
  whole: unknown,
  visit: (type: NumericType, place: Place, leaf: unknown) => void,
  refuse: (problem: string) => never,
): void {
  if (typeof shape === 'string') return visit(shape, place, whole);
  const given = itemsOf(whole) ?? whole;
  const [kind, items] =
    'members' in shape
      ? ['a struct']
      : shape.isList
        ? ['an array', 'items']
        : ['a matrix', 'columns'];
  if ('members' in shape ? !isRecord(given) : !Array.isArray(given))
    refuse(`"${place.path}" must be ${kind}`);
  if ('element' in shape && (given as unknown[]).length !== shape.length)
    refuse(`"${place.path}" must have ${shape.length} ${items}`);
  const parts = partsOf(shape, place);
  for (const [key, value] of Object.entries(given as object)) {
    const [, part, within] =
      parts.find(([name]) => name === key) ?? refuse(`"${place.path}" has no member "${key}"`);
    takeApart(part, within, value, visit, refuse);
  }
}

const packed = new WeakMap<object, Compound>();

/** The type whose `pack` made an array. */
export const packedTypeOf = (array: object): Compound | undefined => packed.get(array);

/** The type of this shape, added to the function `base` if one is given. */
export function compoundOf<V, S, H, Base extends object = object>(
  shape: Shape,
  base = {} as Base,
): Base & Compound<V, S, H> {
  const size = wordsIn(shape);
  const placeOf = (item: number): Place => ({ path: `item ${item}`, offset: item * size });
  const refuse = (problem: string): never => {
    throw new InputError(problem);
  };
  const compound: Compound<V, S, H> = {
    shape,
    pack(items) {
      if (!Array.isArray(items)) refuse('pack() takes a list of items, as in pack([item])');
      const words = new Uint32Array(items.length * size);
      const put = (type: NumericType, { path, offset }: Place, leaf: unknown): void => {
        const lanes = typeof leaf === 'object' && leaf ? Array.from(leaf as number[]) : [leaf];
        const fits = (lane: unknown): boolean => fitsScalar(scalarOf(type), lane as number);
        if (lanes.length !== lanesOf(type) || !lanes.every(fits))
          refuse(`"${path}" must be a ${type}, not ${leaf}`);
        words.set(
          lanes.flatMap((lane) => toWords(scalarOf(type), lane as number)),
          offset,
        );
      };
      items.forEach((item, at) => takeApart(shape, placeOf(at), item, put, refuse));
      packed.set(words, base as Compound);
      return words;
    },
    unpack(words) {
      if (!ArrayBuffer.isView(words)) refuse('unpack() takes an array: await buffer.read()');
      const { buffer, byteOffset, byteLength } = words;
      if (byteLength % (4 * size) !== 0)
        refuse(`expected a multiple of ${4 * size} bytes, found ${byteLength}`);
      const view = new DataView(buffer, byteOffset, byteLength);
      const get = (type: NumericType, { offset }: Place): unknown => {
        const wordAt = (_: unknown, k: number): number => view.getUint32(4 * (offset + k), true);
        const lanes = fromWords(scalarOf(type), Array.from({ length: wordsOf(type) }, wordAt));
        return lanes.length === 1 ? lanes[0] : lanes;
      };
      return Array.from(
        { length: byteLength / (4 * size) },
        (_, at) => assemble(shape, placeOf(at), get, (columns) => columns) as H,
      );
    },
  };
  return Object.assign(base, compound);
}
