/** Operations on 64-bit integers, on their two words. */
import { i32, u32, u32x2 } from '../builder/constructors.ts';
import { apply, select, Value } from '../builder/value.ts';
import { addFlag } from '../maths/float-bits.ts';
import type { Flag, Word } from '../maths/lane-wise.ts';
import { isConstant } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { isWide, type Type } from '../types.ts';

type Pair = readonly [low: Word, high: Word];

function pairOf(value: Value): Pair {
  const operand = value.operand();
  if (isConstant(operand)) return [u32(operand.bits[0]), u32(operand.bits[1])];
  const words = (value as Value<'u64'>).bitcast('u32');
  return [words.x, words.y];
}

const shiftRight = (word: Word, count: Word | number, isSigned: boolean): Word =>
  isSigned
    ? word
        .bitcast(i32)
        .shr(typeof count === 'number' ? count : count.bitcast(i32))
        .bitcast(u32)
    : word.shr(count);

function isBelow([a, b]: readonly Pair[], isSigned: boolean): Flag {
  const byHigh = isSigned ? a[1].bitcast(i32).lt(b[1].bitcast(i32)) : a[1].lt(b[1]);
  return byHigh.or(a[1].eq(b[1]).and(a[0].lt(b[0])));
}

const chosen = (flag: Flag, a: Pair, b: Pair): Pair => [
  select(flag, a[0], b[0]),
  select(flag, a[1], b[1]),
];

const negated = ([low, high]: Pair): Pair => [low.neg(), high.neg().sub(low.min(1))];

/** A word's own shifts take their counts modulo 32. */
function shifted(op: 'shl' | 'shr', [low, high]: Pair, count: Word, isSigned: boolean): Pair {
  const operand = count.operand();
  const known = isConstant(operand) ? operand.bits[0] % 64 : undefined;
  if (known === 0) return [low, high];
  const [away, back] = op === 'shl' ? (['shl', 'shr'] as const) : (['shr', 'shl'] as const);
  const [leaving, staying] = op === 'shl' ? [low, high] : [high, low];
  const moved = op === 'shl' ? low.shl(count) : shiftRight(high, count, isSigned);
  const fill = op === 'shr' && isSigned ? shiftRight(high, 31, true) : u32(0);
  const crossing: Word =
    known === undefined
      ? apply(back, apply(back, leaving, 1), count.not())
      : apply(back, leaving, (64 - known) % 32);
  const near: Pair = [moved, apply<'u32'>(away, staying, count).or(crossing)];
  const far: Pair = [fill, moved];
  const [first, second] =
    known === undefined ? chosen(count.and(32).ne(0), far, near) : known < 32 ? near : far;
  return op === 'shl' ? [first, second] : [second, first];
}

/** Counts within `first`, or else goes on into `second`. */
function zerosIn(op: Op, first: Word, second: Word): Pair {
  const isEmpty = first.eq(0);
  return [
    apply<'u32'>(op, select(isEmpty, second, first)).add(select(isEmpty, u32(32), 0)),
    u32(0),
  ];
}

function arithmetic(op: Op, a: Pair, b: Pair, isSigned: boolean): Pair {
  const [low, high] = a;
  switch (op) {
    case 'add': {
      const sum = low.add(b[0]);
      return [sum, addFlag(high.add(b[1]), sum.lt(low))];
    }
    case 'sub':
      return [low.sub(b[0]), high.sub(addFlag(b[1], low.lt(b[0])))];
    case 'mul':
      return [low.mul(b[0]), low.mulHigh(b[0]).add(low.mul(b[1])).add(high.mul(b[0]))];
    case 'neg':
      return negated(a);
    case 'abs':
      return chosen(high.bitcast(i32).lt(0), negated(a), a);
    case 'min':
      return chosen(isBelow([b, a], isSigned), b, a);
    case 'max':
      return chosen(isBelow([a, b], isSigned), b, a);
    case 'shl':
    case 'shr':
      return shifted(op, a, b[0], isSigned);
    case 'countOnes':
      return [low.countOnes().add(high.countOnes()), u32(0)];
    case 'leadingZeros':
      return zerosIn(op, high, low);
    case 'trailingZeros':
      return zerosIn(op, low, high);
    default:
      return b ? [apply(op, low, b[0]), apply(op, high, b[1])] : [apply(op, low), apply(op, high)];
  }
}

function compared(op: Op, a: Pair, b: Pair, isSigned: boolean): Flag {
  if (op === 'eq') return a[0].eq(b[0]).and(a[1].eq(b[1]));
  if (op === 'ne') return a[0].ne(b[0]).or(a[1].ne(b[1]));
  const isLess = isBelow(op === 'lt' || op === 'ge' ? [a, b] : [b, a], isSigned);
  return op === 'lt' || op === 'gt' ? isLess : isLess.not();
}

function converted(value: Value, to: Type): Value | Pair {
  if (!isWide(value.type)) {
    const low = value.to(u32) as Word;
    return [low, value.type === 'i32' ? shiftRight(low, 31, true) : u32(0)];
  }
  const pair = pairOf(value);
  if (isWide(to)) return pair;
  return to === 'bool' ? pair[0].or(pair[1]).ne(0) : pair[0].to(to as 'i32');
}

/** Takes any operation on wide scalars but a bitcast and those that `to-words.ts` has made calls of. */
export function onWordPairs(op: Op, args: readonly Value[], type: Type): Value {
  const isSigned = args[0].type === 'i64';
  const result = (): Value | Pair => {
    if (op === 'convert') return converted(args[0], type);
    if (op === 'select') return chosen(args[0] as Flag, pairOf(args[1]), pairOf(args[2]));
    const [a, b] = args.map(pairOf);
    return type === 'bool' ? compared(op, a, b, isSigned) : arithmetic(op, a, b, isSigned);
  };
  const made = result();
  return made instanceof Value ? made : u32x2(...made).bitcast(type as 'u64');
}
