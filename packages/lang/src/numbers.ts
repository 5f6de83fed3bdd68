/** Conversions between the forms of number, and from numbers to conditions. */
import {
  coerce,
  construct,
  fail,
  fn,
  Handle,
  isWide,
  lanesOf,
  scalarOf,
  select,
  toWords,
  Variable,
  withScalar,
  wordsOf,
  type Scalar,
  Value,
} from '@isobit/ir';
import {
  factsOf,
  formOf,
  isIntegerForm,
  isLongForm,
  isValue,
  isVector,
  isWeak,
  withFacts,
  withMoreFacts,
  type Flag,
  type Float,
  type Num,
} from './facts.ts';
import { either } from './flags.ts';
import {
  add,
  extreme,
  inForm,
  isUnsigned,
  magnitude,
  multiply,
  negativeOf,
  quotient,
  subtract,
} from './integers.ts';
import { longLiteral, toLong } from './longs.ts';
import { currentSession, meetDouble } from './session.ts';

export function describe(given: unknown): string {
  if (isValue(given)) return `a kernel ${given.type}`;
  if (given instanceof Handle) return 'a whole buffer';
  if (typeof given === 'string') return 'a string';
  if (typeof given === 'bigint') return `${given}n`;
  if (typeof given === 'function') return 'a function';
  if (typeof given !== 'object' || given === null) return String(given);
  return Array.isArray(given) ? `an array of ${given.length}` : 'an object';
}

/** An operand of arithmetic. A condition counts as 0 or 1. */
export function numberOf(given: unknown): Num {
  if (typeof given === 'number') return given;
  if (typeof given === 'bigint') return longLiteral(given);
  if (typeof given === 'boolean' || given === null) return Number(given);
  if (given instanceof Handle) fail('a buffer is not a number. Give it an index, as in x[i]');
  if (!isValue(given)) fail(`expected a number but got ${describe(given)}`);
  const value = given instanceof Variable ? given.get() : given;
  if (scalarOf(value.type) === 'f64') meetDouble();
  // As in JavaScript, a half is rounded only where it is stored.
  if (scalarOf(value.type) === 'f16') return value.to('f32');
  if (scalarOf(value.type) !== 'bool') return value;
  return withFacts((value as Value<'bool'>).to('u32'), { form: 'small', isWeak: true });
}

/** Deeper recipes are rare, and could take exponential time. */
const RECIPE_DEPTH = 4;
const ON_FLOATS = { '+': 'add', '-': 'sub', '*': 'mul' } as const;
const ON_INTEGERS = { '+': add, '-': subtract, '*': multiply };

function recipeOf(a: Num, depth: number): readonly ['+' | '-' | '*', Num, Num] | undefined {
  const { recipe } = factsOf(a);
  return depth < RECIPE_DEPTH && recipe && recipe[0] in ON_FLOATS ? (recipe as never) : undefined;
}

function hasProduct(a: Num, depth: number): boolean {
  const [operator, x, y] = recipeOf(a, depth) ?? [];
  return operator === '*' || (!!operator && [x!, y!].some((each) => hasProduct(each, depth + 1)));
}

export type Precision = 'f32' | 'f64';

/** The float in which these meet: the longest among them, or else the one that the kernel prefers. */
export function precisionOf(operands: readonly unknown[]): Precision {
  const types = operands.flatMap((each) => (isValue(each) ? each.type : []));
  if (types.some(isWide)) return 'f64';
  return currentSession().usesDoubles && !types.some((type) => type[0] === 'f') ? 'f64' : 'f32';
}

export function toFloat(a: Num, precision: Precision = precisionOf([a]), depth = 0): Float {
  const type = precision as 'f32';
  if (precision === 'f64') meetDouble();
  if (typeof a === 'number') return coerce(type, a);
  if (scalarOf(a.type) === type) return a as Float;
  if (!isIntegerForm(formOf(a))) return (a as Float).to(type);
  // Nobody declared that a product of counters should wrap.
  if (isWeak(a) && hasProduct(a, depth)) {
    const [operator, x, y] = recipeOf(a, depth)!;
    return toFloat(x, type, depth + 1)[ON_FLOATS[operator]](toFloat(y, type, depth + 1));
  }
  if (formOf(a) !== 'wide') return (a as Float).to(type);
  const size = toFloat(magnitude(a), type);
  return either(negativeOf(a), size.neg(), size);
}

/** JavaScript's ToInt32, which wraps where the IR's conversion saturates. */
const wrapped = /* @__PURE__ */ fn(
  'wrapToInteger',
  ['u32'],
  (bits) => {
    const exponent = bits.shr(23).and(0xff);
    const digits = bits.shl(8).or(0x80000000);
    const shifted = select(
      exponent.gt(158),
      digits.shl(exponent.sub(158)),
      digits.shr(coerce('u32', 158).sub(exponent)),
    );
    const size = select(exponent.sub(127).lt(63), shifted, 0);
    return select(bits.ge(0x80000000), size.neg(), size);
  },
  { names: ['bits'] },
);

const wrappedDouble = /* @__PURE__ */ fn('wrapDoubleToInteger', ['u64'], (bits) => {
  const exponent = bits.shr(52).and(0x7ff);
  const digits = bits.shl(11).or(1n << 63n);
  const shifted = select(
    exponent.gt(1086),
    digits.shl(exponent.sub(1086)),
    digits.shr(exponent.neg().add(1086)),
  );
  const size = select(exponent.sub(1023).lt(95), shifted.to('u32'), 0);
  return select(bits.ge(1n << 63n), size.neg(), size);
});

/** Settles an undecided number as an integer. Anything else is left as it is. */
export function preferInteger(a: Num): Num {
  const { origins } = factsOf(a);
  if (!origins) return a;
  for (const origin of origins) origin.makeInteger();
  // This attempt is now stale, so the least form will do, and misleads no other variable.
  return withFacts((a as Float).to('u32'), { form: 'small', isWeak: true });
}

/** `a / b` rounded to an integer without passing through a float, if both are integers. */
export function exactQuotient(value: Num, rounding: 'floor' | 'ceil' | 'trunc'): Num | undefined {
  const { recipe } = factsOf(value);
  if (recipe?.[0] !== '/' || isVector(value)) return undefined;
  const isInteger = (each: Num): boolean => isIntegerForm(formOf(each)) || !!factsOf(each).origins;
  if (!isInteger(recipe[1]) || !isInteger(recipe[2])) return undefined;
  const [a, b] = [preferInteger(recipe[1]), preferInteger(recipe[2])];
  return withMoreFacts(quotient(a, b, rounding), { isWeak: isWeak(a) && isWeak(b) });
}

/** What a bit operator or a typed array makes of a number. */
export function toInteger(given: Num): Num {
  const a = preferInteger(given);
  if (isIntegerForm(formOf(a))) return a;
  if (typeof a === 'number') return a | 0;
  if (isVector(a)) {
    const lanes = (a.lanes() as Value[]).map((lane) => (toInteger(lane) as Float).to('i32'));
    return construct(withScalar(a.type, 'i32'), lanes);
  }
  if (/^[iu]64/.test(a.type)) return inForm('i32', a);
  const wrap = (x: Float): Value =>
    isWide(x.type)
      ? wrappedDouble((x as Value as Value<'f64'>).bitcast('u64'))
      : wrapped(x.bitcast('u32'));
  return exactQuotient(a, 'trunc') ?? inForm('i32', wrap(a as Float));
}

/** A number that must be whole already, such as an index. */
export function toWhole(given: Num, what: string, depth = 0): Num {
  const a = preferInteger(given);
  const form = formOf(a);
  if (isIntegerForm(form)) return a;
  if (typeof a === 'number' && Math.trunc(a) === a)
    return Math.min(Math.max(a, -0x80000000), 0xffffffff) + 0;
  if (isLongForm(form)) fail(`${what} has 32 bits, and this has 64. Use u32() or i32()`);
  if (form !== 'whole') {
    const why = factsOf(a).recipe?.[0] === '/' ? ', as / gives in JavaScript' : '';
    fail(
      `${what} must be an integer, and this may have a fraction${why}. Use Math.floor(), Math.round() or i32()`,
    );
  }
  // A double is exact, and its parts may be too large for a word where it is not.
  if ((a as Value).type === 'f64') {
    const x = a as Float;
    return inForm('wide', select(x.lt(0), x.to('i32').to('u32'), x.to('u32')), x.lt(0));
  }
  // An f32 holds only 24 bits of `row * width + column`.
  const [operator, x, y] = recipeOf(a, depth) ?? [];
  if (!operator) return (a as Float).to('i32');
  return ON_INTEGERS[operator](toWhole(x!, what, depth + 1), toWhole(y!, what, depth + 1));
}

/** What `f32()`, `i32()`, `bool()` and the other types make of a scalar or of each lane. */
export function convert(scalar: Scalar, given: unknown): Value {
  if (scalar === 'bool' && !isVector(given)) return coerce(scalar, truthOf(given));
  if (typeof given === 'bigint')
    return scalar[0] === 'f'
      ? convert(scalar, Number(given))
      : new Value({ type: scalar, bits: toWords('u64', given).slice(0, wordsOf(scalar)) });
  const a = numberOf(given);
  if (scalar === 'f32' || scalar === 'f64') {
    const form = formOf(a) === 'float' ? 'float' : 'whole';
    return withFacts(toFloat(a, scalar), { form });
  }
  if (scalar === 'bool') return (a as Float).to(scalar);
  if (scalar === 'i64' || scalar === 'u64') {
    const whole = exactQuotient(a, 'trunc') ?? preferInteger(a);
    return withFacts(toLong(whole, scalar), {});
  }
  if (typeof a !== 'number') {
    let exact = exactQuotient(a, 'trunc');
    // A quotient is a float, and so saturates.
    if (exact && scalar === 'u32' && !isUnsigned(exact)) exact = extreme('max', exact, 0);
    const whole = (exact ?? preferInteger(a)) as Float;
    const isKept = formOf(whole) === 'small' && scalar === 'u32';
    return withFacts(whole.to(scalar), isKept ? { form: 'small' } : {});
  }
  if (Number.isInteger(a)) return coerce(scalar, scalar === 'u32' ? a >>> 0 : a | 0);
  const [lowest, highest] = scalar === 'u32' ? [0, 0xffffffff] : [-0x80000000, 0x7fffffff];
  return coerce(scalar, Math.trunc(Math.min(Math.max(a, lowest), highest)) || 0);
}

/** `a` in every lane of a vector, in the vector's own kind of number. */
export function spread(a: Value, lanes: number): Value {
  if (lanesOf(a.type) === lanes) return a;
  if (lanesOf(a.type) > 1) fail(`a ${a.type} does not go with a vector of ${lanes}`);
  return coerce(withScalar(`f32x${lanes}` as 'f32x2', scalarOf(a.type)), a);
}

export function truthOf(given: unknown): Flag {
  const { optional, inRange } = factsOf(given);
  if (!isValue(given)) return optional?.exists ?? inRange?.() ?? Boolean(given);
  if (isVector(given))
    fail(
      `a ${given.type} is not a condition. Test one lane, or use all() or any() on a comparison`,
    );
  if (given.type === 'bool') return (given instanceof Variable ? given.get() : given) as Flag;
  // NaN is false too.
  return given.type[0] === 'f' ? (given as Float).abs().gt(0) : (given as Float).ne(0);
}
