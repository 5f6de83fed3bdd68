/**
 * A sweep transforms every line of an array, and is the unit that strategies implement. An axis
 * takes one sweep, or if it is long, one for each of its factors, in Stockham's self-sorting order.
 *
 * Element `g` of a line is entered, multiplied by its twiddle if there is one, and passed through
 * one decimation-in-time stage for each of `radicesOf(length)`. After the first stage, input `r > 0`
 * of butterfly `k` is multiplied by `roots[k·r·length / (span·radix)]`, where `span` is the product
 * of the earlier radices.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { Value } from '@isobit/ir';
import type { Arithmetic, Complex } from './butterflies.ts';

export type ComplexBuffer = DeviceBuffer<'f32x2'>;

export interface Sweep {
  readonly length: number;
  readonly lines: number;
  /** The source is [any][length][sourceStride], and the target [any][length][targetStride]. */
  readonly sourceStride: number;
  readonly targetStride: number;
  /** The distance between neighbours along the whole axis. */
  readonly axisStride: number;
  readonly roots: ComplexBuffer;
  /** For each element, its place once its digits are reversed. */
  readonly places: DeviceBuffer<'u32'>;
  /** From `sweepTwiddles`, for all but the first sweep of an axis. */
  readonly twiddles?: ComplexBuffer;
  readonly arithmetic: Arithmetic;
}

/** What a step does to values as they enter and leave, which is all that makes it an inverse. */
export interface Ends {
  readonly sign: number;
  readonly scale: readonly [number, number];
}

export const PLAIN: Ends = { sign: 1, scale: [1, 1] };

/** `source` and `target` may be one buffer if the two strides are equal. */
export type RunSweep = (
  engine: Engine,
  sweep: Sweep,
  source: ComplexBuffer,
  target: ComplexBuffer,
  ends: Ends,
) => void;

export function partsOf(value: Value<'f32x2'>): Complex<'f32'> {
  return [value.x, value.y];
}

/** Where a line's first twiddle is. The next ones follow at every fourth place. */
export function firstTwiddle(
  line: Value<'u32'>,
  length: Value<'u32'> | number,
  strides: { targetStride: Value<'u32'>; axisStride: Value<'u32'> },
): Value<'u32'> {
  const k = line.rem(strides.targetStride).div(strides.axisStride);
  return k.shr(2).mul(4).mul(length).add(k.and(3)).named('firstTwiddle');
}
