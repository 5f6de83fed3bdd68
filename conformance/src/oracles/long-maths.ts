/** The elementary functions from their series, in fixed point that spans every double. */

const PLACES = 1280n;
const ONE = 1n << PLACES;
const cell = new DataView(new ArrayBuffer(8));

const abs = (x: bigint): bigint => (x < 0n ? -x : x);
const times = (a: bigint, b: bigint): bigint => (a * b) >> PLACES;
const over = (a: bigint, b: bigint): bigint => (a << PLACES) / b;
const digitsOf = (x: bigint): number => abs(x).toString(2).length;

/** A finite double, exactly. */
function fixed(x: number): bigint {
  cell.setFloat64(0, Math.abs(x));
  const [exponent, fraction] = [cell.getBigUint64(0) >> 52n, cell.getBigUint64(0) % (1n << 52n)];
  const size = exponent ? (fraction + (1n << 52n)) << (exponent - 1n) : fraction;
  return (x < 0 ? -size : size) << (PLACES - 1074n);
}

/** The sum of `first * ratio^k * weight`, to `bits` bits. Term k is divided by `step(k)` for good, and by `own(k)` for itself. */
function series(
  first: bigint,
  ratio: bigint,
  step: (k: number) => number,
  own: (k: number) => number = () => 1,
  bits = 120n,
): bigint {
  let sum = 0n;
  for (let [term, k] = [first, 0]; abs(term) > (abs(first) >> bits) + 1n; k++) {
    sum += term / BigInt(own(k));
    term = times(term, ratio) / BigInt(step(k + 1));
  }
  return sum;
}

/** `atanh` with a `sign` of 1, and `atan` with -1. */
const oddSeries = (x: bigint, sign: bigint, bits?: bigint): bigint =>
  series(
    x,
    sign * times(x, x),
    () => 1,
    (k) => 2 * k + 1,
    bits,
  );

const LN2 = 2n * oddSeries(ONE / 3n, 1n, PLACES);
const HALF_PI = 8n * oddSeries(ONE / 5n, -1n, PLACES) - 2n * oddSeries(ONE / 239n, -1n, PLACES);

/** The `degree`th root of an integer, by Newton's method from above. */
function root(x: bigint, degree: bigint): bigint {
  if (x === 0n) return 0n;
  for (let guess = 1n << BigInt(Math.ceil(digitsOf(x) / Number(degree))); ;) {
    const next = ((degree - 1n) * guess + x / guess ** (degree - 1n)) / degree;
    if (next >= guess) return guess;
    guess = next;
  }
}

const sqrt = (x: bigint): bigint => root(x << PLACES, 2n);

function exp(x: bigint): bigint {
  const whole = x / LN2;
  const rest = x - whole * LN2;
  return (ONE + series(rest, rest, (k) => k + 1)) << whole;
}

function log(x: bigint): bigint {
  const whole = BigInt(digitsOf(x + x / 2n) - 1) - PLACES;
  const near = x >> whole;
  return whole * LN2 + 2n * oddSeries(over(near - ONE, near + ONE), 1n);
}

function sin(x: bigint): bigint {
  const halves = (x + (x < 0n ? -HALF_PI : HALF_PI)) / (2n * HALF_PI);
  const rest = x - 2n * halves * HALF_PI;
  return (halves % 2n ? -1n : 1n) * series(rest, -times(rest, rest), (k) => 2 * k * (2 * k + 1));
}

function atan2(y: bigint, x: bigint): bigint {
  if (y < 0n) return -atan2(-y, x);
  if (x < 0n) return 2n * HALF_PI - atan2(y, -x);
  if (y > x) return HALF_PI - atan2(x, y);
  return 2n * y > x
    ? HALF_PI / 2n + oddSeries(over(y - x, y + x), -1n)
    : oddSeries(over(y, x), -1n);
}

const cos = (x: bigint): bigint => sin(x + HALF_PI);
const sinh = (x: bigint): bigint => (exp(x) - exp(-x)) / 2n;
const cosh = (x: bigint): bigint => (exp(x) + exp(-x)) / 2n;
const odd = (x: bigint, ofSize: (size: bigint) => bigint): bigint =>
  x < 0n ? -ofSize(-x) : ofSize(x);

const FUNCTIONS: Record<string, (x: bigint, y: bigint) => bigint> = {
  ...{ exp, log, sin, cos, sinh, cosh, atan2 },
  exp2: (x) => exp(times(x, LN2)),
  expm1: (x) => exp(x) - ONE,
  log2: (x) => over(log(x), LN2),
  log10: (x) => over(log(x), log(10n * ONE)),
  log1p: (x) => log(ONE + x),
  pow: (x, y) => (x < 0n && (y / ONE) % 2n ? -1n : 1n) * exp(times(y, log(abs(x)))),
  tan: (x) => over(sin(x), cos(x)),
  asin: (x) => atan2(x, sqrt(ONE - times(x, x))),
  acos: (x) => atan2(sqrt(ONE - times(x, x)), x),
  atan: (x) => atan2(x, ONE),
  tanh: (x) => over(sinh(x), cosh(x)),
  asinh: (x) => odd(x, (size) => log(size + sqrt(times(size, size) + ONE))),
  acosh: (x) => log(x + sqrt(times(x, x) - ONE)),
  atanh: (x) => log(over(ONE + x, ONE - x)) / 2n,
  cbrt: (x) => odd(x, (size) => root(size << (2n * PLACES), 3n)),
  rsqrt: (x) => over(ONE, sqrt(x)),
  reciprocal: (x) => over(ONE, x),
  hypot: (x, y) => root(x * x + y * y, 2n),
};

/** How far `actual` is from the function's value, which must be finite, in units of that value's last place. */
export function ulpsFrom(name: string, actual: number, x: number, y = 0): number {
  if (!Number.isFinite(actual)) return Infinity;
  const exact = FUNCTIONS[name](fixed(x), fixed(y));
  const place = BigInt(Math.max(digitsOf(exact) - 53, Number(PLACES) - 1074));
  return Number((abs(fixed(actual) - exact) << 10n) >> place) / 1024;
}
