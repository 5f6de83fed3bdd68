/** What the kernels share: a chunk of rows as words, and floats handled by their bits. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  exp,
  f32,
  fromBits,
  i32,
  input,
  shuffle,
  toBits,
  u32,
  u32x4,
  uniform,
  type Handles,
  type Value,
} from '@isobit/ir';
import type { RowLayout } from '../files/splat-file.ts';

export type Word = Value<'u32'>;
export type Words = Value<'u32x4'>;

export const SIGN = 0x80000000;
export const MAGNITUDE = 0x7fffffff;
export const INFINITY = 0x7f800000;
/** Stands for a dropped splat's place, cell or priority. */
export const NO_CELL = 0xffffffff;

export const rowParameters = {
  stride: uniform(u32),
  position: uniform(u32),
  colour: uniform(u32),
  sh: uniform(u32),
  opacity: uniform(u32),
  scale: uniform(u32),
  rotation: uniform(u32),
  rows: input(u32),
};

export type Rows = Handles<typeof rowParameters>;

/** A chunk on the device. */
export interface Chunk {
  /** The index in the file of its first splat. */
  readonly first: number;
  readonly count: number;
  readonly args: RowLayout & { readonly rows: DeviceBuffer<'u32'> };
}

export function uploadChunk(
  engine: Engine,
  { stride, position, colour, sh, opacity, scale, rotation }: RowLayout,
  floats: Float32Array,
  first: number,
): Chunk {
  const rows = engine.buffer(floats).as(u32);
  const args = { stride, position, colour, sh, opacity, scale, rotation, rows };
  return { first, count: floats.length / stride, args };
}

/** Three words of an attribute, and the fourth lane filled from `last`, or by a repeat. */
export function tripleAt({ rows }: Rows, at: Word, last?: Word): Words {
  const words = rows.vectorAt(at, 4);
  return last ? shuffle([words, u32x4(last)], [0, 1, 2, 4]) : shuffle([words], [0, 1, 2, 2]);
}

/** A word that orders as the float does. Integers compare alike everywhere, and subnormals do not. */
export const rankOf = (bits: Words): Words =>
  bits.xor(bits.bitcast(i32).shr(31).bitcast(u32).or(SIGN));

export function hostRank(value: number): number {
  const bits = toBits('f32', value);
  return (bits ^ ((bits >> 31) | SIGN)) >>> 0;
}

export const bitsOfRank = (rank: number): number => (rank ^ ((~rank >> 31) | SIGN)) >>> 0;

export const floatOfRank = (rank: number): number => fromBits('f32', bitsOfRank(rank));

/** The floats with their magnitudes held between 2^-40 and `most`, so that none is special. */
export function tamed(bits: Words, most: number): Value<'f32x4'> {
  const size = bits.and(MAGNITUDE).clamp(toBits('f32', 1 / 0x10000000000), toBits('f32', most));
  return size.or(bits.and(SIGN)).bitcast('f32');
}

/** From three log scales and a logit: the sizes, in the first three lanes, and alpha. */
export function linearShape(bits: Words): { sizes: Value<'f32x4'>; alpha: Value<'f32'> } {
  const sizes = exp(bits.xor(u32x4(0, 0, 0, SIGN)).bitcast('f32'));
  const odds = sizes.w.bitcast(u32).min(toBits('f32', 0x10000000000)).bitcast('f32');
  return { sizes, alpha: f32(1).div(odds.add(1)) };
}

export const across = (words: Words, op: 'min' | 'max'): Word =>
  words.lanes().reduce((a, b) => a[op](b));
