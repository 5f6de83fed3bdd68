/**
 * Subgroup functions for every type, built from the IR's few. Each works on the active lanes: those
 * that reach it together. A lane that is inactive reads as zero.
 *
 * Floats combine in one order: as a balanced binary tree over the 32 lanes, with the inactive ones
 * left out. A prefix starts from the identity and takes in that tree's subtrees, the nearest first.
 */
import { bool, construct, u32 } from '../builder/constructors.ts';
import { userLocation } from '../builder/location.ts';
import { currentTrace, fail } from '../builder/trace.ts';
import { apply, coerce, define, select, type Like, type Value } from '../builder/value.ts';
import type { SubgroupOp } from '../nodes.ts';
import { lanesOf, scalarOf, type NumericType, type Scalar } from '../types.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, NAN, SIGN } from './float-bits.ts';
import type { Flag, Float, Int, Word } from './lane-wise.ts';

/** `and`, `or` and `xor` take integers. */
export type Reduction = 'add' | 'mul' | 'min' | 'max' | 'and' | 'or' | 'xor';
export type SubgroupCombination = Reduction | `${'exclusive' | 'inclusive'}${'Add' | 'Mul'}`;

/** The lanes in a subtree, at each level below the root. */
const WIDTHS = [1, 2, 4, 8, 16];

function primitive<S extends Scalar>(type: S, op: SubgroupOp, ...args: Value[]): Value<S> {
  const at = currentTrace().isChecked ? userLocation() : undefined;
  return define(type, { kind: 'subgroup', op, args: args.map((arg) => arg.operand()) }, at);
}

const ownLane = (): Word => define('u32', { kind: 'builtin', builtin: 'subgroupLane' });
const isFloat = ({ type }: Value): boolean => scalarOf(type) === 'f32';

/** A vector's subgroup expressions stay next to each other, so that a device can do them at once. */
function onScalars<W extends Word | Int>(value: W, op: SubgroupOp, ...rest: Word[]): W {
  const combine = (scalar: Value): Value => primitive(scalar.type as 'u32', op, scalar, ...rest);
  if (lanesOf(value.type) === 1) return combine(value) as W;
  return construct(value.type, value.lanes().map(combine)) as W;
}

/** A mask of the lanes that pass true, with lane 0 in its lowest bit. */
export function subgroupBallot(condition: Like<'bool'>): Word {
  return primitive('u32', 'ballot', coerce('bool', condition));
}

const activeLanes = (): Word => subgroupBallot(bool(true));

export const subgroupAny = (condition: Flag): Flag => subgroupBallot(condition).ne(0);
export const subgroupAll = (condition: Flag): Flag => subgroupBallot(condition.not()).eq(0);

/** True in the lowest active lane alone. */
export const subgroupElect = (): Flag => activeLanes().trailingZeros().eq(ownLane());

/** The `value` of another lane, bit for bit. `lane` is taken modulo the subgroup's size. */
export function subgroupShuffle<T extends NumericType>(
  value: Value<T>,
  lane: Like<'u32'>,
): Value<T> {
  const words = onScalars(value.bitcast('u32') as Word, 'shuffle', coerce('u32', lane));
  return words.bitcast(scalarOf(value.type) as 'u32') as Value as Value<T>;
}

/** The `value` of the lowest active lane. */
export function subgroupFirst<T extends NumericType>(value: Value<T>): Value<T> {
  return subgroupShuffle(value, activeLanes().trailingZeros());
}

/**
 * Combines `value` over the active lanes, or over those below this one (`exclusive`), or those and
 * this one (`inclusive`). Of floats, `min` and `max` put -0 below 0, and pass over NaN.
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
      return isFloat(value) ? climbTree(op, value) : onScalars(value, op);
    case 'min':
    case 'max':
      return isFloat(value) ? floatExtreme(op, value as Value as Float) : onScalars(value, op);
    case 'mul':
    case 'and':
    case 'or':
    case 'xor':
      return climbTree(op, value);
    case 'exclusiveAdd':
      return isFloat(value) ? prefixOf('add', value) : onScalars(value, op);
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
  let prefix = coerce(value.type, op === 'mul' ? 1 : 0);
  climbTree(op, value, (sibling, isBelow) => {
    prefix = select(isBelow, sibling[op](prefix), prefix);
  });
  return prefix;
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
  return WIDTHS.reduce((total, width) => {
    const start = lane.xor(width).and(32 - width);
    const present = active.and(u32((1 << width) - 1).shl(start));
    const sibling = subgroupShuffle(total, present.trailingZeros());
    visit?.(sibling, present.ne(0).and(start.lt(lane)));
    return select(present.ne(0), apply<'u32'>(op, total, sibling), total);
  }, value);
}

function floatExtreme(op: 'min' | 'max', value: Float): Float {
  // This turns a float's bits into an integer of the same order, and back again.
  const mirrored = (bits: Int): Int => bits.xor(bits.shr(31).and(MAGNITUDE));
  const loser = op === 'min' ? MAGNITUDE : -SIGN;
  const isNaN = bitsOf(value).and(MAGNITUDE).gt(INFINITY);
  const best = onScalars(select(isNaN, loser, mirrored(value.bitcast('i32'))), op);
  return floatOf(select(best.eq(loser), NAN, mirrored(best).bitcast('u32')));
}
