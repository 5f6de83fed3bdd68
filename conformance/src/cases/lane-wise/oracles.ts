/** What each operation means, worked out apart from the interpreter: in BigInt, f64 and digits. */
import { fromBits, toBits, type Op, type Scalar } from '@isobit/ir';
import type { Row } from './table.ts';

type Meanings<T> = Partial<Record<Op, (a: T, b: T) => T | number | boolean>>;

const digits = (a: bigint): string => BigInt.asUintN(32, a).toString(2).padStart(32, '0');

const ORDERING: Meanings<never> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (a < b ? b : a),
};

const INTEGER: Meanings<bigint> = {
  ...(ORDERING as Meanings<bigint>),
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b ? a / b : a),
  rem: (a, b) => (b ? a - (a / b) * b : 0n),
  mulHigh: (a, b) => (a * b) / 0x100000000n,
  neg: (a) => -a,
  abs: (a) => (a < 0n ? -a : a),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => -1n - a,
  shl: (a, b) => a << BigInt.asUintN(5, b),
  shr: (a, b) => a >> BigInt.asUintN(5, b),
  countOnes: (a) => digits(a).replaceAll('0', '').length,
  leadingZeros: (a) => digits(a).split('1')[0].length,
  trailingZeros: (a) => digits(a).split('1').at(-1)!.length,
};

const withSignOf = (x: number, magnitude: number): number =>
  1 / x < 0 || x < 0 ? -magnitude : magnitude;

// An f64 has over twice the digits of an f32, so rounding these again changes nothing.
const FLOAT: Meanings<number> = {
  ...(ORDERING as Meanings<number>),
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  sqrt: Math.sqrt,
  neg: (a) => -a,
  abs: Math.abs,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  // Adding 2^52 leaves an f64 no room for a fraction, so it rounds to even.
  round: (a) =>
    Math.abs(a) < 0x800000 ? withSignOf(a, Math.abs(a) + 0x10000000000000 - 0x10000000000000) : a,
};

const RANGES = { i32: [-0x80000000, 0x7fffffff], u32: [0, 0xffffffff] };

function converted(value: number, from: Scalar, to: Scalar): number {
  if (to === 'bool') return value === 0 ? 0 : 1;
  if (to === 'f32' || from !== 'f32') return toBits(to, value);
  const [lowest, highest] = RANGES[to as 'i32' | 'u32'];
  return Number.isNaN(value)
    ? 0
    : (value < lowest ? lowest : value > highest ? highest : Math.trunc(value)) >>> 0;
}

/** The word that `op` gives for operands of `scalar`. */
export function answerTo(op: Op, scalar: Scalar, result: Scalar, row: Row): number {
  if (op === 'select') return row[0] === 1 ? row[1] : row[2];
  if (op === 'bitcast' || op === 'opaque') return row[0];
  const [a, b = 0] = row.map((word) => fromBits(scalar, word));
  if (op === 'convert') return converted(a, scalar, result);
  const answer = scalar === 'f32' ? FLOAT[op]?.(a, b) : INTEGER[op]?.(BigInt(a), BigInt(b));
  if (answer === undefined) throw new Error(`${op} on ${scalar} has no oracle`);
  if (result === 'f32') return toBits('f32', answer as number);
  return Number(BigInt.asUintN(result === 'bool' ? 1 : 32, BigInt(answer)));
}
