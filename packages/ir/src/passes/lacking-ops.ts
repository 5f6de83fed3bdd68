import { apply, coerce, select, type Value } from '../builder/value.ts';
import { KernelError } from '../errors.ts';
import {
  countOnesByAdding,
  leadingZerosBySmearing,
  longDivision,
  mulHighByHalves,
} from '../maths/integer-bits.ts';
import { literalLike, type Flag, type Int, type Word } from '../maths/lane-wise.ts';
import type { Kernel } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { scalarOf, type Type } from '../types.ts';
import { settleIntegerEdges } from './integer-edges.ts';
import { opsUsedBy } from './ops-used.ts';
import { rewriteOps } from './rewrite.ts';
import { simplify } from './simplify.ts';
import { softOperation } from './soft-float.ts';

/** Replacements use other operations, which may be lacking too, but never in a longer chain. */
const LONGEST_CHAIN = 8;

/** Builds each lacking operation from others. Integer edges must be settled, and stay so. */
export function replaceLackingOps(kernel: Kernel, lacks: readonly Op[]): Kernel {
  let replaced = kernel;
  for (let round = 0; ; round++) {
    const used = opsUsedBy(replaced);
    const left = lacks.filter((op) => used.has(op));
    if (left.length === 0) return replaced;
    if (round === LONGEST_CHAIN) {
      const problem = `the device lacks ${left.join(' and ')}, which cannot be built from other operations`;
      throw new KernelError(kernel.name, problem);
    }
    replaced = rewriteOps(replaced, (op, args, type) =>
      left.includes(op) ? replacement(op, args, type) : undefined,
    );
    // Only the replacements for float operations bring new shifts and divisions.
    if (round === 0) replaced = simplify(settleIntegerEdges(replaced));
  }
}

function replacement(op: Op, args: Value[], type: Type): Value | undefined {
  const [from, to] = [scalarOf(args[0].type), scalarOf(type)];
  if (from === 'f32' || to === 'f32') return softOperation(op, args, type);
  const [a, b] = args as Int[];
  switch (op) {
    case 'convert':
      if (from === to) return a;
      if (from === 'bool') return select(args[0] as Flag, coerce(type as 'i32', 1), 0);
      return to === 'bool' ? a.ne(0) : a.bitcast(to);
    case 'min':
      return select(b.lt(a), b, a);
    case 'max':
      return select(a.lt(b), b, a);
    case 'abs':
      return select(a.lt(0), a.neg(), a);
    case 'neg':
      return literalLike(a, 0).sub(a);
    case 'not':
      return apply('xor', a, from === 'bool' || (from === 'i32' ? -1 : 0xffffffff));
    default:
      if (from === 'bool' || to === 'bool') return undefined;
      return onWords(op, a.bitcast('u32'), b?.bitcast('u32'), from === 'i32')?.bitcast(to);
  }
}

function onWords(op: Op, a: Word, b: Word, signed: boolean): Word | undefined {
  switch (op) {
    case 'mulHigh':
      return mulHighByHalves(a, b);
    case 'countOnes':
      return countOnesByAdding(a);
    case 'leadingZeros':
      return leadingZerosBySmearing(a);
    case 'trailingZeros':
      return a.not().and(a.sub(1)).countOnes();
    case 'div':
      return longDivision(a, b);
    case 'rem':
      return a.sub(a.div(b).mul(b));
    case 'shr': {
      const fill = signed ? select(a.ge(0x80000000), literalLike(a, 0xffffffff), 0) : 0;
      // Folding would turn a division by a literal power of two back into a shift.
      const divisor: Word = apply('opaque', literalLike(a, 1));
      return a.xor(fill).div(divisor.shl(b)).xor(fill);
    }
    default:
      return undefined;
  }
}
