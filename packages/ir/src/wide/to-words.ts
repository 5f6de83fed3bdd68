/**
 * Lowers 64-bit types. Vectors become scalars, doubles become calls on integers, and integers become
 * pairs of words. The calls stay functions, so a shader holds each once.
 */
import { fromWords } from '../bits.ts';
import { construct } from '../builder/constructors.ts';
import { coerce, select, type Value } from '../builder/value.ts';
import { SIGN } from '../maths/float-bits.ts';
import { isConstant, type Kernel } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { retype } from '../passes/retype.ts';
import { rewriteOps, type RoutineCache } from '../passes/rewrite.ts';
import { foldIntegers } from '../passes/fold.ts';
import { tidy } from '../passes/simplify.ts';
import { isWide, lanesOf, scalarOf, vectorOf, wordsOf, type Type } from '../types.ts';
import { doubleAdd, doubleDiv, doubleMul, doubleRem, doubleSqrt } from './double-arithmetic.ts';
import { isZeroDouble, sizeOf } from './double-bits.ts';
import {
  canonical,
  compareDoubles,
  doubleOfSingle,
  floatOfInteger,
  integerOfDouble,
  singleOfDouble,
  wholeDouble,
} from './double-conversions.ts';
import { longMulHigh, longQuotient, longRemainder } from './long-arithmetic.ts';
import { highOf, join, lowOf, type Long } from './pairs.ts';
import { splitWideVectors } from './split-vectors.ts';
import { takeTurns } from './turns.ts';
import { onWordPairs } from './word-pairs.ts';

const bitsOf = (value: Value): Long => (value as Long).bitcast('u64');
const flipped = (x: Long): Long => join(lowOf(x), highOf(x).xor(SIGN));

function onDoubles(op: Op, a: Long, b: Long): Long {
  switch (op) {
    case 'add':
    case 'sub':
      return doubleAdd(a, op === 'add' ? b : flipped(b));
    case 'mul':
      return doubleMul(a, b);
    case 'div':
      return doubleDiv(a, b);
    case 'rem':
      return doubleRem(a, b);
    case 'sqrt':
      return doubleSqrt(a);
    case 'neg':
      return canonical(flipped(a));
    case 'abs':
      return canonical(sizeOf(a));
    case 'min':
    case 'max':
      return canonical(select(compareDoubles(op === 'min' ? 'gt' : 'lt', a, b), b, a));
    default:
      return wholeDouble(op as 'floor')(a);
  }
}

/** For a conversion with a float on one side or both. */
function convertFloat(value: Value, to: Type): Value {
  const from = value.type;
  if (from === 'bool') return select(value as Value<'bool'>, coerce(to, 1), 0);
  if (from[0] !== 'f') {
    const bits = floatOfInteger(to as 'f64', from as 'i32')(value as Value<'i32'>);
    return to === 'f64' ? bits.bitcast(to) : lowOf(bits).bitcast('f32');
  }
  const double =
    from === 'f64' ? bitsOf(value) : doubleOfSingle((value as Value<'f32'>).bitcast('u32'));
  if (to === 'bool') return isZeroDouble(double).not();
  if (to === 'f64') return (from === to ? canonical(double) : double).bitcast(to);
  return to === 'f32' ? singleOfDouble(double).bitcast(to) : integerOfDouble(to as 'i32')(double);
}

/** An unsigned division by a power of two is a shift. */
function byShifting(op: Op, a: Long, b: Long): Long | undefined {
  const divisor = b.operand();
  if (a.type !== 'u64' || !isConstant(divisor)) return undefined;
  const [size] = fromWords('u64', divisor.bits) as bigint[];
  if (size === 0n || size & (size - 1n)) return undefined;
  return op === 'div' ? a.shr(size.toString(2).length - 1) : a.and(size - 1n);
}

function asCall(op: Op, args: Value[], type: Type): Value | undefined {
  const from = args[0].type;
  if ((!isWide(from) && !isWide(type)) || ['bitcast', 'opaque', 'select'].includes(op))
    return undefined;
  if (op === 'convert')
    return from[0] === 'f' || type[0] === 'f' ? convertFloat(args[0], type) : undefined;
  if (from === 'f64') {
    const [a, b] = args.map(bitsOf);
    return type === 'bool' ? compareDoubles(op, a, b) : onDoubles(op, a, b).bitcast('f64');
  }
  const [a, b] = args as Long[];
  if (op === 'mulHigh') return longMulHigh(a, b);
  if (op !== 'div' && op !== 'rem') return undefined;
  return byShifting(op, a, b) ?? (op === 'div' ? longQuotient : longRemainder)(a, b);
}

const wordType = (type: Type): Type =>
  isWide(type) ? vectorOf('u32', wordsOf(type) % 4 === 0 ? 4 : 2) : type;

const [called, paired]: RoutineCache[] = [new WeakMap(), new WeakMap()];

/** Leaves no 64-bit type. The kernel must have no wide atomic or emit, and no message. */
export function lowerWideToWords(kernel: Kernel, mayAddLoops: boolean): Kernel {
  const split = tidy(splitWideVectors(kernel, 1));
  const scalars = mayAddLoops ? takeTurns(split) : split;
  // The remainder of doubles divides integers, which takes the second round.
  const integers = rewriteOps(rewriteOps(scalars, asCall, called), asCall, called);
  const pairs = rewriteOps(
    integers,
    (op, args, type) =>
      op !== 'bitcast' && (isWide(type) || isWide(args[0].type))
        ? onWordPairs(op, args, type)
        : undefined,
    paired,
  );
  return tidy(foldIntegers(retype(pairs, wordType)));
}

/** For a target with wide types: leaves what its instructions can do, on two lanes at most. */
export function lowerWideToNative(kernel: Kernel): Kernel {
  const complete = rewriteOps(kernel, (op, args, type) => {
    const scalar = scalarOf(type);
    if (!(op === 'rem' && scalar === 'f64') && !(op === 'mulHigh' && scalar === 'u64'))
      return undefined;
    if (lanesOf(type) === 1) return asCall(op, args, type);
    const [a, b] = args.map((arg) => arg.lanes());
    return construct(
      type,
      a.map((lane, k) => asCall(op, [lane, b[k]], scalar)!),
    );
  });
  return splitWideVectors(complete, 2);
}
