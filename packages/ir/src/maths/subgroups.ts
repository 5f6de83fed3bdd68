/**
 * Subgroup functions for every type, built from the IR's few. Each works on the active lanes: those
 * that reach it together. A lane that is inactive reads as zero.
 *
 * Floats combine in one order: as a balanced binary tree over the 32 lanes, with the inactive ones
 * left out. A prefix starts from the identity and takes in that tree's subtrees, the nearest first.
 */
import { bool, construct, u32 } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { userLocation } from '../builder/location.ts';
import { currentTrace, fail } from '../builder/trace.ts';
import { apply, coerce, define, select, type Like, type Value } from '../builder/value.ts';
import type { SubgroupOp } from '../nodes.ts';
import { countedLoop } from '../passes/rewrite.ts';
import { isNarrow, isWide, scalarOf, wordsOf, type NumericType } from '../types.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, NAN, SIGN } from './float-bits.ts';
import type { Flag, Float, Int, Word } from './lane-wise.ts';

/** `and`, `or` and `xor` take integers. */
export type Reduction = 'add' | 'mul' | 'min' | 'max' | 'and' | 'or' | 'xor';
export type SubgroupCombination = Reduction | `${'exclusive' | 'inclusive'}${'Add' | 'Mul'}`;

/** Of the tree, below its root. */
const LEVELS = 5;

function primitive<W extends Value>(op: SubgroupOp, value: W, ...rest: Word[]): W {
  const at = currentTrace().isChecked ? userLocation() : undefined;
  const args = [value, ...rest].map((arg) => arg.operand());
  return define(op === 'ballot' ? 'u32' : value.type, { kind: 'subgroup', op, args }, at) as W;
}

const ownLane = (): Word => define('u32', { kind: 'builtin', builtin: 'subgroupLane' });
const isFloat = ({ type }: Value): boolean => /^f(32|16)/.test(type);
/** The IR's own operations take 32-bit integers. */
const needsTree = (value: Value): boolean => isFloat(value) || isWide(value.type);

/** A mask of the lanes that pass true, with lane 0 in its lowest bit. */
export function subgroupBallot(condition: Like<'bool'>): Word {
  return primitive<Value>('ballot', coerce('bool', condition)) as Word;
}

const activeLanes = (): Word => subgroupBallot(bool(true));

export const subgroupAny = (condition: Flag): Flag => subgroupBallot(condition).ne(0);
export const subgroupAll = (condition: Flag): Flag => subgroupBallot(condition.not()).eq(0);

/** True in the lowest active lane alone. */
export const subgroupElect = (): Flag => activeLanes().trailingZeros().eq(ownLane());

/**
 * The `value` of another lane, bit for bit. `lane` is taken modulo the subgroup's size. An inactive
 * lane gives zero.
 */
export function subgroupShuffle<T extends NumericType>(
  value: Value<T>,
  lane: Like<'u32'>,
): Value<T> {
  if (wordsOf(value.type) > 4)
    return construct(
      value.type,
      value.lanes().map((part) => subgroupShuffle(part as Value<'u64'>, lane)),
    );
  const words = primitive('shuffle', value.bitcast('u32') as Word, coerce('u32', lane));
  return words.bitcast(scalarOf(value.type) as 'u32') as Value as Value<T>;
}

/** The `value` of the lowest active lane. */
export function subgroupFirst<T extends NumericType>(value: Value<T>): Value<T> {
  return subgroupShuffle(value, activeLanes().trailingZeros());
}

/**
 * Combines `value` over the active lanes, or over those below this one (`exclusive`), or those and
 * this one (`inclusive`). Of floats, `min` and `max` put -0 below 0, and pass over NaN. Floats add
 * and multiply as a balanced tree over the 32 lanes, with inactive ones left out. A prefix takes in
 * that tree's subtrees, the nearest first.
 */
export function subgroup<T extends NumericType>(
  op: SubgroupCombination,
  value: Value<T>,
): Value<T> {
  return combined(op, value as Value as Word) as Value as Value<T>;
}

function combined(op: SubgroupCombination, value: Word): Value {
  switch (op) {
    case 'add':
      return needsTree(value) ? climbTree(op, value) : primitive(op, value);
    case 'min':
    case 'max':
      if (isWide(value.type)) return wideExtreme(op, value);
      return isFloat(value) ? floatExtreme(op, value as Value as Float) : primitive(op, value);
    case 'mul':
    case 'and':
    case 'or':
    case 'xor':
      return climbTree(op, value);
    case 'exclusiveAdd':
      return needsTree(value) ? prefixOf('add', value) : primitive(op, value);
    case 'exclusiveMul':
      return prefixOf('mul', value);
    case 'inclusiveAdd':
      return value.add(subgroup('exclusiveAdd', value));
    case 'inclusiveMul':
      return value.mul(subgroup('exclusiveMul', value));
    default:
      return fail(`subgroup() has no operation "${op satisfies never}"`);
  }
}

function prefixOf(op: 'add' | 'mul', value: Word): Word {
  const prefix = variable(coerce(value.type, op === 'mul' ? 1 : 0), 'prefix');
  climbTree(op, value, (sibling, isBelow) =>
    prefix.set(select(isBelow, sibling[op](prefix), prefix)),
  );
  return prefix.get();
}

/**
 * All active lanes of a subtree hold its total, so each can read its sibling subtree's from that
 * one's lowest active lane. Every `op` commutes to the bit, so both then hold their parent's.
 */
function climbTree(
  op: Reduction,
  value: Word,
  visit?: (sibling: Word, isBelow: Flag) => void,
): Word {
  const [lane, active] = [ownLane(), activeLanes()];
  const total = variable(value, 'total');
  // Drivers are slow to compile many barriers, which an unrolled loop would become.
  countedLoop(u32(0), u32(LEVELS), (level) => {
    const width = u32(1).shl(level);
    const start = lane.xor(width).and(width.neg());
    const present = active.and(u32(1).shl(width).sub(1).shl(start));
    const own = total.get();
    const sibling = subgroupShuffle(own, present.trailingZeros());
    visit?.(sibling, present.ne(0).and(start.lt(lane)));
    total.set(select(present.ne(0), apply<'u32'>(op, own, sibling), own));
  });
  return total.get();
}

function floatExtreme(op: 'min' | 'max', value: Float): Float {
  if (isNarrow(value.type)) return floatExtreme(op, value.to('f32')).to(value.type);
  // This turns a float's bits into an integer of the same order, and back again.
  const mirrored = (bits: Int): Int => bits.xor(bits.shr(31).and(MAGNITUDE));
  const loser = op === 'min' ? MAGNITUDE : -SIGN;
  const isNaN = bitsOf(value).and(MAGNITUDE).gt(INFINITY);
  const best = primitive(op, select(isNaN, loser, mirrored(value.bitcast('i32'))));
  return floatOf(select(best.eq(loser), NAN, mirrored(best).bitcast('u32')));
}

function wideExtreme(op: 'min' | 'max', value: Value): Value {
  if (value.type[0] !== 'f') return climbTree(op, value as Word);
  type Long = Value<'i64'>;
  const [double, highest] = [value as Value<'f64'>, (1n << 63n) - 1n];
  const mirrored = (bits: Long): Long => bits.xor(bits.shr(63).and(highest));
  const loser = op === 'min' ? highest : ~highest;
  const rank = select(double.ne(double), loser, mirrored(double.bitcast('i64')));
  const best = climbTree(op, rank as Value as Word) as Value as Long;
  return select(best.eq(loser), NaN, mirrored(best).bitcast('f64'));
}
