/** These take two words, the low one first. */
export type WideScalar = 'f64' | 'i64' | 'u64';
/** Integers that only memory holds. */
export type SmallScalar = 'u8' | 'i8' | 'u16' | 'i16';
/** The scalars of 8 and 16 bits. A finished kernel has none: they are widened as it is built. */
export type NarrowScalar = SmallScalar | 'f16';
export type Scalar = 'f32' | 'i32' | 'u32' | 'bool' | WideScalar | NarrowScalar;
export type Lanes = 1 | 2 | 3 | 4;

export type WithVectors<S extends Scalar> = S | `${S}x${2 | 3 | 4}`;

/** A scalar, or a vector of two to four of them. */
export type Type = WithVectors<Scalar>;
export type FloatType = WithVectors<'f32'>;
export type IntegerType = WithVectors<'i32' | 'u32'>;
export type BoolType = WithVectors<'bool'>;
export type DoubleType = WithVectors<'f64'>;
export type LongType = WithVectors<'i64' | 'u64'>;
export type HalfType = WithVectors<'f16'>;
export type AnyFloat = FloatType | DoubleType | HalfType;
export type SmallType = WithVectors<SmallScalar>;
export type NarrowType = HalfType | SmallType;
/** What a buffer or a uniform can hold. Its lanes lie side by side, with no padding. */
export type NumericType = FloatType | IntegerType | DoubleType | LongType | NarrowType;

// Without `NoInfer`, a vector variable's `x` would make TypeScript take it for a scalar as well.
export type ScalarOf<T extends Type> = T extends `${infer S extends Scalar}x${number}`
  ? S
  : Extract<NoInfer<T>, Scalar>;
export type LanesOf<T extends Type> = T extends `${string}x${infer L extends Lanes}` ? L : 1;
export type VectorOf<S extends Scalar, L extends Lanes> = L extends 2 | 3 | 4 ? `${S}x${L}` : S;
/** `T` with its lanes kept and its scalar replaced. */
export type WithScalar<T extends Type, S extends Scalar> = VectorOf<S, LanesOf<T>>;
/** The type that has the words of `T` as `S`. */
export type Reinterpreted<T extends Type, S extends Scalar> =
  T extends WithVectors<WideScalar>
    ? S extends WideScalar
      ? WithScalar<T, S>
      : VectorOf<S, T extends WideScalar ? 2 : 4>
    : S extends WideScalar
      ? VectorOf<S, LanesOf<T> extends 4 ? 2 : 1>
      : WithScalar<T, S>;

export function isType(text: unknown): text is Type {
  return typeof text === 'string' && /^([fiu](32|64)|bool)(x[234])?$/.test(text);
}

/** 1 for a scalar, and 2 to 4 for a vector. */
export function lanesOf(type: Type): Lanes {
  return (type.at(-2) === 'x' ? Number(type.at(-1)) : 1) as Lanes;
}

/** Whether its lanes have 64 bits. */
export const isWide = (type: Type): boolean => type[1] === '6';

/** Whether its lanes have 8 or 16 bits. */
export const isNarrow = (type: Type): type is NarrowType => type[1] === '8' || type[1] === '1';

/** The bytes that a value takes in a buffer. */
export const bytesOf = (type: Type): number =>
  isNarrow(type) ? lanesOf(type) * (type[1] === '8' ? 1 : 2) : 4 * wordsOf(type);

/** The 32-bit words that a value takes in a kernel's memory, where no lane takes less than one. */
export function wordsOf(type: Type): number {
  return lanesOf(type) * (isWide(type) ? 2 : 1);
}

/** The type of one lane. */
export function scalarOf<T extends Type>(type: T): ScalarOf<T> {
  return (type.at(-2) === 'x' ? type.slice(0, -2) : type) as ScalarOf<T>;
}

/** The type with this many lanes of a scalar. */
export function vectorOf<S extends Scalar>(scalar: S, lanes: number): WithVectors<S> {
  return (lanes === 1 ? scalar : `${scalar}x${lanes}`) as WithVectors<S>;
}

/** The type with the same number of lanes, of another scalar. */
export function withScalar<T extends Type, S extends Scalar>(type: T, scalar: S): WithScalar<T, S> {
  return vectorOf(scalar, lanesOf(type)) as WithScalar<T, S>;
}
