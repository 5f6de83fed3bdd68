import { fitsScalar, toWords } from '../bits.ts';
import { MARK_IT } from '../analysis/marking.ts';
import { isConstant, type Expression, type Operand, type Reference } from '../nodes.ts';
import { resultType, type Op } from '../ops.ts';
import {
  lanesOf,
  scalarOf,
  vectorOf,
  withScalar,
  type BoolType,
  type DoubleType,
  type FloatType,
  type HalfType,
  type IntegerType,
  type Lanes,
  type LongType,
  type NumericType,
  type Reinterpreted,
  type Scalar,
  type ScalarOf,
  type Type,
  type VectorOf,
  type WithScalar,
} from '../types.ts';
import { currentTrace, fail, isTracing, type Scope } from './trace.ts';

/** A type, by name or as one of the constructors `f32`, `u32x4` and so on. */
export type TypeLike<T extends Type> = T | { readonly type: T };

/** What can stand for a `T`: a value of it, or a scalar or literal to go in every lane. */
export type Like<T extends Type> = Value<T> | Value<ScalarOf<T>> | Literal<T>;

export type Literal<T extends Type> = T extends BoolType
  ? boolean
  : T extends LongType
    ? number | bigint
    : number;

export type Same<T extends Type> = NoInfer<Like<T>>;
export type Mask<T extends Type> = Value<WithScalar<T, 'bool'>>;
export type Bitwise = IntegerType | LongType | BoolType;
export type AnyLike = Value | number | bigint | boolean;

/** Methods that are themselves written with the builder, and so are supplied by `kernel.ts`. */
export const methods = {} as { floatRemainder(x: Value<FloatType>, y: Value<FloatType>): Value };

/** Every way to write `N` of these letters. */
export type SwizzleNames<L extends string, N extends Lanes> = {
  1: L;
  2: `${L}${L}`;
  3: `${L}${L}${L}`;
  4: `${L}${L}${L}${L}`;
}[N];

export type Swizzles<T extends Type, N extends Lanes> = {
  readonly [
    Name in SwizzleNames<'x' | 'y' | 'z' | 'w', N> | SwizzleNames<'r' | 'g' | 'b' | 'a', N>
  ]: Value<N extends 1 ? ScalarOf<T> : VectorOf<ScalarOf<T>, N>>;
};

// oxlint-disable typescript/no-unsafe-declaration-merging -- `defineSwizzles` defines them.
/** Lanes by name, as in `v.x`, `v.zyx` and `colour.rgb`. */
export interface Value<out T extends Type = Type>
  extends Swizzles<T, 1>, Swizzles<T, 2>, Swizzles<T, 3>, Swizzles<T, 4> {}

/** A value inside a kernel. Its methods add operations to the kernel that is being built. */
export class Value<out T extends Type = Type> {
  readonly type: T;
  readonly #operand: Operand;
  readonly #scope: Scope | undefined;

  /** @internal */
  constructor(operand: Operand, scope?: Scope) {
    this.type = operand.type as T;
    this.#operand = operand;
    this.#scope = scope;
  }

  /** @internal */
  operand(): Operand {
    const scope = this.#scope;
    if (scope && scope.trace !== currentTrace()) {
      fail('this value belongs to another kernel or function; pass it as a parameter');
    }
    if (scope && !scope.open) {
      fail(
        'this value was made inside a branch or loop that has ended; carry it out in a variable()',
      );
    }
    return this.#operand;
  }

  /** Gives the value a name in the generated shaders. */
  named(name: string): Value<T> {
    const operand = this.operand();
    const { statements } = currentTrace().scope;
    const position = statements.findLastIndex((s) => s.kind === 'let' && s.result === operand);
    const statement = statements[position];
    if (statement?.kind === 'let') statements[position] = { ...statement, name };
    return new Value(operand, isConstant(operand) ? undefined : currentTrace().scope);
  }

  /** Catches `a + b` and `a < b`, which JavaScript would otherwise compute on the objects. */
  valueOf(): never {
    return fail(
      `JavaScript operators do not work on kernel values. ${MARK_IT}, or use .add(), .lt() and so on`,
    );
  }

  /** Catches `array[i]`, which would otherwise look for a key that is not there. */
  toString(): string {
    if (!isTracing()) return `a kernel value of type ${this.type}`;
    return fail(
      `a kernel value cannot be a JavaScript index or text. For an index: ${MARK_IT}, or use .at(), .put() or .set()`,
    );
  }

  add<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('add', this, b, arguments.length);
  }
  sub<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('sub', this, b, arguments.length);
  }
  mul<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('mul', this, b, arguments.length);
  }
  /** Floats round correctly. Integers truncate, and `x / 0` is `x`. */
  div<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('div', this, b, arguments.length);
  }
  /** Exact, with the dividend's sign, like JavaScript's `%`. For integers, `x % 0` is 0. */
  rem<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    if (this.type[0] !== 'f') return apply('rem', this, b);
    return methods.floatRemainder(this as never, coerce(this.type, b) as never) as Value<U>;
  }
  /** The upper half of the whole product. */
  mulHigh<U extends WithScalar<Type, 'u32' | 'u64'>>(this: Value<U>, b: Same<U>): Value<U> {
    return apply('mulHigh', this, b);
  }
  min<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('min', this, b, arguments.length);
  }
  max<U extends NumericType>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('max', this, b, arguments.length);
  }
  clamp<U extends NumericType>(this: Value<U>, low: Same<U>, high: Same<U>): Value<U> {
    return this.max(low).min(high);
  }
  neg<U extends NumericType>(this: Value<U>): Value<U> {
    return apply('neg', this);
  }
  abs<U extends WithScalar<Type, 'f32' | 'i32' | 'f64' | 'i64' | 'f16'>>(this: Value<U>): Value<U> {
    return apply('abs', this);
  }

  sqrt<U extends FloatType | DoubleType | HalfType>(this: Value<U>): Value<U> {
    return apply('sqrt', this);
  }
  floor<U extends FloatType | DoubleType | HalfType>(this: Value<U>): Value<U> {
    return apply('floor', this);
  }
  ceil<U extends FloatType | DoubleType | HalfType>(this: Value<U>): Value<U> {
    return apply('ceil', this);
  }
  trunc<U extends FloatType | DoubleType | HalfType>(this: Value<U>): Value<U> {
    return apply('trunc', this);
  }
  /** Halves go to the even neighbour. */
  round<U extends FloatType | DoubleType | HalfType>(this: Value<U>): Value<U> {
    return apply('round', this);
  }

  and<U extends Bitwise>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('and', this, b, arguments.length);
  }
  or<U extends Bitwise>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('or', this, b, arguments.length);
  }
  xor<U extends Bitwise>(this: Value<U>, b: Same<U>): Value<U> {
    return binary('xor', this, b, arguments.length);
  }
  not<U extends Bitwise>(this: Value<U>): Value<U> {
    return apply('not', this);
  }
  /** The count is taken modulo the width. */
  shl<U extends IntegerType | LongType>(this: Value<U>, count: Same<U>): Value<U> {
    return apply('shl', this, count);
  }
  /** Arithmetic on signed integers, logical on unsigned ones. */
  shr<U extends IntegerType | LongType>(this: Value<U>, count: Same<U>): Value<U> {
    return apply('shr', this, count);
  }
  countOnes<U extends IntegerType | LongType>(this: Value<U>): Value<U> {
    return apply('countOnes', this);
  }
  leadingZeros<U extends IntegerType | LongType>(this: Value<U>): Value<U> {
    return apply('leadingZeros', this);
  }
  trailingZeros<U extends IntegerType | LongType>(this: Value<U>): Value<U> {
    return apply('trailingZeros', this);
  }

  eq<U extends Type>(this: Value<U>, b: Same<U>): Mask<U> {
    return apply('eq', this, b);
  }
  ne<U extends Type>(this: Value<U>, b: Same<U>): Mask<U> {
    return apply('ne', this, b);
  }
  lt<U extends NumericType>(this: Value<U>, b: Same<U>): Mask<U> {
    return apply('lt', this, b);
  }
  le<U extends NumericType>(this: Value<U>, b: Same<U>): Mask<U> {
    return apply('le', this, b);
  }
  gt<U extends NumericType>(this: Value<U>, b: Same<U>): Mask<U> {
    return apply('gt', this, b);
  }
  ge<U extends NumericType>(this: Value<U>, b: Same<U>): Mask<U> {
    return apply('ge', this, b);
  }

  /** The same number in another scalar type. Floats truncate to integers and saturate. */
  to<U extends Type, S extends Scalar | WithScalar<U, Scalar>>(
    this: Value<U>,
    type: TypeLike<S>,
  ): Value<WithScalar<U, ScalarOf<S>>> {
    return retype('convert', this, typeOf(type));
  }

  /** The same bits, read as another scalar type. An `f64` is a `u32x2`, with the low word first. */
  bitcast<U extends NumericType, S extends NumericType>(
    this: Value<U>,
    type: TypeLike<S>,
  ): Value<Reinterpreted<U, ScalarOf<S>>> {
    return retype('bitcast', this, typeOf(type));
  }

  lane(lane: number): Value<ScalarOf<T>> {
    return shuffle([this], [lane]) as Value as Value<ScalarOf<T>>;
  }

  [Symbol.iterator](): Iterator<Value<ScalarOf<T>>> {
    return this.lanes().values();
  }

  /** Every lane, as scalars. */
  lanes(): Value<ScalarOf<T>>[] {
    const lanes = Array.from({ length: lanesOf(this.type) }, (_, lane) => this.lane(lane));
    for (const lane of lanes) currentTrace().incidental.add((lane.#operand as Reference).id);
    return lanes;
  }
}

function defineSwizzles(letters: string, name = '', lanes: number[] = []): void {
  [...letters].forEach((letter, lane) => {
    const picked = [...lanes, lane];
    Object.defineProperty(Value.prototype, name + letter, {
      get(this: Value) {
        return shuffle([this], picked);
      },
    });
    if (picked.length < 4) defineSwizzles(letters, name + letter, picked);
  });
}
defineSwizzles('xyzw');
defineSwizzles('rgba');

export function typeOf<T extends Type>(type: TypeLike<T>): T {
  return typeof type === 'string' ? type : type.type;
}

/** Adds a `let` to the current block. */
export function define<T extends Type>(type: T, expression: Expression, at?: string): Value<T> {
  const trace = currentTrace();
  return new Value(trace.define(type, expression, at), trace.scope);
}

/** `value` as a `type`: a literal becomes a constant, and a scalar fills every lane. */
export function coerce<T extends Type>(type: T, value: AnyLike): Value<T> {
  const [scalar, lanes] = [scalarOf(type), lanesOf(type)];
  if (value instanceof Value) {
    if (value.type === type) return value as Value<T>;
    if (value.type !== scalar) return adapted(type, value, value.type);
    return shuffle([value], Array<number>(lanes).fill(0)) as Value as Value<T>;
  }
  const literal = typeof value === 'boolean' ? Number(value) : value;
  const kinds = scalar === 'bool' ? ['boolean'] : ['number', 'bigint'];
  if (!kinds.includes(typeof value) || !fitsScalar(scalar, literal))
    return adapted(type, value, Array.isArray(value) ? 'an array' : String(value));
  return new Value({ type, bits: Array<number[]>(lanes).fill(toWords(scalar, literal)).flat() });
}

/** Marked code has one kind of number, and converts where the builder would refuse. */
function adapted<T extends Type>(type: T, value: AnyLike, found: string): Value<T> {
  const other = (isTracing() && currentTrace().language?.adapt(type, value)) || value;
  if (Object.is(other, value)) fail(`expected ${type} but got ${found}`);
  return coerce(type, other as AnyLike);
}

/** Any operation whose operands all share the first one's type. */
export function apply<R extends Type>(op: Op, first: Value, ...rest: AnyLike[]): Value<R> {
  const args = [first, ...rest].map((arg) => coerce(first.type, arg).operand());
  const type = resultType(
    op,
    args.map((arg) => arg.type),
  );
  return define((type as R) ?? fail(`${op} does not take ${first.type}`), { kind: 'op', op, args });
}

function binary<R extends Type>(op: Op, a: Value, b: AnyLike, given: number): Value<R> {
  if (given > 1) fail(`${op}() takes one value, so chain it: a.${op}(b).${op}(c)`);
  return apply(op, a, b);
}

function retype<R extends Type>(op: 'convert' | 'bitcast', value: Value, wanted: Type): Value<R> {
  const type = resultType(op, [value.type], scalarOf(wanted));
  if (!type || (lanesOf(wanted) > 1 && type !== wanted))
    fail(`cannot ${op} ${value.type} to ${wanted}`);
  if (type === value.type) return value as Value<R>;
  return define(type as R, { kind: 'op', op, args: [value.operand()] });
}

/** Picks lanes from `values` laid end to end: `shuffle([a, b], [0, 4, 1, 5])` interleaves two 4-vectors. */
export function shuffle<T extends Type, const L extends readonly number[]>(
  values: readonly Value<T>[],
  lanes: L,
): Value<VectorOf<ScalarOf<T>, L['length'] & Lanes>> {
  const scalar = scalarOf(values[0].type);
  const available = values.reduce((total, value) => total + lanesOf(value.type), 0);
  if (values.some((value) => scalarOf(value.type) !== scalar))
    fail('cannot mix scalar types in one vector');
  if (lanes.length < 1 || lanes.length > 4) fail('a vector has at most four lanes');
  const missing = lanes.find((lane) => !Number.isInteger(lane) || lane < 0 || lane >= available);
  if (missing !== undefined)
    fail(`${values.map(({ type }) => type).join(', ')} has no lane ${missing}`);
  const args = values.map((value) => value.operand());
  return define(vectorOf(scalar, lanes.length), { kind: 'shuffle', args, lanes }) as never;
}

/** `condition ? accept : reject`, lane by lane. Both sides are evaluated. */
export function select<T extends Type>(
  condition: Value<'bool'> | NoInfer<Mask<T>>,
  accept: Value<T>,
  reject: Same<T>,
): Value<T>;
export function select<T extends Type>(
  condition: Value<'bool'> | NoInfer<Mask<T>>,
  accept: Same<T>,
  reject: Value<T>,
): Value<T>;
export function select(condition: Value, accept: AnyLike, reject: AnyLike): Value {
  const typed = [accept, reject].filter((side) => side instanceof Value);
  const { type } =
    typed.find((side) => lanesOf(side.type) > 1) ??
    typed[0] ??
    fail('select needs a typed side, such as f32(1)');
  const args = [
    coerce(withScalar(type, 'bool'), condition),
    coerce(type, accept),
    coerce(type, reject),
  ];
  return define(type, { kind: 'op', op: 'select', args: args.map((arg) => arg.operand()) });
}
