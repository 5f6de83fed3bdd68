import {
  apply,
  coerce,
  fromBits,
  lanesOf,
  scalarOf,
  select,
  toBits,
  Value,
  type Scalar,
  type Type,
} from '@isobit/ir';
import type { Dice } from '../dice.ts';

/** A float that is not zero has a magnitude from 2^lowest to 2^highest. */
export type Span = readonly [lowest: number, highest: number];

/** What inputs, uniforms and literals hold. */
export const DATA: Span = [-10, 10];
/** What variables, arrays and parameters hold, and within which any one operation is safe. */
export const TAME: Span = [-45, 45];

/** A value that later steps can use. Its span means something only if it is a float. */
export interface Item {
  readonly value: Value;
  readonly span: Span;
}

const INTEGER_EDGES = [
  0, 1, 2, 3, 7, 31, 32, 33, 255, 768, 0xffff, 0x10000, 0x1000001, 0x7fffffff, 0x80000000,
  0x80000001, 0xffffff80, 0xfffffffe, 0xffffffff,
];
const FLOAT_EDGES = [0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 2, 3, 0.1, -7.1, 0.99999994];

export function drawWord(dice: Dice, scalar: Scalar): number {
  if (scalar === 'bool') return dice.below(2);
  if (scalar === 'f32') {
    return dice.oneIn(4) ? toBits('f32', dice.pick(FLOAT_EDGES)) : dice.floatBits(...DATA);
  }
  if (dice.oneIn(3)) return dice.pick(INTEGER_EDGES);
  return dice.oneIn(2) ? dice.below(20) : dice.word();
}

export function drawLiteral(dice: Dice, type: Type): Item {
  const bits = Array.from({ length: lanesOf(type) }, () => drawWord(dice, scalarOf(type)));
  return {
    value: new Value({ type, bits: dice.oneIn(2) ? bits.fill(bits[0]) : bits }),
    span: DATA,
  };
}

export function unionOf(items: readonly Item[]): Span {
  const spans = items.map(({ span }) => span);
  return [Math.min(...spans.map(([low]) => low)), Math.max(...spans.map(([, high]) => high))];
}

/** The item itself if it is within `TAME`, else clamped and flushed to well within it. */
export function tame(item: Item): Item {
  const { value, span } = item;
  if (scalarOf(value.type) !== 'f32' || (span[0] >= TAME[0] && span[1] <= TAME[1])) return item;
  const powerOfTwo = (exponent: number): number => fromBits('f32', (127 + exponent) << 23);
  const clamped = apply('min', apply('max', value, -powerOfTwo(20)), powerOfTwo(20));
  const isTiny = apply<'bool'>('lt', apply('abs', value), powerOfTwo(-20));
  return { value: select(isTiny, coerce(value.type, 0), clamped), span: [-20, 20] };
}
