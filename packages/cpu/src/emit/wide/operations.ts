/** Operations on 64-bit scalars and on pairs of them. An operand's code may be repeated. */
import {
  fromWords,
  isConstant,
  isWide,
  lanesOf,
  scalarOf,
  type Constant,
  type ExpressionOf,
  type Op,
  type Operand,
  type Scalar,
  type Type,
} from '@isobit/ir';
import { bytesOf, i32, i64, op, shuffle, v128, when, type Code } from '../../wasm/code.ts';
import { valueTypeOf } from '../locals.ts';
import { extractLane, joinLanes, selectVectors } from '../operations.ts';

const COMPARISONS: readonly Op[] = ['eq', 'ne', 'lt', 'le', 'gt', 'ge'];
const RENAMED: Partial<Record<Op, string>> = {
  round: 'nearest',
  countOnes: 'popcnt',
  leadingZeros: 'clz',
  trailingZeros: 'ctz',
};

const signOf = (scalar: Scalar): string => (scalar[0] === 'i' ? '_s' : '_u');
const shapeOf = (scalar: Scalar): string => `${valueTypeOf(scalar)}x2`;

function signedBytes(value: bigint): number[] {
  const [low, rest] = [Number(value & 0x7fn), value >> 7n];
  return rest === (low & 0x40 ? -1n : 0n) ? [low] : [low | 0x80, ...signedBytes(rest)];
}

export function constant({ type, bits }: Constant): Code {
  if (lanesOf(type) > 1) return v128(bits);
  if (type === 'f64') return [op('f64.const'), bits.map(bytesOf)];
  return [op('i64.const'), signedBytes(fromWords('i64', bits)[0] as bigint)];
}

export const splat = (scalar: Scalar, value: Code): Code => op(`${shapeOf(scalar)}.splat`, value);

function laneOf(scalar: Scalar, vector: Code, lane: number): Code {
  if (!isWide(scalar)) return extractLane(scalar, vector, lane);
  return [op(`${shapeOf(scalar)}.extract_lane`, vector), lane];
}

function pairOf(scalar: Scalar, [first, second]: readonly Code[]): Code {
  if (!isWide(scalar)) return joinLanes(scalar, [first, second]);
  return [op(`${shapeOf(scalar)}.replace_lane`, splat(scalar, first), second), 1];
}

function convertScalar(value: Code, from: Scalar, to: Scalar): Code {
  const [source, target] = [valueTypeOf(from), valueTypeOf(to)];
  if (to === 'bool') return op(`${source}.ne`, value, constant({ type: from, bits: [0, 0] }));
  if (source === target) return value;
  if (source[0] === 'f' && target[0] === 'f')
    return op(to === 'f64' ? 'f64.promote_f32' : 'f32.demote_f64', value);
  if (target[0] === 'f') return op(`${target}.convert_${source}${signOf(from)}`, value);
  if (source[0] === 'f') return op(`${target}.trunc_sat_${source}${signOf(to)}`, value);
  return op(isWide(to) ? `i64.extend_i32${signOf(from)}` : 'i32.wrap_i64', value);
}

/** WebAssembly traps on a zero divisor, and on the one quotient that overflows. */
function divide(name: 'div' | 'rem', scalar: Scalar, a: Code, b: Code): Code {
  const divisor = op('select', i64(1), b, op('i64.eqz', b));
  const result = op(`i64.${name}${signOf(scalar)}`, a, divisor);
  if (scalar === 'u64' || name === 'rem') return result;
  return when(op('i64.eq', b, i64(-1)), op('i64.sub', i64(0), a), result, 'i64');
}

function onScalars(name: Op, args: readonly Code[], from: Scalar, to: Scalar): Code {
  const [a, b, c] = args;
  if (name === 'convert') return convertScalar(a, from, to);
  if (from === 'f64') {
    if (name !== 'select' && name !== 'min' && name !== 'max')
      return op(`f64.${RENAMED[name] ?? name}`, args);
    // A scalar float `select` compiles to a branch.
    if (name !== 'select')
      return laneOf(from, op(`f64x2.p${name}`, splat(from, a), splat(from, b)), 0);
    const mask = op('i32x4.splat', op('i32.sub', i32(0), a));
    return laneOf(from, op('v128.bitselect', splat(from, b), splat(from, c), mask), 0);
  }
  switch (name) {
    case 'select':
      return op('select', b, c, a);
    case 'min':
      return op('select', b, a, op(`i64.lt${signOf(from)}`, b, a));
    case 'max':
      return op('select', b, a, op(`i64.lt${signOf(from)}`, a, b));
    case 'neg':
      return op('i64.sub', i64(0), a);
    case 'abs':
      return op('select', op('i64.sub', i64(0), a), a, op('i64.lt_s', a, i64(0)));
    case 'not':
      return op('i64.xor', a, i64(-1));
    case 'div':
    case 'rem':
      return divide(name, from, a, b);
    default: {
      const isSigned = ['lt', 'le', 'gt', 'ge', 'shr'].includes(name);
      return op(`i64.${RENAMED[name] ?? name}${isSigned ? signOf(from) : ''}`, args);
    }
  }
}

/** A comparison of pairs, as a mask of 64 bits for each. */
function compare(name: Op, scalar: Scalar, args: readonly Code[]): Code {
  if (scalar === 'f64' || name === 'eq' || name === 'ne')
    return op(`${shapeOf(scalar)}.${name}`, args);
  const signs = v128([0, 0x80000000, 0, 0x80000000]);
  return op(
    `i64x2.${name}_s`,
    scalar === 'i64' ? args : args.map((arg) => op('v128.xor', arg, signs)),
  );
}

function convertPair(value: Code, from: Scalar, to: Scalar): Code | undefined {
  if (valueTypeOf(from) === valueTypeOf(to)) return value;
  if (to === 'bool') return compare('ne', from, [value, v128([0])]);
  if (from === 'bool')
    return op(
      'v128.and',
      value,
      v128(to === 'f64' ? [0, 0x3ff00000, 0, 0x3ff00000] : [1, 0, 1, 0]),
    );
  if (isWide(from) && isWide(to)) return undefined;
  if (from === 'f64')
    return op(
      to === 'f32' ? 'f32x4.demote_f64x2_zero' : `i32x4.trunc_sat_f64x2${signOf(to)}_zero`,
      value,
    );
  if (to === 'f64')
    return op(
      from === 'f32' ? 'f64x2.promote_low_f32x4' : `f64x2.convert_low_i32x4${signOf(from)}`,
      value,
    );
  if (from === 'f32' || to === 'f32') return undefined;
  if (isWide(to)) return op(`i64x2.extend_low_i32x4${signOf(from)}`, value);
  return shuffle(value, value, [0, 2, 0, 2]);
}

/** The count of a shift, if it is a constant and the same in every lane. */
function evenCount(count: Operand): Code | undefined {
  if (!isConstant(count)) return undefined;
  return count.bits.every((word, k) => k % 2 === 1 || word === count.bits[0])
    ? i32(count.bits[0])
    : undefined;
}

function bySimd(
  { op: name, args }: ExpressionOf<'op'>,
  codes: readonly Code[],
  from: Scalar,
  to: Scalar,
): Code | undefined {
  const [a, b] = codes;
  if (name === 'convert') return convertPair(a, from, to);
  if (name === 'select') return selectVectors(codes, args);
  if (COMPARISONS.includes(name)) return compare(name, from, codes);
  const isExtreme = name === 'min' || name === 'max';
  if (from === 'f64') return op(`f64x2.${isExtreme ? `p${name}` : (RENAMED[name] ?? name)}`, codes);
  if (isExtreme)
    return op('v128.bitselect', b, a, compare(name === 'min' ? 'gt' : 'lt', from, codes));
  if (['and', 'or', 'xor', 'not'].includes(name)) return op(`v128.${name}`, codes);
  if (['add', 'sub', 'mul', 'neg', 'abs'].includes(name)) return op(`i64x2.${name}`, codes);
  const count = (name === 'shl' || name === 'shr') && evenCount(args[1]);
  return count
    ? op(name === 'shl' ? 'i64x2.shl' : `i64x2.shr${signOf(from)}`, a, count)
    : undefined;
}

/** On two lanes. A `bool` is a mask of 64 bits, and other words are in the first half of a vector. */
export function onPairs(expression: ExpressionOf<'op'>, codes: readonly Code[], to: Scalar): Code {
  const from = scalarOf(expression.args.at(-1)!.type);
  const ofLane = (lane: number): Code =>
    onScalars(
      expression.op,
      codes.map((code) => laneOf(from, code, lane)),
      from,
      to,
    );
  return bySimd(expression, codes, from, to) ?? pairOf(to, [0, 1].map(ofLane));
}

function reinterpret(value: Code, from: Type, to: Type): Code {
  const [source, target] = [valueTypeOf(from), valueTypeOf(to)];
  if (source === target) return value;
  if (target === 'v128') return splat(scalarOf(from), value);
  if (source === 'v128') return laneOf(scalarOf(to), value, 0);
  return op(`${target}.reinterpret_${source}`, value);
}

function pick(
  { args, lanes }: ExpressionOf<'shuffle'>,
  scalar: Scalar,
  codes: readonly Code[],
): Code {
  const available = args.flatMap(({ type }, k) =>
    lanesOf(type) === 1
      ? [{ code: codes[k], lane: -1 }]
      : [0, 1].map((lane) => ({ code: codes[k], lane })),
  );
  const picks = lanes.map((lane) => available[lane]);
  if (picks.length === 1)
    return picks[0].lane < 0 ? picks[0].code : laneOf(scalar, picks[0].code, picks[0].lane);
  const [a, b] = picks.map(({ code, lane }) => (lane < 0 ? splat(scalar, code) : code));
  if (a === b && picks[0].lane < 0) return a;
  const [first, second] = picks.map(({ lane }) => 2 * Math.max(lane, 0));
  return shuffle(a, b, [first, first + 1, second + 4, second + 5]);
}

export function evaluate(
  expression: ExpressionOf<'op' | 'shuffle'>,
  type: Type,
  codes: readonly Code[],
): Code {
  const to = scalarOf(type);
  if (expression.kind === 'shuffle') return pick(expression, to, codes);
  const { op: name, args } = expression;
  if (name === 'bitcast' || name === 'opaque') return reinterpret(codes[0], args[0].type, type);
  if (lanesOf(type) === 1) return onScalars(name, codes, scalarOf(args.at(-1)!.type), to);
  const widened = codes.map((code, k) =>
    args[k].type === 'boolx2' ? shuffle(code, code, [0, 0, 1, 1]) : code,
  );
  const result = onPairs(expression, widened, to);
  return to === 'bool' ? shuffle(result, v128([0]), [0, 2, 0, 2]) : result;
}
