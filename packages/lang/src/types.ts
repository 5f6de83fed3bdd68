/** The builder's types as marked code sees them: every scalar is a `number`, a `bigint` or a `boolean`. */
import type {
  Atomic,
  AtomicOp,
  Collective,
  Compound,
  CompoundOutput,
  DoubleType,
  FixedArray,
  Handle,
  HostNumber,
  Lanes,
  LanesOf,
  LongType,
  Matrix,
  NumericType,
  OutputSlot,
  SampledTexture,
  SamplerHandle,
  ScalarOf,
  Side,
  Signature,
  StorageTexture,
  SwizzleNames,
  TexelScalar,
  TextureDimension,
  TextureSize,
  Type,
  TypeLike,
  Value,
} from '@isobit/ir';

/**
 * TypeScript allows operators only on numbers, and calls every result a number. So a vector is a
 * number with optional members, which lets `force += d * 2` pass. An optional member can be used in
 * arithmetic only if it is `any`.
 */
// oxlint-disable-next-line typescript/no-explicit-any
export type WithMembers<Names extends PropertyKey> = number & { [K in Names]?: any };

export type LaneNames<N extends Side> =
  | SwizzleNames<{ 2: 'x' | 'y'; 3: 'x' | 'y' | 'z'; 4: 'x' | 'y' | 'z' | 'w' }[N], Lanes>
  | SwizzleNames<{ 2: 'r' | 'g'; 3: 'r' | 'g' | 'b'; 4: 'r' | 'g' | 'b' | 'a' }[N], Lanes>
  | { 2: 0 | 1; 3: 0 | 1 | 2; 4: 0 | 1 | 2 | 3 }[N];

export type VectorMethods = 'add' | 'sub' | 'mul' | 'div' | 'min' | 'max' | 'to' | 'lanes';

export type Vector<N extends Side> = WithMembers<LaneNames<N> | VectorMethods> & {
  /** Exists for the type checker alone. */
  readonly size?: N;
};
export type LongVector<N extends Side> = bigint &
  Pick<Vector<N>, LaneNames<N> | VectorMethods | 'size'>;
export type Vector2 = Vector<2>;
export type Vector3 = Vector<3>;
export type Vector4 = Vector<4>;

export type PlainMatrix = WithMembers<
  'columns' | 'transpose' | 'determinant' | 'add' | 'sub' | 'mul' | 0 | 1 | 2 | 3
>;

/** The vector among `T`, or else `Otherwise`. */
export type Widest<T, Otherwise = number> = [VectorsIn<T>] extends [never]
  ? Otherwise
  : VectorsIn<T>;
export type VectorsIn<T> = T extends unknown ? ('x' extends keyof T ? T : never) : never;

/** What a value of this type is in marked code. */
export type PlainOf<T extends Type> =
  ScalarOf<T> extends 'bool'
    ? boolean
    : LanesOf<T> extends infer N extends Side
      ? T extends LongType
        ? LongVector<N>
        : Vector<N>
      : T extends LongType
        ? bigint
        : number;

/** The same for one of the builder's values, structs, arrays or matrices. */
export type Plain<V> =
  V extends Value<infer T>
    ? PlainOf<T>
    : V extends Matrix<infer _C extends Side, infer _R extends Side>
      ? PlainMatrix
      : V extends FixedArray<infer Item>
        ? Plain<Item>[]
        : { -readonly [K in keyof V]: Plain<V[K]> };

/** A struct that is stored may leave members out. */
export type Parts<V> = V extends number | bigint | boolean
  ? V
  : V extends readonly (infer Item)[]
    ? readonly Parts<Item>[]
    : { readonly [K in keyof V]?: Parts<V[K]> };

export interface Input<V = number> extends Iterable<V> {
  readonly [index: number]: V;
  readonly length: number;
  at(index: number): V;
  vectorAt<N extends Side>(index: number, lanes: N): Vector<N>;
}

/** A `storage` buffer, or a local or workgroup array. */
export interface Memory<V = number> extends Input<V> {
  [index: number]: V;
  put(index: number, value: Parts<V>): void;
}

/** Only the invocation's own elements can be indexed. */
export interface Output<V = number> {
  [index: number]: V;
  readonly length: number;
  set(value: Parts<V>, position?: number): void;
}

export interface Inout<V = number> extends Output<V> {
  get(position?: number): V;
  getVector<N extends Side>(lanes: N, position?: number): Vector<N>;
}

/** `totals[k] += v` is an emit too, if it combines by adding. */
export interface Contributions<V = number> {
  [index: number]: V;
  readonly length: number;
  emit(index: number, value: V): void;
}

/** `counts[k] += n` and `counts[k]++` are one step each. */
export interface Counters<V = number> {
  [index: number]: V;
  readonly length: number;
  at(index: number): V;
  update(op: Exclude<AtomicOp, 'load' | 'compareExchange'>, index: number, value: V): V;
  compareExchange(index: number, expected: V, value: V): V;
}

export type PlainHandle<H> =
  H extends Atomic<infer A>
    ? Counters<PlainOf<A>>
    : H extends Collective<infer T>
      ? Contributions<PlainOf<T>>
      : H extends { at(index: never): infer V }
        ? H extends { put: unknown }
          ? Memory<Plain<V>>
          : Input<Plain<V>>
        : H extends { get(position?: never): infer V }
          ? Inout<Plain<V>>
          : H extends CompoundOutput<infer V, infer _S>
            ? Output<Plain<V>>
            : H extends OutputSlot<infer T>
              ? Output<PlainOf<T>>
              : never;

/** A vector, or a list of its lanes. */
export type NumberOrLanes = number | readonly number[];

export interface PlainLookup {
  readonly layer?: number;
  readonly offset?: readonly number[];
}

export interface PlainTexture<D extends TextureDimension = '2d'> {
  readonly levels: number;
  readonly layers: number;
  size(level?: number): Plain<TextureSize<D>>;
  load(position: NumberOrLanes, options?: { layer?: number; level?: number }): Vector4;
  sample(
    sampler: SamplerHandle,
    place: NumberOrLanes,
    options?: PlainLookup & { level?: number; gradients?: readonly [NumberOrLanes, NumberOrLanes] },
  ): Vector4;
  sampleClamped(sampler: SamplerHandle, place: NumberOrLanes): Vector4;
  sampleCompare(
    sampler: SamplerHandle,
    place: NumberOrLanes,
    reference: number,
    options?: PlainLookup,
  ): number;
  gather(
    sampler: SamplerHandle,
    place: NumberOrLanes,
    options?: PlainLookup & { component?: number },
  ): Vector4;
  gatherCompare(
    sampler: SamplerHandle,
    place: NumberOrLanes,
    reference: number,
    options?: PlainLookup,
  ): Vector4;
}

export interface PlainStorageTexture<D extends TextureDimension = '2d'> {
  readonly layers: number;
  size(): Plain<TextureSize<D>>;
  load(position: NumberOrLanes, options?: { layer?: number }): Vector4;
  store(position: NumberOrLanes, texel: NumberOrLanes, options?: { layer?: number }): void;
}

export type PlainResource<H> =
  H extends SampledTexture<infer D, TexelScalar>
    ? PlainTexture<D>
    : H extends StorageTexture<infer D, TexelScalar>
      ? PlainStorageTexture<D>
      : H;

/** What a kernel's body gets for its parameters. */
export type PlainHandles<P extends Signature> = {
  readonly [K in keyof P]: ReturnType<P[K]['declare']> extends infer H
    ? H extends Handle<NumericType>
      ? PlainHandle<H>
      : P[K]['role'] extends 'resource'
        ? PlainResource<H>
        : Plain<H>
    : never;
};

/** What it may return. */
export type PlainOutputs<P extends Signature> = {
  readonly [K in keyof P as P[K]['role'] extends 'output' | 'inout' ? K : never]?: P[K] extends {
    compound: Compound<infer V>;
  }
    ? Parts<Plain<V>>
    : | PlainOf<P[K]['type']>
      | (LanesOf<P[K]['type']> extends 1 ? never : readonly HostNumber<P[K]['type']>[]);
};

/** The value that a type stands for: `ValueOf<typeof Particle>`. */
export type ValueOf<M> =
  M extends Compound<infer V> ? Plain<V> : M extends TypeLike<infer T> ? PlainOf<T> : never;

/** Names a type in declarations. Called, it converts a value, or joins numbers and shorter vectors. */
export interface PlainType<T extends Type> {
  readonly type: T;
  (...parts: (number | bigint | boolean)[]): PlainOf<T>;
}

/** A struct or array type. Called, it makes a value, in which what is left out is zero. */
export type PlainCompound<C> =
  C extends Compound<infer V, infer S, infer H>
    ? Compound<V, S, H> & ((parts?: Parts<Plain<V>>) => Plain<V>)
    : never;

export type Position = number[] | [readonly number[]];

export interface PlainGrid<V> {
  indexOf(...position: Position): number;
  at(...position: Position): V;
  put(...args: [...Position, Parts<V>]): void;
  emit(...args: [...Position, V]): void;
}

/** Works lane by lane, and a number can stand for a vector. */
export type LaneWise<N extends 1 | 2 | 3, Otherwise = number> = {
  1: <A extends number>(x: A) => Widest<A, Otherwise>;
  2: <A extends number, B extends number>(a: A, b: B) => Widest<A | B, Otherwise>;
  3: <A extends number, B extends number, C extends number>(
    a: A,
    b: B,
    c: C,
  ) => Widest<A | B | C, Otherwise>;
}[N];

export type OnLongs<N extends 1 | 2 | 3> = <A extends bigint>(
  ...args: { 1: [A]; 2: [A, bigint]; 3: [A, bigint, bigint] }[N]
) => Widest<A, bigint>;

export interface Bitcast {
  <T extends DoubleType | LongType>(value: number | bigint, type: TypeLike<T>): PlainOf<T>;
  <T extends NumericType>(value: bigint, type: TypeLike<T>): PlainOf<T>;
  <A extends number, T extends NumericType>(value: A, type: TypeLike<T>): Widest<A, PlainOf<T>>;
}

/** A vector whose size an operator has hidden from TypeScript. */
export type AnyVector = WithMembers<LaneNames<4> | VectorMethods>;
