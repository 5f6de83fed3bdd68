/** The builder's ways to declare a kernel and what is in it, typed for marked code. */
import * as ir from '@isobit/ir';
import type {
  Compound,
  FunctionOptions,
  GridOptions,
  KernelOptions,
  Member,
  NumericType,
  Side,
  Signature,
  SubgroupCombination,
  TypedKernel,
  TypeLike,
  Types,
  Value,
} from '@isobit/ir';
import { choose } from './branches.ts';
import { isVector, type Num } from './facts.ts';
import {
  asGiven,
  counting,
  integers,
  lift,
  liftType,
  numbers,
  typed,
  wholeNumbers,
  words,
} from './lift.ts';
import { convert } from './numbers.ts';
import { alike } from './operators.ts';
import { keepingForm } from './routines.ts';
import { currentSession } from './session.ts';
import type {
  Bitcast,
  Counters,
  Memory,
  PlainCompound,
  PlainGrid,
  PlainHandles,
  PlainMatrix,
  PlainOf,
  PlainOutputs,
  PlainType,
  ValueOf,
  Vector,
  Vector3,
  Widest,
} from './types.ts';

/** Builds a kernel from a body that starts with `'use kernel'`, and may return its outputs by name. */
export const kernel = ir.kernel as unknown as <P extends Signature>(
  name: string,
  parameters: P,
  body: (parameters: PlainHandles<P>, index: number) => PlainOutputs<P> | void,
  options?: KernelOptions,
) => TypedKernel<P>;

/** A pure function that stays a function in the generated code. Any other is expanded at each call. */
export function fn<const P extends Types, R extends number | bigint | boolean>(
  name: string,
  parameterTypes: P,
  body: (...parameters: { -readonly [K in keyof P]: ValueOf<P[K]> }) => R,
  options?: Pick<FunctionOptions, 'names' | 'normalFloats'>,
): (
  ...args: { -readonly [K in keyof P]: ValueOf<P[K]> }
) => R extends boolean ? boolean : Widest<R, R extends bigint ? bigint : number> {
  return lift(
    keepingForm(
      body as never,
      (traced) => ir.fn(name, parameterTypes, traced as never, options) as never,
    ),
    asGiven,
  );
}

export const bool: PlainType<'bool'> = /* @__PURE__ */ liftType('bool');
export const f32: PlainType<'f32'> = /* @__PURE__ */ liftType('f32');
export const f32x2: PlainType<'f32x2'> = /* @__PURE__ */ liftType('f32x2');
export const f32x3: PlainType<'f32x3'> = /* @__PURE__ */ liftType('f32x3');
export const f32x4: PlainType<'f32x4'> = /* @__PURE__ */ liftType('f32x4');
export const i32: PlainType<'i32'> = /* @__PURE__ */ liftType('i32');
export const i32x2: PlainType<'i32x2'> = /* @__PURE__ */ liftType('i32x2');
export const i32x3: PlainType<'i32x3'> = /* @__PURE__ */ liftType('i32x3');
export const i32x4: PlainType<'i32x4'> = /* @__PURE__ */ liftType('i32x4');
export const u32: PlainType<'u32'> = /* @__PURE__ */ liftType('u32');
export const u32x2: PlainType<'u32x2'> = /* @__PURE__ */ liftType('u32x2');
export const u32x3: PlainType<'u32x3'> = /* @__PURE__ */ liftType('u32x3');
export const u32x4: PlainType<'u32x4'> = /* @__PURE__ */ liftType('u32x4');
export const f64: PlainType<'f64'> = /* @__PURE__ */ liftType('f64');
export const f64x2: PlainType<'f64x2'> = /* @__PURE__ */ liftType('f64x2');
export const f64x3: PlainType<'f64x3'> = /* @__PURE__ */ liftType('f64x3');
export const f64x4: PlainType<'f64x4'> = /* @__PURE__ */ liftType('f64x4');
export const i64: PlainType<'i64'> = /* @__PURE__ */ liftType('i64');
export const i64x2: PlainType<'i64x2'> = /* @__PURE__ */ liftType('i64x2');
export const i64x3: PlainType<'i64x3'> = /* @__PURE__ */ liftType('i64x3');
export const i64x4: PlainType<'i64x4'> = /* @__PURE__ */ liftType('i64x4');
export const u64: PlainType<'u64'> = /* @__PURE__ */ liftType('u64');
export const u64x2: PlainType<'u64x2'> = /* @__PURE__ */ liftType('u64x2');
export const u64x3: PlainType<'u64x3'> = /* @__PURE__ */ liftType('u64x3');
export const u64x4: PlainType<'u64x4'> = /* @__PURE__ */ liftType('u64x4');

export const struct = ir.struct as <M extends Record<string, Member>>(
  members: M,
) => PlainCompound<ir.Struct<M>>;
export const array = ir.array as unknown as <M extends Member>(
  type: M,
  length: number,
) => PlainCompound<ir.ArrayType<M>>;
export const matrix = ir.matrix as unknown as <C extends Side, R extends Side = C>(
  columns: C,
  rows?: R,
) => ((...columns: Vector<R>[]) => PlainMatrix) &
  Compound<ir.Matrix<C, R>, ir.Matrix<C, R>, readonly (readonly number[])[]>;

export type DeclareArray = <M extends TypeLike<NumericType> | Compound>(
  type: M,
  length: number,
  name?: string,
) => Memory<ValueOf<M>>;

const zeroOf = ({ shape }: Compound): unknown =>
  ir.assemble(
    shape,
    { path: '', offset: 0 },
    () => 0,
    (items) => items,
  );

/** A zeroed array for each invocation. In a loop, each round has a new one. */
export const localArray = ((type: TypeLike<'u32'>, length: number, name?: string) => {
  const made = ir.localArray(type, length, name);
  if (
    currentSession()
      .regionsWithin()
      .some(({ loop }) => loop)
  )
    ir.range(0, length, (k) => made.put(k, (ir.isCompound(type) ? zeroOf(type) : 0) as 0));
  return made;
}) as unknown as DeclareArray;
export const workgroupArray = ir.workgroupArray as unknown as DeclareArray;
export const workgroupAtomics = ir.workgroupAtomics as unknown as <T extends ir.AtomicType>(
  type: TypeLike<T>,
  length: number,
  name?: string,
) => Counters<PlainOf<T>>;

/** Views a buffer or an array as `[width, height]` or `[width, height, depth]`. */
export const grid: <V>(
  memory: { readonly [index: number]: V; readonly length: number },
  size: number | readonly number[],
  options?: GridOptions,
) => PlainGrid<V> = /* @__PURE__ */ lift(ir.grid, asGiven, wholeNumbers, asGiven);

export const invocationCount: () => number = /* @__PURE__ */ counting(ir.invocationCount);
export const localIndex: () => number = /* @__PURE__ */ counting(ir.localIndex);
export const workgroupIndex: () => number = /* @__PURE__ */ counting(ir.workgroupIndex);
export const subgroupLane: () => number = /* @__PURE__ */ counting(ir.subgroupLane);
export const subgroupSize: () => number = /* @__PURE__ */ counting(ir.subgroupSize);
export const invocationId: () => Vector3 = /* @__PURE__ */ counting(ir.invocationId);
export const subgroup: <A extends number>(op: SubgroupCombination, value: A) => Widest<A> =
  /* @__PURE__ */ lift(ir.subgroup, asGiven, typed);
export const subgroupShuffle: (value: number, lane: number) => number = /* @__PURE__ */ lift(
  ir.subgroupShuffle,
  typed,
  words,
);

/** `condition ? accept : reject` with both sides evaluated, and lane by lane for a vector's comparison. */
export const select: <A extends number | bigint | boolean, B extends number | bigint | boolean>(
  condition: boolean,
  accept: A,
  reject: B,
) => A extends boolean ? boolean : Widest<A | B, A extends bigint ? bigint : number> =
  /* @__PURE__ */ lift(
    (condition: Value, accept: Num, reject: Num) =>
      isVector(condition)
        ? ir.select(
            condition as Value as Value<'bool'>,
            ...(alike([accept, reject], false, ir.lanesOf(condition.type)) as [
              Value<'f32'>,
              Value<'f32'>,
            ]),
          )
        : choose(
            currentSession(),
            condition,
            () => accept,
            () => reject,
          ),
    asGiven,
  );

/** Picks lanes from `values` laid end to end. */
export const shuffle: <const L extends readonly number[]>(
  values: readonly number[],
  lanes: L,
) => L['length'] extends Side ? Vector<L['length']> : number = /* @__PURE__ */ lift(
  ir.shuffle,
  asGiven,
);

/** The same bits, read as another type. A plain number is taken for a float, or an integer if `type` is a float. */
export const bitcast: Bitcast = /* @__PURE__ */ lift(
  (value: Num, type: TypeLike<'f32'>) => {
    const scalar: string = ir.scalarOf(ir.typeOf(type));
    const size = scalar.endsWith('64') ? 64 : 32;
    const isWide = typeof value !== 'number' && ir.isWide(value.type);
    const typed =
      scalar[0] === 'f' && !isWide
        ? typeof value === 'number' && size === 64
          ? convert('u64', value)
          : integers(value)
        : typeof value === 'number'
          ? convert(`f${size}`, value)
          : value;
    return (typed as Value<'u32'>).bitcast(type);
  },
  numbers,
  asGiven,
);
