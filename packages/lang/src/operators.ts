/** JavaScript's operators, on kernel values. */
import { coerce, fail, Handle, isWide, lanesOf, Matrix, pow, select, type Value } from '@isobit/ir';
import { evaluate } from './evaluate.ts';
import {
  factsOf,
  formOf,
  isIntegerForm,
  isLong,
  isObject,
  isValue,
  isVector,
  isWeak,
  withFacts,
  withMoreFacts,
  type Facts,
  type Flag,
  type Float,
  type Num,
  type Word,
} from './facts.ts';
import { and, not, or } from './flags.ts';
import * as integers from './integers.ts';
import { isCopy } from './layout.ts';
import { checkInteger, longScalarOf, onLongs, toLong } from './longs.ts';
import {
  numberOf,
  precisionOf,
  preferInteger,
  spread,
  toFloat,
  toInteger,
  truthOf,
} from './numbers.ts';

/* oxlint-disable eqeqeq */
const ON_HOST: Record<string, (a: number, b: number) => unknown> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '>>>': (a, b) => a >>> b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a == b,
  '!=': (a, b) => a != b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
};
/* oxlint-enable eqeqeq */

const METHODS = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'div',
  '%': 'rem',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<<': 'shl',
  '>>': 'shr',
  '>>>': 'shr',
  '<': 'lt',
  '<=': 'le',
  '>': 'gt',
  '>=': 'ge',
  '==': 'eq',
} as object as Record<string, 'add'>;

const ON_INTEGERS: Record<string, (a: Num, b: Num) => Value | Flag> = {
  '+': integers.add,
  '-': integers.subtract,
  '*': integers.multiply,
  '%': integers.remainder,
  '<': integers.less,
  '<=': (a, b) => not(integers.less(b, a)),
  '>': (a, b) => integers.less(b, a),
  '>=': (a, b) => not(integers.less(a, b)),
  '==': integers.equal,
};

export const NO_STRINGS = "a kernel has no strings. To see a value, write print('v is', v)";

const isBitwise = (operator: string): boolean => /^(?:[&|^]|<<|>>>?)$/.test(operator);
const isComparison = (operator: string): boolean => /^(?:[<>]=?|==)$/.test(operator);

const isKernel = (given: unknown): boolean =>
  isObject(given) &&
  (isValue(given) ||
    given instanceof Matrix ||
    given instanceof Handle ||
    !!(factsOf(given).optional ?? factsOf(given).inRange));

export const mayBeUndefined = (given: unknown): boolean =>
  given === undefined || (!!factsOf(given).optional && factsOf(given).optional!.missing !== null);

export function binary(operator: string, a: unknown, b: unknown): unknown {
  const isEquality = operator[1] === '=' && operator[0] !== '<' && operator[0] !== '>';
  if (isEquality && isObject(a) && isObject(b) && (isCopy(a) || isCopy(b)))
    fail('a kernel value chose this object, so it is a copy. Compare a member, such as an id');
  if (!isKernel(a) && !isKernel(b)) return ON_HOST[operator](a as number, b as number);
  return evaluate(() => {
    if (isEquality) {
      const same = equality(a, b, operator.length === 3);
      return operator[0] === '!' ? not(same) : same;
    }
    if (isComparison(operator) && [a, b].some(mayBeUndefined) && ![a, b].some(isVector)) {
      if (a === undefined || b === undefined) return false;
      const defined = [a, b].filter(mayBeUndefined).map(exists).reduce(and);
      return and(defined, arithmetic(operator, numberOf(a), numberOf(b)) as Flag);
    }
    if (a instanceof Matrix || b instanceof Matrix) return onMatrices(operator, a, b);
    if (typeof a === 'string' || typeof b === 'string') fail(NO_STRINGS);
    const isMask = (given: unknown): boolean => isVector(given) && formOf(given) === 'bool';
    if (isMask(a) && isMask(b) && isBitwise(operator))
      return (a as Word)[METHODS[operator]](b as Word);
    return arithmetic(operator, numberOf(a), numberOf(b));
  });
}

/** Whether it is neither null nor undefined. */
export function exists(given: unknown): Flag {
  const { optional, inRange } = factsOf(given);
  return optional?.exists ?? inRange?.() ?? (given !== null && given !== undefined);
}

function equality(a: unknown, b: unknown, isStrict: boolean): Flag {
  if (a === null || a === undefined) return equality(b, a, isStrict);
  if (b === null || b === undefined)
    return (!isStrict || factsOf(a).optional?.missing === b) && not(exists(a));
  const [left, right] = [a, b].map((each) => factsOf(each).optional);
  if ((!left && !right) || isVector(a) || isVector(b)) return equalityIfThere(a, b, isStrict);
  const [hasLeft, hasRight] = [left?.exists ?? true, right?.exists ?? true];
  const areAlikeIfMissing = !!left && !!right && (!isStrict || left.missing === right.missing);
  return or(
    and(and(hasLeft, hasRight), equalityIfThere(a, b, isStrict)),
    areAlikeIfMissing && not(or(hasLeft, hasRight)),
  );
}

function equalityIfThere(a: unknown, b: unknown, isStrict: boolean): Flag {
  const [first, second] = [a, b].map(typeOf);
  const isNumeric = (type: string): boolean => ['number', 'bigint', 'boolean'].includes(type);
  if (a instanceof Handle !== b instanceof Handle) numberOf(a instanceof Handle ? a : b);
  if (!isVector(a) && !isVector(b)) {
    if (isStrict && [first, second].toSorted().join() === 'bigint,number')
      fail(
        'a 64-bit integer is a bigint, which === never finds equal to a number. Write 0n, not 0',
      );
    if (isStrict ? first !== second : first === 'object' && second === first) return false;
    if (isStrict && !isNumeric(first)) return a === b;
    if (first === 'boolean' && second === first) return coerce('bool', a as Flag).eq(b as Flag);
  }
  return arithmetic('==', numberOf(a), numberOf(b)) as Flag;
}

function typeOf(given: unknown): string {
  if (!isValue(given) || isVector(given)) return typeof given;
  return given.type === 'bool' ? 'boolean' : isLong(given) ? 'bigint' : 'number';
}

/** `typeof given === type`. A buffer's element counts as there, unless that is the question. */
export function isTypeOf(given: unknown, type: string): Flag {
  if (type === 'undefined') return binary('===', given, undefined) as Flag;
  const { optional } = factsOf(given);
  const [ifThere, ifMissing] = [typeOf(given) === type, typeof optional?.missing === type];
  if (!optional || ifThere === ifMissing) return ifThere;
  return ifThere ? optional.exists : not(optional.exists);
}

/** An undecided number that meets a declared integer is an integer too. */
export function reconciled(operands: readonly Num[]): Num[] {
  const isDeclared = (each: Num): boolean => isIntegerForm(formOf(each)) && !isWeak(each);
  return operands.some(isDeclared) ? operands.map(preferInteger) : [...operands];
}

/** What is known of a float that is computed from `operands` without making a fraction. */
export function wholeFacts(operands: readonly Num[]): Facts {
  if (operands.some((each) => formOf(each) === 'float')) return {};
  const origins = [...new Set(operands.flatMap((each) => factsOf(each).origins ?? []))];
  return origins.length > 0 && operands.every(isWeak)
    ? { form: 'whole', isWeak: true, origins }
    : { form: 'whole' };
}

export function arithmetic(operator: string, left: Num, right: Num): Value | Flag | number {
  if (!isValue(left) && !isValue(right)) return ON_HOST[operator](left, right) as number;
  if (operator === '**') return power(left, right);
  if (isVector(left) || isVector(right)) return onVectors(operator, left, right);
  if (isLong(left) || isLong(right))
    return onLongs(operator, preferInteger(left), preferInteger(right));
  if (isBitwise(operator)) return integers.bitwise(operator, toInteger(left), toInteger(right));
  let [a, b] = operator === '/' ? [left, right] : reconciled([left, right]);
  if (operator === '%' && isWeak(a) && isWeak(b)) [a, b] = [a, b].map(preferInteger);
  if (operator === '%' && b === 2 ** 32 && integers.isUnsigned(a)) return a;
  const recipe = [operator, a, b] as const;
  if (operator !== '/' && isIntegerForm(formOf(a)) && isIntegerForm(formOf(b))) {
    const result = ON_INTEGERS[operator](a, b);
    if (isComparison(operator)) return result;
    return withMoreFacts(result as Value, { recipe, isWeak: isWeak(a) && isWeak(b) });
  }
  const precision = precisionOf([a, b]);
  const result = toFloat(a, precision)[METHODS[operator]](toFloat(b, precision));
  if (isComparison(operator)) return result;
  return withFacts(result, { ...(operator !== '/' && wholeFacts([a, b])), recipe });
}

/** Vectors of one type. Integers give way to floats, and a signed scalar makes a vector signed. */
export function alike(operands: readonly Num[], needsFloats = false, least = 1): Value[] {
  const lanes = Math.max(
    least,
    ...operands.map((each) => (isValue(each) ? lanesOf(each.type) : 1)),
  );
  const numbers = reconciled(operands);
  if (!needsFloats && numbers.some(isLong)) {
    const whole = numbers.map((each) => checkInteger(preferInteger(each)));
    return whole.map((each) => spread(toLong(each, longScalarOf(whole)), lanes));
  }
  if (needsFloats || numbers.some((each) => !isIntegerForm(formOf(each))))
    return numbers.map((each) => spread(toFloat(each, precisionOf(numbers)), lanes));
  const isSigned = !numbers.every(integers.isUnsigned);
  const form = isSigned ? 'i32' : 'u32';
  return numbers.map((each) => spread(integers.inForm(form, integers.wordOf(each)), lanes));
}

/** JavaScript gives these no meaning, so each lane has that of the vector's type. */
function onVectors(operator: string, a: Num, b: Num): Value {
  let [x, y] = alike([a, b], operator === '/' && !isLong(a) && !isLong(b)) as Word[];
  // As for scalars, `invocationId() - 1` may be negative.
  if (operator === '-' && formOf(a) === 'small' && formOf(b) === 'small')
    [x, y] = [x, y].map((each) => each.to('i32') as Value as Word);
  if (isBitwise(operator) && x.type[0] === 'f')
    fail(`${operator} takes integers, so convert this vector first`);
  const unsigned = (isLong(x) ? 'u64' : 'u32') as 'u32';
  const result = operator === '>>>' ? x.to(unsigned).shr(y.to(unsigned)) : x[METHODS[operator]](y);
  const isWhole = formOf(result) === 'float' && operator !== '/' && wholeFacts([a, b]).form;
  return isWhole ? withFacts(result, { form: 'whole' }) : result;
}

function onMatrices(operator: string, a: unknown, b: unknown): unknown {
  const float = (given: unknown): Float =>
    toFloat(numberOf(given), isValue(given) && isWide(given.type) ? 'f64' : 'f32');
  if (a instanceof Matrix && b instanceof Matrix && '+-*'.includes(operator))
    return a[METHODS[operator]](b);
  if (operator !== '*')
    fail('matrices have +, - and *, and a matrix has * with a vector or number');
  if (a instanceof Matrix) return a.mul(float(b));
  return (isVector(a) ? (b as Matrix).transpose() : (b as Matrix)).mul(float(a));
}

/** Beyond this, repeated products would round more than `pow` does. */
const MOST_FACTORS = 4;

function power(base: Num, given: Num): Num {
  const { literal } = factsOf(given);
  const exponent = literal === undefined ? given : Number(literal);
  const isCount = typeof exponent === 'number' && formOf(exponent) === 'small' && exponent > 0;
  const isInteger = isIntegerForm(formOf(base));
  if (isCount && (isLong(base) || exponent <= (isInteger ? 32 : MOST_FACTORS))) {
    if (exponent === 1) return base;
    const half = power(base, exponent >> 1);
    const even = arithmetic('*', half, half) as Num;
    return exponent % 2 ? (arithmetic('*', even, base) as Num) : even;
  }
  if (isLong(base) || isLong(exponent))
    fail('** on a 64-bit integer needs a positive exponent that is known when the kernel is built');
  const [x, y] = alike([base, exponent], true) as Float[];
  // IEEE 754 has 1 for these, and JavaScript has NaN.
  const mayDiffer = isValue(exponent) ? formOf(exponent) === 'float' : !Number.isFinite(exponent);
  const result = mayDiffer
    ? select(x.abs().eq(1).and(y.abs().lt(Infinity).not()), NaN, pow(x, y))
    : pow(x, y);
  const isWhole = formOf(base) !== 'float' && integers.isUnsigned(exponent);
  return withFacts(result, isWhole ? { form: 'whole' } : {});
}

export function unary(operator: string, a: unknown): unknown {
  if (operator === 'typeof') return typeOf(a);
  if (!isKernel(a)) {
    const number = a as number;
    return operator === '!'
      ? !a
      : operator === '-'
        ? -number
        : operator === '+'
          ? +number
          : ~number;
  }
  return evaluate(() => {
    if (operator === '!')
      return isVector(a) && formOf(a) === 'bool' ? (a as Value<'boolx2'>).not() : not(truthOf(a));
    if (a instanceof Matrix) return onMatrices('*', a, operator === '-' ? -1 : 1);
    const number = numberOf(a) as Value;
    if (operator === '+') return number;
    if (operator === '~')
      return isVector(number) ? (number as Value<'u32x2'>).not() : arithmetic('^', number, -1);
    if (isIntegerForm(formOf(number)) || isLong(number)) return arithmetic('-', 0, number);
    return withFacts((number as Float).neg(), wholeFacts([number]));
  });
}
