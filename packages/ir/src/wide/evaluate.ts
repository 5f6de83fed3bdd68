/** What the operations of `ops.ts` mean on 64 bits. The one NaN of an `f64` is `0x7ff8000000000000`. */
import { fromWords, toWords } from '../bits.ts';
import { evaluateOp, roundToEven, type Op } from '../ops.ts';
import { isWide, scalarOf, type Scalar, type Type } from '../types.ts';

type Lane = number | bigint;
type Table<N> = Partial<Record<Op, (a: N, b: N) => Lane | boolean>>;

/** JavaScript's operators mean the same on doubles and on `bigint`s. */
const SHARED: Table<number> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  neg: (a) => -a,
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (a < b ? b : a),
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

const ON_DOUBLES: Table<number> = {
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  abs: Math.abs,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: (a) => roundToEven(a),
};

const digitsOf = (a: bigint): string => BigInt.asUintN(64, a).toString(2).padStart(64, '0');

const ON_INTEGERS: Table<bigint> = {
  div: (a, b) => (b === 0n ? a : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  mulHigh: (a, b) => (a * b) >> 64n,
  abs: (a) => (a < 0n ? -a : a),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << (b & 63n),
  shr: (a, b) => a >> (b & 63n),
  countOnes: (a) => digitsOf(a).replaceAll('0', '').length,
  leadingZeros: (a) => `${digitsOf(a)}1`.indexOf('1'),
  trailingZeros: (a) => 63 - digitsOf(a).lastIndexOf('1'),
};

function saturated(value: number, to: Scalar): bigint {
  if (Number.isNaN(value)) return 0n;
  const size = 1n << (isWide(to) ? 64n : 32n);
  const lowest = to[0] === 'i' ? -size / 2n : 0n;
  const highest = lowest + size - 1n;
  return value <= lowest ? lowest : value >= highest ? highest : BigInt(Math.trunc(value));
}

function converted(value: Lane, from: Scalar, to: Scalar): Lane {
  if (to === 'bool') return Number(Number(value) !== 0);
  if (to === 'f64') return Number(value);
  if (to === 'f32') {
    if (typeof value === 'number' || Math.abs(Number(value)) < 2 ** 53) return value;
    // A double would round it a first time, so its last bits become one that says they exist.
    return value & 0xfffn ? (value & ~0xfffn) | 0x800n : value;
  }
  const whole = from[0] === 'f' ? saturated(value as number, to) : BigInt(value);
  return isWide(to) ? whole : BigInt.asUintN(32, whole);
}

/** `evaluateOp`, for types of any size. */
export function evaluateAnyOp(
  op: Op,
  args: readonly (readonly number[])[],
  operandType: Type,
  result: Type,
): number[] {
  if (!isWide(operandType) && !isWide(result)) return evaluateOp(op, args, operandType, result);
  if (op === 'bitcast' || op === 'opaque') return [...args[0]];
  if (op === 'select') return args[1].map((word, k) => (args[0][k >> 1] ? word : args[2][k]));
  const [from, to] = [scalarOf(operandType), scalarOf(result)];
  const [a, b = a] = args.map((words) => fromWords(from, words));
  if (op === 'convert') return a.flatMap((lane) => toWords(to, converted(lane, from, to)));
  const apply = SHARED[op] ?? (from === 'f64' ? ON_DOUBLES : ON_INTEGERS)[op]!;
  return a.flatMap((lane, k) => {
    const value = apply(lane as never, b[k] as never);
    return toWords(to, typeof value === 'boolean' ? Number(value) : value);
  });
}
