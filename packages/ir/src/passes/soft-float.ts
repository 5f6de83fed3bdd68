import { select, type Value } from '../builder/value.ts';
import { bitsOf, floatOf, MAGNITUDE, ONE, SIGN } from '../maths/float-bits.ts';
import type { Flag, Float, Word } from '../maths/lane-wise.ts';
import { softAdd, softDiv, softMul, softSqrt } from '../maths/soft-arithmetic.ts';
import {
  softCompare,
  softFromInteger,
  softToInteger,
  softWhole,
} from '../maths/soft-conversions.ts';
import type { Kernel } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { scalarOf, withScalar, type Scalar, type Type } from '../types.ts';
import { retype } from './retype.ts';
import { rewriteOps } from './rewrite.ts';

/** Leaves no float in a kernel: each becomes the `u32` of its bits, in memory and uniforms too. */
export function softenFloats(kernel: Kernel): Kernel {
  // Even a `bitcast` may flush a subnormal, so floats that are merely moved become words as well.
  return retype(rewriteOps(kernel, softOperation), wordType);
}

/** An operation on floats in terms of integers, or nothing if it only moves bits or has no float. */
export function softOperation(op: Op, args: Value[], type: Type): Value | undefined {
  const [from, to] = [scalarOf(args[0].type), scalarOf(type)];
  if (op === 'convert' && to === 'f32' && from !== 'f32') return floatOf(fromOther(args[0], from));
  if (from !== 'f32' || op === 'bitcast' || op === 'opaque') return undefined;
  const [a, b] = (args as Float[]).map(bitsOf);
  if (op === 'convert') {
    if (to === 'bool') return a.and(MAGNITUDE).ne(0);
    return to === 'f32' ? args[0] : softToInteger(a, to === 'i32').bitcast(to);
  }
  if (to === 'bool') return softCompare(op, a, b);
  const bits = arithmetic(op, a, b);
  return bits && floatOf(bits);
}

function fromOther(value: Value, from: Scalar): Word {
  if (from === 'bool') return (value as Flag).to('u32').mul(ONE);
  return softFromInteger((value as Word).bitcast('u32'), from === 'i32');
}

function arithmetic(op: Op, a: Word, b: Word): Word | undefined {
  switch (op) {
    case 'add':
      return softAdd(a, b);
    case 'sub':
      return softAdd(a, b.xor(SIGN));
    case 'mul':
      return softMul(a, b);
    case 'div':
      return softDiv(a, b);
    case 'sqrt':
      return softSqrt(a);
    case 'neg':
      return a.xor(SIGN);
    case 'abs':
      return a.and(MAGNITUDE);
    case 'min':
      return select(softCompare('lt', b, a), b, a);
    case 'max':
      return select(softCompare('lt', a, b), b, a);
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
      return softWhole(op, a);
    default:
      return undefined;
  }
}

const wordType = (type: Type): Type => (scalarOf(type) === 'f32' ? withScalar(type, 'u32') : type);
