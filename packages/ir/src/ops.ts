import { fromBits, toBits } from './bits.ts';
import {
  lanesOf,
  scalarOf,
  vectorOf,
  withScalar,
  wordsOf,
  type Scalar,
  type Type,
} from './types.ts';

/** One lane's meaning, on words. `scalar` is the last operand's and `result` is the result's. */
type Evaluate = (args: readonly number[], scalar: Scalar, result: Scalar) => number;

interface OpDefinition {
  readonly arity: 1 | 2 | 3;
  readonly scalars: readonly Scalar[];
  readonly evaluate: Evaluate;
  /** The result's scalar where it is not the operands'. A `given` one comes from the `let`. */
  readonly yields?: 'bool' | 'given';
  /** The driver's own approximation. `evaluate` is the ideal, and the last bits are not promised. */
  readonly native?: true;
}

const FLOAT: readonly Scalar[] = ['f32', 'f64', 'f16'];
const INTEGER: readonly Scalar[] = ['i32', 'u32', 'i64', 'u64'];
const NUMERIC: readonly Scalar[] = [...FLOAT, ...INTEGER];
const BITWISE: readonly Scalar[] = [...INTEGER, 'bool'];
const ANY: readonly Scalar[] = [...NUMERIC, 'bool'];
const SIGN = 0x80000000;

type OnNumbers = (a: number, b: number, scalar: Scalar) => number;

// A double is wide enough that rounding its + - * / or sqrt again to f32 is correct rounding.
function onNumbers(arity: 1 | 2, scalars: readonly Scalar[], apply: OnNumbers): OpDefinition {
  const evaluate: Evaluate = ([a, b], scalar) =>
    toBits(scalar, apply(fromBits(scalar, a), fromBits(scalar, b), scalar));
  return { arity, scalars, evaluate };
}

function onWords(arity: 1 | 2 | 3, scalars: readonly Scalar[], evaluate: Evaluate): OpDefinition {
  return { arity, scalars, evaluate };
}

function comparison(
  scalars: readonly Scalar[],
  holds: (a: number, b: number) => boolean,
): OpDefinition {
  const evaluate: Evaluate = ([a, b], scalar) =>
    Number(holds(fromBits(scalar, a), fromBits(scalar, b)));
  return { arity: 2, scalars, evaluate, yields: 'bool' };
}

function native(arity: 1 | 2, ideal: OnNumbers): OpDefinition {
  return { ...onNumbers(arity, ['f32'], ideal), native: true };
}

export function roundToEven(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

function convert([bits]: readonly number[], from: Scalar, to: Scalar): number {
  const value = fromBits(from, bits);
  if (to === 'bool') return Number(value !== 0);
  if (from !== 'f32' || to === 'f32') return toBits(to, value);
  const [lowest, highest] = to === 'i32' ? [-SIGN, SIGN - 1] : [0, 0xffffffff];
  return toBits(to, Math.min(Math.max(value, lowest), highest));
}

/**
 * Every operation and its meaning. Integers wrap, and floats are IEEE 754's, rounded to nearest even.
 * `select`, `bitcast` and `opaque` keep a NaN's bits. Any other NaN result is `0x7fc00000`.
 * `wide/evaluate.ts` has the same meanings on 64 bits.
 */
const DEFINITIONS = {
  add: onNumbers(2, NUMERIC, (a, b) => a + b),
  sub: onNumbers(2, NUMERIC, (a, b) => a - b),
  mul: onNumbers(2, NUMERIC, (a, b, scalar) => (scalar === 'f32' ? a * b : Math.imul(a, b))),
  /** Integers truncate, and an integer divided by zero is itself. */
  div: onNumbers(2, NUMERIC, (a, b, scalar) => (scalar !== 'f32' && b === 0 ? a : a / b)),
  /** Takes the dividend's sign, and on integers is zero for a zero divisor. */
  rem: onNumbers(2, [...INTEGER, 'f64'], (a, b) => (b === 0 ? 0 : a % b)),
  /** The upper half of the whole product. */
  mulHigh: onWords(2, ['u32', 'u64'], ([a, b]) => Number((BigInt(a) * BigInt(b)) >> 32n)),
  neg: onNumbers(1, NUMERIC, (a) => -a),
  abs: onNumbers(1, [...FLOAT, 'i32', 'i64'], Math.abs),
  /** Of two zeros, or if either is NaN, it gives the first. So does `max`. */
  min: onNumbers(2, NUMERIC, (a, b) => (b < a ? b : a)),
  max: onNumbers(2, NUMERIC, (a, b) => (a < b ? b : a)),

  sqrt: onNumbers(1, FLOAT, Math.sqrt),
  floor: onNumbers(1, FLOAT, Math.floor),
  ceil: onNumbers(1, FLOAT, Math.ceil),
  trunc: onNumbers(1, FLOAT, Math.trunc),
  /** Halves go to the even neighbour. */
  round: onNumbers(1, FLOAT, roundToEven),

  and: onWords(2, BITWISE, ([a, b]) => (a & b) >>> 0),
  or: onWords(2, BITWISE, ([a, b]) => (a | b) >>> 0),
  xor: onWords(2, BITWISE, ([a, b]) => (a ^ b) >>> 0),
  not: onWords(1, BITWISE, ([a], scalar) => (scalar === 'bool' ? a ^ 1 : ~a >>> 0)),
  /** The count has the value's type and is taken modulo its width. */
  shl: onWords(2, INTEGER, ([a, b]) => (a << b) >>> 0),
  /** Arithmetic on `i32`, logical on `u32`. */
  shr: onWords(2, INTEGER, ([a, b], scalar) => (scalar === 'i32' ? a >> b : a >>> b) >>> 0),
  countOnes: onWords(1, INTEGER, ([a]) => a.toString(2).replaceAll('0', '').length),
  /** 32 for zero. */
  leadingZeros: onWords(1, INTEGER, ([a]) => Math.clz32(a)),
  /** 32 for zero. */
  trailingZeros: onWords(1, INTEGER, ([a]) => 32 - Math.clz32(~a & (a - 1))),

  eq: comparison(ANY, (a, b) => a === b),
  ne: comparison(ANY, (a, b) => a !== b),
  lt: comparison(NUMERIC, (a, b) => a < b),
  le: comparison(NUMERIC, (a, b) => a <= b),
  gt: comparison(NUMERIC, (a, b) => a > b),
  ge: comparison(NUMERIC, (a, b) => a >= b),
  /** `condition ? a : b`. Both were already evaluated. */
  select: onWords(3, ANY, ([condition, a, b]) => (condition ? a : b)),

  /** A float truncates to an integer and saturates, with NaN giving 0. Integers keep their bits. */
  convert: { ...onWords(1, ANY, convert), yields: 'given' },
  /** It keeps the words, so between sizes it changes the number of lanes. */
  bitcast: { ...onWords(1, NUMERIC, ([a]) => a), yields: 'given' },
  /** The identity, written so that no compiler can see through it. */
  opaque: onWords(1, NUMERIC, ([a]) => a),

  nativeDiv: native(2, (a, b) => a / b),
  nativeSqrt: native(1, Math.sqrt),
  nativeRsqrt: native(1, (a) => 1 / Math.sqrt(a)),
  nativeExp: native(1, Math.exp),
  nativeLog: native(1, Math.log),
  nativePow: native(2, Math.pow),
  nativeSin: native(1, Math.sin),
  nativeCos: native(1, Math.cos),
  nativeAtan2: native(2, Math.atan2),
  nativeTanh: native(1, Math.tanh),
} satisfies Record<string, OpDefinition>;

export type Op = keyof typeof DEFINITIONS;
export const OPS: Readonly<Record<Op, OpDefinition>> = DEFINITIONS;

/** The type that `op` gives for these operands, or undefined if it does not take them. */
export function resultType(op: Op, args: readonly Type[], given?: Scalar): Type | undefined {
  const { arity, scalars, yields } = OPS[op];
  if (args.length !== arity) return undefined;
  const type = args[arity - 1];
  const wanted = (position: number): Type =>
    op === 'select' && position === 0 ? withScalar(type, 'bool') : type;
  if (!scalars.includes(scalarOf(type)) || args.some((arg, k) => arg !== wanted(k)))
    return undefined;
  if (yields !== 'given') return yields ? withScalar(type, yields) : type;
  if (!given || !scalars.includes(given)) return undefined;
  const lanes = op === 'bitcast' ? wordsOf(type) / wordsOf(given) : lanesOf(type);
  return lanes % 1 === 0 && lanes <= 4 ? vectorOf(given, lanes) : undefined;
}

/** Applies `op` to each lane, where no type is wide. `operandType` is the last operand's. */
export function evaluateOp(
  op: Op,
  args: readonly (readonly number[])[],
  operandType: Type,
  result: Type,
): number[] {
  const { evaluate } = OPS[op];
  const [from, to] = [scalarOf(operandType), scalarOf(result)];
  const lanes: number[] = [];
  for (let lane = 0; lane < lanesOf(result); lane++) {
    lanes.push(
      evaluate(
        args.map((arg) => arg[lane]),
        from,
        to,
      ),
    );
  }
  return lanes;
}
