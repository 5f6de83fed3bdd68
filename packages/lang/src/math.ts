/** JavaScript's own numeric functions, for kernel values. Each keeps its JavaScript meaning. */
import * as ir from '@isobit/ir';
import {
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atan2,
  atanh,
  cbrt,
  cos,
  cosh,
  exp,
  expm1,
  log,
  log10,
  log1p,
  log2,
  sin,
  sinh,
  sqrt,
  tan,
  tanh,
  fail,
  isWide,
  scalarOf,
  select,
  type Value,
} from '@isobit/ir';
import {
  factsOf,
  formOf,
  isIntegerForm,
  isLong,
  isValue,
  isVector,
  isWeak,
  withFacts,
  withMoreFacts,
  type Float,
  type Num,
} from './facts.ts';
import * as integers from './integers.ts';
import { longExtreme, toLong, truncated } from './longs.ts';
import {
  convert,
  exactQuotient,
  numberOf,
  precisionOf,
  preferInteger,
  toFloat,
  toInteger,
  truthOf,
} from './numbers.ts';
import { alike, arithmetic, reconciled, wholeFacts } from './operators.ts';

const isInteger = (a: Num): boolean => isIntegerForm(formOf(a)) || isLong(a);

export function rounded(
  a: Num,
  round: (x: Float) => Float,
  exact?: 'floor' | 'ceil' | 'trunc',
): Num {
  if (formOf(a) !== 'float') return a;
  return (exact && exactQuotient(a, exact)) ?? withFacts(round(toFloat(a)), { form: 'whole' });
}

/** Halves go up, and `floor(x + 0.5)` would round twice. */
function roundHalfUp(x: Float): Float {
  const above = x.ceil();
  return select(above.sub(0.5).gt(x), above.sub(1), above);
}

/** Unlike the IR's, these pass on a NaN from either side, and put -0 below 0. */
function floatExtreme(which: 'min' | 'max', a: Num, b: Num): Float {
  if (typeof a === 'number') return floatExtreme(which, b, a);
  const [x, y] = alike([a, b], true) as Float[];
  const constant = typeof b !== 'number' ? NaN : isWide(x.type) ? b : Math.fround(b);
  if (constant) return x[which](y);
  if (constant === 0) {
    const yields = Object.is(constant, which === 'min' ? 0 : -0);
    return yields ? x[which](y) : select(which === 'min' ? x.ge(0) : x.le(0), y, x);
  }
  const [first, second] = [x, y].map((each) =>
    each.bitcast((isWide(x.type) ? 'u64' : 'u32') as 'u32'),
  );
  const ofZeros = (which === 'min' ? first.or(second) : first.and(second)).bitcast(
    scalarOf(x.type),
  );
  const keepsFirst = (which === 'min' ? x.lt(y) : x.gt(y)).or(x.ne(x));
  return select(x.eq(y), ofZeros, select(keepsFirst, x, y));
}

export function extreme(which: 'min' | 'max', left: Num, right: Num, ofFloats = floatExtreme): Num {
  if (!isValue(left) && !isValue(right)) return Math[which](left, right);
  const [a, b] = reconciled([left, right]);
  if (isLong(a) || isLong(b)) {
    if (!isVector(a) && !isVector(b)) return longExtreme(which, preferInteger(a), preferInteger(b));
    return (alike([a, b]) as Float[]).reduce((x, y) => x[which](y));
  }
  if (!isInteger(a) || !isInteger(b)) return withFacts(ofFloats(which, a, b), wholeFacts([a, b]));
  if (isVector(a) || isVector(b)) return (alike([a, b]) as Float[]).reduce((x, y) => x[which](y));
  return withMoreFacts(integers.extreme(which, a, b), { isWeak: isWeak(a) && isWeak(b) });
}

export function absolute(a: Num): Num {
  if (!isInteger(a)) return withFacts(toFloat(a).abs(), wholeFacts([a]));
  return isVector(a) || isLong(a)
    ? ir.abs(a as Value<'i32x2'>)
    : withMoreFacts(integers.magnitude(a), { isWeak: isWeak(a) });
}

function sign(a: Num): Num {
  if (isInteger(a)) return extreme('max', extreme('min', a, 1), -1);
  const x = toFloat(a);
  return withFacts(select(x.gt(0), 1, select(x.lt(0), -1, x)), { form: 'whole' });
}

function hypot(...all: Num[]): Num {
  const precision = precisionOf(all) as 'f32';
  const sides = all.map((each) => toFloat(each, precision));
  const joined = (some: Float[]): Float =>
    some.length === 1
      ? some[0].abs()
      : ir.length(ir.construct(ir.vectorOf(precision, some.length), some));
  let size = joined(sides.slice(0, 4));
  for (let next = 4; next < sides.length; next += 3)
    size = joined([size, ...sides.slice(next, next + 3)]);
  // An infinite side wins even over a NaN.
  return select(
    sides.map((side) => ir.isInf(side)).reduce((a, b) => a.or(b)),
    Infinity,
    size,
  );
}

const wordOf = (a: Num): Value<'u32'> => integers.wordOf(toInteger(a));
const isWhole = (x: Float): Value<'bool'> => x.floor().eq(x).and(ir.isFinite(x));
const isSafe = (x: Float): Value<'bool'> =>
  x
    .floor()
    .eq(x)
    .and(x.abs().lt(2 ** 53));

/** A double stays one, as it does in JavaScript. */
function single(a: Num): Num {
  if (precisionOf([a]) === 'f64') return convert('f64', convert('f32', a));
  return factsOf(a).origins ? a : convert('f32', a);
}

function bigintOf(given: Num): Num {
  if (isLong(given)) return given;
  const a = preferInteger(given);
  if (formOf(a) === 'float') fail('BigInt() takes a whole number. Use Math.trunc() or i64()');
  return withFacts(toLong(a, formOf(a) === 'u32' ? 'u64' : 'i64'), { isWeak: true });
}

type Lowering = (...args: Num[]) => unknown;

function lowerings(): Map<unknown, Lowering> {
  const onFloats = {
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cbrt,
    cos,
    cosh,
    exp,
    expm1,
    log,
    log10,
    log1p,
    log2,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
  };
  const table = new Map<unknown, Lowering>([
    [Math.abs, absolute],
    [Math.floor, (a) => rounded(a, (x) => x.floor(), 'floor')],
    [Math.ceil, (a) => rounded(a, (x) => x.ceil(), 'ceil')],
    [Math.trunc, (a) => rounded(a, (x) => x.trunc(), 'trunc')],
    [Math.round, (a) => rounded(a, roundHalfUp)],
    [Math.fround, single],
    [Math.sign, sign],
    [Math.min, (...all) => all.reduce((a, b) => extreme('min', a, b))],
    [Math.max, (...all) => all.reduce((a, b) => extreme('max', a, b))],
    [Math.hypot, hypot],
    [Math.pow, (a, b) => arithmetic('**', a, b)],
    [Math.imul, (a, b) => integers.inForm('i32', wordOf(a).mul(wordOf(b)))],
    [Math.clz32, (a) => integers.inForm('small', wordOf(a).leadingZeros())],
    [Number, (a) => (isLong(a) ? convert('f64', a) : a)],
    [BigInt, bigintOf],
    [BigInt.asIntN, (bits, a) => truncated('i64', bits, a)],
    [BigInt.asUintN, (bits, a) => truncated('u64', bits, a)],
    [Boolean, truthOf],
    [Number.isInteger, (a) => isInteger(a) || isWhole(toFloat(a))],
    [Number.isSafeInteger, (a) => !isLong(a) && (isInteger(a) || isSafe(toFloat(a)))],
    [parseInt, () => fail('parseInt() reads text, which a kernel has none of. Use Math.trunc()')],
  ]);
  for (const test of [isNaN, Number.isNaN])
    table.set(test, (a) => !isInteger(a) && ir.isNaN(toFloat(a)));
  for (const test of [isFinite, Number.isFinite])
    table.set(test, (a) => isInteger(a) || ir.isFinite(toFloat(a)));
  for (const [name, compute] of Object.entries(onFloats)) {
    const lowering: Lowering = (...all) =>
      (compute as (...args: Value[]) => Value)(...alike(all, true));
    table.set(Math[name as 'sin'], lowering);
  }
  return table;
}

let table: Map<unknown, Lowering> | undefined;

/** What stands for one of JavaScript's numeric functions, when a kernel value is among its arguments. */
export function loweringOf(callee: unknown): ((...args: unknown[]) => unknown) | undefined {
  const lowering = (table ??= lowerings()).get(callee);
  if (!lowering) return undefined;
  const native = callee as (...args: unknown[]) => unknown;
  const isVariadic = callee === Math.min || callee === Math.max || callee === Math.hypot;
  return (...given) => {
    const args = isVariadic ? given : given.slice(0, native.length);
    return args.some(isValue) ? lowering(...args.map(numberOf)) : native(...given);
  };
}
