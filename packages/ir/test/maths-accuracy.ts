/** What each function is measured against, and where. The f64 references are good to 2^-28 ulp. */
import {
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atanh,
  cbrt,
  cosh,
  expm1,
  log10,
  log1p,
  sinh,
  atan2,
  cos,
  exp,
  exp2,
  fromBits,
  log,
  log2,
  pow,
  reciprocal,
  rsqrt,
  sin,
  tan,
  tanh,
  toBits,
  f32x2,
  length,
  type Value,
} from '../src/index.ts';
import { randomWords } from './lowering-kit.ts';

type Float = Value<'f32'>;
/** Makes the arguments from two uniform numbers below 1. */
type Sampler = (u: number, v: number) => [number, number?];

export interface MeasuredFunction {
  name: string;
  build: (a: Float, b: Float) => Float;
  ideal: (a: number, b: number) => number;
  bound: number;
  /** Where it is hardest, besides the random bits that every function gets. */
  samplers: Sampler[];
}

const between =
  (low: number, high: number): Sampler =>
  (u) => [low + u * (high - low)];
const nearQuarterTurns =
  (most: number): Sampler =>
  (u) => [(Math.ceil(u * most) * Math.PI) / 2];
const subnormal: Sampler = (u, v) => [2 ** (28 * u - 150), 2 ** (60 * v - 150)];
const ANGLES = [between(-7, 7), between(-1100, 1100), nearQuarterTurns(700), nearQuarterTurns(1e7)];
const withResultInRange =
  (base: (u: number) => number): Sampler =>
  (u, v) => [base(u), (v * 282 - 153) / Math.log2(Math.fround(base(u)))];

const unary = (
  name: string,
  build: (a: Float) => Float,
  ideal: (a: number) => number,
  ...samplers: Sampler[]
): MeasuredFunction => ({ name, build: (a) => build(a), ideal, bound: 2, samplers });

/** JavaScript gives NaN for 1 to the power of NaN and for 1 or -1 to an infinite one. C gives 1. */
const powerInC = (x: number, y: number) =>
  x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y;

export const MEASURED: MeasuredFunction[] = [
  unary('reciprocal', reciprocal, (x) => 1 / x, between(1, 2), between(4e37, 3.4e38), subnormal),
  unary('rsqrt', rsqrt, (x) => 1 / Math.sqrt(x), between(1, 4), subnormal),
  unary('exp', exp, Math.exp, between(-90, 90), between(-106, -86), between(-1, 1)),
  unary('exp2', exp2, (x) => 2 ** x, between(-130, 130), between(-153, -125), between(-1, 1)),
  unary('log', log, Math.log, between(0.3, 3), between(0.999, 1.001), subnormal),
  unary('log2', log2, Math.log2, between(0.3, 3), between(0.999, 1.001), subnormal),
  unary('log10', log10, Math.log10, between(0.3, 3), between(0.999, 1.001), subnormal),
  unary('sin', sin, Math.sin, ...ANGLES),
  unary('cos', cos, Math.cos, ...ANGLES),
  unary('tan', tan, Math.tan, ...ANGLES),
  unary('tanh', tanh, Math.tanh, between(-10, 10), between(0, 1)),
  {
    name: 'pow',
    build: (a, b) => pow(a, b),
    ideal: powerInC,
    bound: 4,
    samplers: [
      withResultInRange((u) => 0.5 + 1.5 * u),
      withResultInRange((u) => 0.999 + 0.002 * u),
      withResultInRange((u) => 2 ** (274 * u - 149)),
      (u, v) => [-10 * u, Math.round(40 * v - 20)],
    ],
  },
  {
    name: 'atan2',
    build: (a, b) => atan2(a, b),
    ideal: Math.atan2,
    bound: 2,
    samplers: [
      (u, v) => [2 * u - 1, 2 * v - 1],
      subnormal,
      (u, v) => [2 ** (30 * u - 130), 1e6 * v],
    ],
  },
  {
    name: 'rem',
    build: (a, b) => a.rem(b),
    ideal: (a, b) => a % b,
    bound: 0,
    samplers: [
      (u, v) => [2000 * u - 1000, 8 * v],
      (u, v) => [Math.floor(99 * u), Math.floor(9 * v)],
      subnormal,
    ],
  },
  {
    name: 'length',
    build: (a, b) => length(f32x2(a, b)),
    ideal: (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : Math.hypot(a, b)),
    bound: 2,
    samplers: [(u, v) => [u, v], subnormal],
  },
];

const nearOne: Sampler = (u) => [1 - 2 ** (-24 * u)];
const small: Sampler = (u, v) => [(v < 0.5 ? -1 : 1) * 2 ** (-30 * u)];

/** These use ordinary float operations, which may meet any value. */
export const DERIVED: MeasuredFunction[] = [
  unary('asin', asin, Math.asin, between(-1, 1), nearOne, small),
  unary('acos', acos, Math.acos, between(-1, 1), nearOne),
  unary('atan', atan, Math.atan, between(-3, 3), small),
  unary('sinh', sinh, Math.sinh, between(-3, 3), between(-90, 90), small),
  unary('cosh', cosh, Math.cosh, between(-3, 3), between(-90, 90)),
  unary('asinh', asinh, Math.asinh, between(-3, 3), between(0, 9000), small),
  unary('acosh', acosh, Math.acosh, between(1, 1.1), between(1, 4), between(0, 9000)),
  unary('atanh', atanh, Math.atanh, between(-1, 1), nearOne, small),
  unary('log1p', log1p, Math.log1p, between(-1, 3), small),
  unary('expm1', expm1, Math.expm1, between(-3, 3), between(-90, 90), small),
  unary('cbrt', cbrt, Math.cbrt, between(1, 8), subnormal),
].map((measured) => ({ ...measured, bound: 4 }));

const SPECIALS = [
  0,
  1e-45,
  1e-40,
  2 ** -126,
  1e-20,
  0.5,
  1,
  2,
  3,
  88.7,
  128,
  1e9,
  3.4e38,
  Infinity,
  NaN,
].flatMap((x) => [x, -x]);

/** Pairs of special values, then `count` random bits and `count` from each sampler. */
export function argumentsFor(
  { samplers }: MeasuredFunction,
  count: number,
  seed = 1,
): [Uint32Array, Uint32Array] {
  const specials = SPECIALS.length ** 2;
  const total = specials + count * (1 + samplers.length);
  const [a, b] = [randomWords(total, 2 * seed), randomWords(total, 2 * seed + 1)];
  for (let k = 0; k < total; k++) {
    const sampler = samplers[Math.floor((k - specials) / count) - 1];
    const pair =
      k < specials
        ? [SPECIALS[k % SPECIALS.length], SPECIALS[Math.floor(k / SPECIALS.length)]]
        : sampler?.(a[k] / 2 ** 32, b[k] / 2 ** 32);
    if (pair) [a[k], b[k]] = [toBits('f32', pair[0]), toBits('f32', pair[1] ?? 0)];
  }
  return [a, b];
}

const SMALLEST_NORMAL = 2 ** -126;
const LIMIT = 2 ** 128;

/** In units of the last place of the ideal result. A wrong sign or a missed NaN is infinitely far. */
export function ulpError(actual: number, ideal: number): number {
  if (Number.isNaN(ideal) || Number.isNaN(actual)) return Object.is(actual, ideal) ? 0 : Infinity;
  if (1 / actual < 0 !== 1 / ideal < 0 && Math.abs(actual) !== Infinity) return Infinity;
  if (ideal === 0 || Math.abs(ideal) === Infinity) return actual === ideal ? 0 : Infinity;
  if (actual * ideal < 0) return Infinity;
  // Infinity stands for everything above the finite range.
  const [got, wanted] = [actual, ideal].map((x) => Math.min(Math.abs(x), LIMIT));
  const binade = fromBits('f32', toBits('f32', wanted * (1 - 2 ** -25)) & 0x7f800000);
  return (
    Math.abs(got - wanted) / (Math.min(Math.max(binade, SMALLEST_NORMAL), LIMIT / 2) * 2 ** -23)
  );
}

export function worstError(
  { ideal }: MeasuredFunction,
  a: Uint32Array,
  b: Uint32Array,
  results: Uint32Array,
) {
  const [xs, ys, got] = [a, b, results].map((words) => new Float32Array(words.buffer));
  let worst = { ulps: 0, at: [0, 0], got: 0 };
  for (let k = 0; k < got.length; k++) {
    const ulps = ulpError(got[k], ideal(xs[k], ys[k]));
    if (ulps > worst.ulps) worst = { ulps, at: [xs[k], ys[k]], got: got[k] };
  }
  return worst;
}
