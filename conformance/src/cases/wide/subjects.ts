/** Each operation on 64 bits, and its answer from JavaScript's doubles and `bigint`s. */
import { fma, isFinite, isNaN, select, type Value } from '@isobit/ir';

export type Operands = 'f64' | 'i64' | 'u64' | 'f32' | 'i32' | 'u32';

interface Definition<N, V> {
  apply(a: V, b: V): Value;
  answer(a: N, b: N): N | number | bigint | boolean;
}

/** Its answer is the bits of its result, with zeros above a narrower one. */
export interface Subject {
  readonly name: string;
  apply(a: Value, b: Value): Value;
  answer(a: bigint, b: bigint): bigint;
}

const cell = new DataView(new ArrayBuffer(8));

export function doubleOf(bits: bigint): number {
  cell.setBigUint64(0, bits);
  return cell.getFloat64(0);
}

export function bitsOfDouble(x: number): bigint {
  cell.setFloat64(0, x);
  return Number.isNaN(x) ? 0x7ff8000000000000n : cell.getBigUint64(0);
}

function singleOf(bits: bigint): number {
  cell.setUint32(0, Number(BigInt.asUintN(32, bits)));
  return cell.getFloat32(0);
}

function bitsOfSingle(x: number): bigint {
  cell.setFloat32(0, x);
  return Number.isNaN(x) ? 0x7fc00000n : BigInt(cell.getUint32(0));
}

const distance = (a: bigint, b: bigint): bigint => (a < b ? b - a : a - b);

/** Going through a double may round twice, so its neighbours are tried as well. */
function nearestSingle(whole: bigint): bigint {
  const guess = bitsOfSingle(Number(whole));
  if (distance(whole, 0n) < 1n << 53n) return guess;
  const errorOf = (bits: bigint): bigint =>
    2n * distance(BigInt(singleOf(bits)), whole) + (bits & 1n);
  return [guess - 1n, guess + 1n].reduce(
    (best, bits) => (errorOf(bits) < errorOf(best) ? bits : best),
    guess,
  );
}

const RANGES = {
  i32: [-(1n << 31n), (1n << 31n) - 1n],
  u32: [0n, (1n << 32n) - 1n],
  i64: [-(1n << 63n), (1n << 63n) - 1n],
  u64: [0n, (1n << 64n) - 1n],
};

const widthOf = (scalar: Operands): number => Number(scalar.slice(1));

function numberOf(scalar: Operands, bits: bigint): number | bigint {
  if (scalar[0] === 'f') return scalar === 'f64' ? doubleOf(bits) : singleOf(bits);
  return BigInt[scalar[0] === 'i' ? 'asIntN' : 'asUintN'](widthOf(scalar), bits);
}

function converted(x: number | bigint, to: Operands | 'bool'): bigint {
  if (to === 'bool') return x === 0 || x === 0n ? 0n : 1n;
  if (to === 'f64') return bitsOfDouble(Number(x));
  if (to === 'f32') return typeof x === 'number' ? bitsOfSingle(x) : nearestSingle(x);
  if (typeof x === 'bigint') return BigInt.asUintN(widthOf(to), x);
  const [lowest, highest] = RANGES[to];
  const whole = x < lowest ? lowest : x > highest ? highest : BigInt(Math.trunc(x) || 0);
  return BigInt.asUintN(widthOf(to), whole);
}

type Double = Value<'f64'>;
type Long = Value<'i64'>;

const ORDER: Record<string, Definition<number, Double>> = {
  eq: { apply: (a, b) => a.eq(b), answer: (a, b) => a === b },
  ne: { apply: (a, b) => a.ne(b), answer: (a, b) => a !== b },
  lt: { apply: (a, b) => a.lt(b), answer: (a, b) => a < b },
  le: { apply: (a, b) => a.le(b), answer: (a, b) => a <= b },
  gt: { apply: (a, b) => a.gt(b), answer: (a, b) => a > b },
  ge: { apply: (a, b) => a.ge(b), answer: (a, b) => a >= b },
  min: { apply: (a, b) => a.min(b), answer: (a, b) => (b < a ? b : a) },
  max: { apply: (a, b) => a.max(b), answer: (a, b) => (b > a ? b : a) },
  add: { apply: (a, b) => a.add(b), answer: (a, b) => a + b },
  sub: { apply: (a, b) => a.sub(b), answer: (a, b) => a - b },
  mul: { apply: (a, b) => a.mul(b), answer: (a, b) => a * b },
  select: {
    apply: (a, b) => select(a.lt(b), a.neg(), a.add(a)),
    answer: (a, b) => (a < b ? -a : a + a),
  },
};

/** Adding 2^52 leaves no room for a fraction, so it rounds to even. */
function nearestEven(a: number): number {
  const size = Math.abs(a);
  if (!(size < 2 ** 52) || a === 0) return a;
  return Math.sign(a) * (size + 2 ** 52 - 2 ** 52);
}

const ON_TWO_DOUBLES: Record<string, Definition<number, Double>> = {
  ...ORDER,
  div: { apply: (a, b) => a.div(b), answer: (a, b) => a / b },
  rem: { apply: (a, b) => a.rem(b), answer: (a, b) => a % b },
  fma: { apply: (a, b) => fma(a, b, a), answer: (a, b) => a * b + a },
};

const ON_ONE_DOUBLE: Record<string, Definition<number, Double>> = {
  neg: { apply: (a) => a.neg(), answer: (a) => -a },
  abs: { apply: (a) => a.abs(), answer: Math.abs },
  sqrt: { apply: (a) => a.sqrt(), answer: Math.sqrt },
  floor: { apply: (a) => a.floor(), answer: Math.floor },
  ceil: { apply: (a) => a.ceil(), answer: Math.ceil },
  trunc: { apply: (a) => a.trunc(), answer: Math.trunc },
  round: { apply: (a) => a.round(), answer: nearestEven },
  isNaN: { apply: (a) => isNaN(a), answer: Number.isNaN },
  isFinite: { apply: (a) => isFinite(a), answer: Number.isFinite },
};

const ON_TWO_LONGS: Record<string, Definition<bigint, Long>> = {
  ...(ORDER as object),
  div: { apply: (a, b) => a.div(b), answer: (a, b) => (b ? a / b : a) },
  rem: { apply: (a, b) => a.rem(b), answer: (a, b) => (b ? a % b : 0n) },
  and: { apply: (a, b) => a.and(b), answer: (a, b) => a & b },
  or: { apply: (a, b) => a.or(b), answer: (a, b) => a | b },
  xor: { apply: (a, b) => a.xor(b), answer: (a, b) => a ^ b },
  shl: { apply: (a, b) => a.shl(b), answer: (a, b) => a << BigInt.asUintN(6, b) },
  shr: { apply: (a, b) => a.shr(b), answer: (a, b) => a >> BigInt.asUintN(6, b) },
};

const bitsIn = (a: bigint): boolean[] =>
  Array.from({ length: 64 }, (_, place) => ((a >> BigInt(place)) & 1n) === 1n);

const ON_ONE_LONG: Record<string, Definition<bigint, Long>> = {
  neg: { apply: (a) => a.neg(), answer: (a) => -a },
  not: { apply: (a) => a.not(), answer: (a) => ~a },
  countOnes: { apply: (a) => a.countOnes(), answer: (a) => bitsIn(a).filter(Boolean).length },
  leadingZeros: { apply: (a) => a.leadingZeros(), answer: (a) => 63 - bitsIn(a).lastIndexOf(true) },
  trailingZeros: {
    apply: (a) => a.trailingZeros(),
    answer: (a) => [...bitsIn(a), true].indexOf(true),
  },
  'shl 13': { apply: (a) => a.shl(13), answer: (a) => a << 13n },
  'shr 32': { apply: (a) => a.shr(32), answer: (a) => a >> 32n },
  'shr 45': { apply: (a) => a.shr(45), answer: (a) => a >> 45n },
  'div 1000': { apply: (a) => a.div(1000), answer: (a) => a / 1000n },
  'rem 16': { apply: (a) => a.rem(16), answer: (a) => a % 16n },
};

const OWN: Partial<Record<`${Operands} ${1 | 2}`, Record<string, Definition<unknown, Value>>>> = {
  'f64 1': ON_ONE_DOUBLE,
  'f64 2': ON_TWO_DOUBLES,
  'i64 1': {
    ...ON_ONE_LONG,
    abs: { apply: (a: Long) => a.abs(), answer: (a: bigint) => distance(a, 0n) },
  },
  'i64 2': ON_TWO_LONGS,
  'u64 1': ON_ONE_LONG,
  'u64 2': {
    ...ON_TWO_LONGS,
    mulHigh: {
      apply: (a: Value<'u64'>, b: Value<'u64'>) => a.mulHigh(b),
      answer: (a: bigint, b: bigint) => (a * b) >> 64n,
    },
  },
} as never;

function conversionsOf(from: Operands): Subject[] {
  const wide = ['f64', 'i64', 'u64'] as const;
  const targets = widthOf(from) === 64 ? ([...wide, 'f32', 'i32', 'u32', 'bool'] as const) : wide;
  return targets
    .filter((to) => to !== from)
    .map((to) => ({
      name: `to ${to}`,
      apply: (a) => a.to(to),
      answer: (a) => converted(numberOf(from, a), to),
    }));
}

export function subjectsOf(scalar: Operands, arity: 1 | 2): Subject[] {
  const own = Object.entries(OWN[`${scalar} ${arity}`] ?? {}).map(
    ([name, { apply, answer }]): Subject => ({
      name,
      apply: apply as Subject['apply'],
      answer(a, b) {
        const result = answer(numberOf(scalar, a) as never, numberOf(scalar, b) as never);
        if (typeof result === 'boolean') return BigInt(result);
        return scalar === 'f64'
          ? bitsOfDouble(Number(result))
          : BigInt.asUintN(64, BigInt(result as bigint));
      },
    }),
  );
  return arity === 1 ? [...own, ...conversionsOf(scalar)] : own;
}
