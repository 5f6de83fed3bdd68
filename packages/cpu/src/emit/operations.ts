/** The IR's operations on scalars and on `v128`s. An operand's code may be repeated, so it must be a local or a constant. */
import {
  isConstant,
  lanesOf,
  scalarOf,
  type Constant,
  type Op,
  type Operand,
  type Scalar,
} from '@isobit/ir';
import { bytesOf, i32, i64, op, shuffle, v128, type Code } from '../wasm/code.ts';

const ORDERINGS: readonly Op[] = ['lt', 'le', 'gt', 'ge'];
const RENAMED: Partial<Record<Op, string>> = {
  round: 'nearest',
  countOnes: 'popcnt',
  leadingZeros: 'clz',
  trailingZeros: 'ctz',
};

const signOf = (scalar: Scalar): string => (scalar === 'i32' ? '_s' : '_u');
const shapeOf = (scalar: Scalar): string => (scalar === 'f32' ? 'f32x4' : 'i32x4');

export function scalarConstant(scalar: Scalar, bits: number): Code {
  return scalar === 'f32' ? [op('f32.const'), bytesOf(bits)] : i32(bits);
}

export function vectorConstant(scalar: Scalar, bits: readonly number[]): Code {
  return v128(scalar === 'bool' ? bits.map((bit) => -bit) : bits);
}

export function constant({ type, bits }: Constant): Code {
  const scalar = scalarOf(type);
  return lanesOf(type) === 1 ? scalarConstant(scalar, bits[0]) : vectorConstant(scalar, bits);
}

export function splat(scalar: Scalar, value: Code): Code {
  return op(`${shapeOf(scalar)}.splat`, scalar === 'bool' ? op('i32.sub', i32(0), value) : value);
}

export function extractLane(scalar: Scalar, vector: Code, lane: number): Code {
  const value = [op(`${shapeOf(scalar)}.extract_lane`, vector), lane];
  return scalar === 'bool' ? op('i32.and', value, i32(1)) : value;
}

export function replaceLane(scalar: Scalar, vector: Code, lane: number, value: Code): Code {
  const stored = scalar === 'bool' ? op('i32.sub', i32(0), value) : value;
  return [op(`${shapeOf(scalar)}.replace_lane`, vector, stored), lane];
}

export function joinLanes(scalar: Scalar, [first, ...others]: readonly Code[]): Code {
  return others.reduce<Code>(
    (vector, value, lane) => replaceLane(scalar, vector, lane + 1, value),
    splat(scalar, first),
  );
}

function convertScalar(value: Code, from: Scalar, to: Scalar): Code {
  if (from === to) return value;
  if (to === 'bool') return scalarOp('ne', [value, scalarConstant(from, 0)], from, to);
  if (to === 'f32') return op(`f32.convert_i32${from === 'u32' ? '_u' : '_s'}`, value);
  return from === 'f32' ? op(`i32.trunc_sat_f32${signOf(to)}`, value) : value;
}

/** `from` is the last operand's scalar, and `to` is the result's. */
export function scalarOp(name: Op, args: readonly Code[], from: Scalar, to: Scalar): Code {
  const [a, b, c] = args;
  if (name === 'convert') return convertScalar(a, from, to);
  if (name === 'bitcast' || name === 'opaque') {
    if ((from === 'f32') === (to === 'f32')) return a;
    return op(from === 'f32' ? 'i32.reinterpret_f32' : 'f32.reinterpret_i32', a);
  }
  if (from === 'f32') {
    if (name !== 'select' && name !== 'min' && name !== 'max')
      return op(`f32.${RENAMED[name] ?? name}`, args);
    // A scalar float `select` compiles to a branch.
    const vectors = args.map((arg, k) => splat(name === 'select' && k === 0 ? 'bool' : from, arg));
    return extractLane(from, vectorOp(name, vectors, from, to, 1), 0);
  }
  switch (name) {
    case 'select':
      return op('select', b, c, a);
    case 'min':
      return op('select', b, a, op(`i32.lt${signOf(from)}`, b, a));
    case 'max':
      return op('select', b, a, op(`i32.lt${signOf(from)}`, a, b));
    case 'neg':
      return op('i32.sub', i32(0), a);
    case 'abs':
      return op('select', op('i32.sub', i32(0), a), a, op('i32.lt_s', a, i32(0)));
    case 'not':
      return from === 'bool' ? op('i32.eqz', a) : op('i32.xor', a, i32(-1));
    case 'mulHigh': {
      const product = op('i64.mul', op('i64.extend_i32_u', a), op('i64.extend_i32_u', b));
      return op('i32.wrap_i64', op('i64.shr_u', product, i64(32)));
    }
    default: {
      const isSigned =
        ORDERINGS.includes(name) || name === 'div' || name === 'rem' || name === 'shr';
      return op(`i32.${RENAMED[name] ?? name}${isSigned ? signOf(from) : ''}`, args);
    }
  }
}

function convertVector(value: Code, from: Scalar, to: Scalar): Code {
  if (from === to) return value;
  if (to === 'bool') return op(`${shapeOf(from)}.ne`, value, v128([0]));
  if (from === 'bool') return op('v128.and', value, v128([to === 'f32' ? 0x3f800000 : 1]));
  if (to === 'f32') return op(`f32x4.convert_i32x4${signOf(from)}`, value);
  return from === 'f32' ? op(`i32x4.trunc_sat_f32x4${signOf(to)}`, value) : value;
}

/** Shifts every lane by one scalar count. */
export function shiftVector(name: 'shl' | 'shr', scalar: Scalar, value: Code, count: Code): Code {
  return op(name === 'shl' ? 'i32x4.shl' : `i32x4.shr${signOf(scalar)}`, value, count);
}

/** Doubles divide words exactly enough. A word is the low half of the double 2^52 plus that word. */
function divideVectors(a: Code, b: Code): Code {
  const bias = v128([0, 0x43300000, 0, 0x43300000]);
  const [low, high] = [0, 2].map((lane) => {
    const widen = (words: Code): Code =>
      op(
        'f64x2.sub',
        shuffle(words, v128([0x43300000]), [lane, lane + 4, lane + 1, lane + 5]),
        bias,
      );
    return op('f64x2.add', op('f64x2.floor', op('f64x2.div', widen(a), widen(b))), bias);
  });
  return shuffle(low, high, [0, 2, 4, 6]);
}

const isZero = (operand: Operand): boolean =>
  isConstant(operand) && operand.bits.every((bits) => bits === 0);

/** Against zero this is one instruction, where x86 takes three for the general case. */
export function selectVectors(
  [mask, accept, reject]: readonly Code[],
  args: readonly Operand[],
): Code {
  if (isZero(args[2])) return op('v128.and', accept, mask);
  if (isZero(args[1])) return op('v128.andnot', reject, mask);
  return op('v128.bitselect', accept, reject, mask);
}

/** Lanes from `lanes` on may hold anything. */
export function vectorOp(
  name: Op,
  args: readonly Code[],
  from: Scalar,
  to: Scalar,
  lanes: number,
): Code {
  const [a, b, c] = args;
  if (name === 'convert') return convertVector(a, from, to);
  if (name === 'bitcast' || name === 'opaque') return a;
  if (name === 'select') return op('v128.bitselect', b, c, a);
  if (from === 'f32') {
    return op(
      `f32x4.${name === 'min' || name === 'max' ? `p${name}` : (RENAMED[name] ?? name)}`,
      args,
    );
  }
  switch (name) {
    case 'and':
    case 'or':
    case 'xor':
    case 'not':
      return op(`v128.${name}`, args);
    case 'mulHigh': {
      const [low, high] = ['low', 'high'].map((half) => op(`i64x2.extmul_${half}_i32x4_u`, a, b));
      return shuffle(low, high, [1, 3, 5, 7]);
    }
    case 'countOnes':
      return op(
        'i32x4.extadd_pairwise_i16x8_s',
        op('i16x8.extadd_pairwise_i8x16_u', op('i8x16.popcnt', a)),
      );
    case 'div':
      return divideVectors(a, b);
    case 'rem':
      return op('i32x4.sub', a, op('i32x4.mul', divideVectors(a, b), b));
    case 'shl':
    case 'shr':
    case 'leadingZeros':
    case 'trailingZeros': {
      const ofLane = (_: unknown, lane: number): Code =>
        scalarOp(
          name,
          args.map((arg) => extractLane(from, arg, lane)),
          from,
          to,
        );
      return joinLanes(to, Array.from({ length: lanes }, ofLane));
    }
    default: {
      const isSigned = ORDERINGS.includes(name) || name === 'min' || name === 'max';
      return op(`i32x4.${name}${isSigned ? signOf(from) : ''}`, args);
    }
  }
}
