/** Vectors in one word, with the first lane in the lowest bits. */
import { construct, f32x2 } from '../builder/constructors.ts';
import { coerce, type Like, type Value } from '../builder/value.ts';
import { vectorOf, type FloatType, type Type } from '../types.ts';
import { inline, type LaneFunction } from './arguments.ts';
import { dot } from './geometry.ts';
import { packHalves, unpackHalves } from './half-floats.ts';
import type { Float, Word } from './lane-wise.ts';

type Integer = 'i32' | 'u32';
/** Packs lanes into a word as WGSL's function of that name does, with `x` in the lowest bits. */
export type Packer<T extends Type> = (lanes: Value<T>) => Value<'u32'>;
/** Unpacks a word as WGSL's function of that name does, with the lowest bits as `x`. */
export type Unpacker<T extends Type> = (word: Like<'u32'>) => Value<T>;

/** The low bits of each lane, side by side. */
function pack(integers: Value): Word {
  const lanes = (integers as Word).to('u32').lanes();
  const width = 32 / lanes.length;
  const fields = lanes.map((lane, k) => lane.and((1 << width) - 1).shl(k * width));
  return fields.reduce((word, field) => word.or(field));
}

function unpack<T extends Type = 'u32'>(
  word: Like<'u32'>,
  scalar: Integer,
  lanes: number,
): Value<T> {
  const [type, width] = [vectorOf(scalar, lanes) as 'u32', 32 / lanes];
  const above = Array.from({ length: lanes }, (_, k) => 32 - width * (k + 1));
  const fields = construct(type, [coerce('u32', word)])
    .shl(construct(type, above))
    .shr(32 - width);
  return fields as Value as Value<T>;
}

/** What the least integer stands for, and the integer that stands for 1. */
function scaleOf(scalar: Integer, lanes: number): [lowest: number, one: number] {
  return scalar === 'i32' ? [-1, (1 << (32 / lanes - 1)) - 1] : [0, (1 << (32 / lanes)) - 1];
}

function packNormalised(v: Value, scalar: Integer, lanes: number): Word {
  const [lowest, one] = scaleOf(scalar, lanes);
  const floats = coerce(vectorOf('f32', lanes), v) as Float;
  return pack(floats.clamp(lowest, 1).mul(one).add(0.5).floor().to(scalar));
}

function unpackNormalised<T extends FloatType>(
  word: Like<'u32'>,
  scalar: Integer,
  lanes: number,
): Value<T> {
  const [lowest, one] = scaleOf(scalar, lanes);
  return unpack(word, scalar, lanes).to('f32').div(one).max(lowest) as Value as Value<T>;
}

export const pack4x8unorm: Packer<'f32x4'> = (v) => packNormalised(v, 'u32', 4);
export const pack4x8snorm: Packer<'f32x4'> = (v) => packNormalised(v, 'i32', 4);
export const pack2x16unorm: Packer<'f32x2'> = (v) => packNormalised(v, 'u32', 2);
export const pack2x16snorm: Packer<'f32x2'> = (v) => packNormalised(v, 'i32', 2);
export const unpack4x8unorm: Unpacker<'f32x4'> = (word) => unpackNormalised(word, 'u32', 4);
export const unpack4x8snorm: Unpacker<'f32x4'> = (word) => unpackNormalised(word, 'i32', 4);
export const unpack2x16unorm: Unpacker<'f32x2'> = (word) => unpackNormalised(word, 'u32', 2);
export const unpack2x16snorm: Unpacker<'f32x2'> = (word) => unpackNormalised(word, 'i32', 2);

export const pack4xU8: Packer<'u32x4'> = (v) => pack(coerce('u32x4', v));
export const pack4xI8: Packer<'i32x4'> = (v) => pack(coerce('i32x4', v));
export const pack4xU8Clamp: Packer<'u32x4'> = (v) => pack(coerce('u32x4', v).min(255));
export const pack4xI8Clamp: Packer<'i32x4'> = (v) => pack(coerce('i32x4', v).clamp(-128, 127));
export const unpack4xU8: Unpacker<'u32x4'> = (word) => unpack(word, 'u32', 4);
export const unpack4xI8: Unpacker<'i32x4'> = (word) => unpack(word, 'i32', 4);

export const dot4U8Packed = (a: Like<'u32'>, b: Like<'u32'>): Value<'u32'> =>
  dot(unpack4xU8(a), unpack4xU8(b));
export const dot4I8Packed = (a: Like<'u32'>, b: Like<'u32'>): Value<'i32'> =>
  dot(unpack4xI8(a), unpack4xI8(b));

/** The nearest half float. */
export const quantizeToF16: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline(
  'quantizeToF16',
  (v) =>
    construct(
      v.type,
      v.lanes().map((lane) => unpackHalves(packHalves(f32x2(lane, 0))).x),
    ),
);
