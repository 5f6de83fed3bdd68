/** Between a texel's words and the four channels that a kernel sees. */
import { construct, f32, f32x2, u32 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { select, shuffle, type Value } from '../builder/value.ts';
import { variants } from '../builder/variants.ts';
import { nearestInteger, smallToFloat } from '../maths/approximation.ts';
import {
  bitsOf,
  floatOf,
  FRACTION,
  hasSign,
  INFINITY,
  MAGNITUDE,
  ONE,
  power,
  SMALLEST_NORMAL,
} from '../maths/float-bits.ts';
import { packHalves, unpackHalves } from '../maths/half-floats.ts';
import { literalLike, type Float, type Word } from '../maths/lane-wise.ts';
import { pow } from '../maths/logarithm.ts';
import { vectorOf, type NumericType } from '../types.ts';
import { TEXTURE_FORMATS, type FormatInfo, type TextureFormat } from './formats.ts';

/** Four channels of any scalar, typed as one float. */
export type Texel = Float;

/** The bits of 65408, the most that a shared exponent holds. */
const MOST_SHARED = 0x477f8000;

export const wordsTypeOf = ({ words }: FormatInfo): NumericType => vectorOf('u32', words);

const floats = (lanes: readonly (Value | number)[]): Float =>
  construct(vectorOf('f32', lanes.length) as 'f32', lanes);
const words = (lanes: readonly (Value | number)[]): Word =>
  construct(vectorOf('u32', lanes.length) as 'u32', lanes);

const offsetsOf = ({ bits }: FormatInfo): number[] =>
  bits.map((_, channel) => bits.slice(0, channel).reduce((a, b) => a + b, 0));

/** The integer that stands for 1 in each channel. */
const onesOf = ({ bits, encoding }: FormatInfo): number[] =>
  bits.map((width) => (1 << (encoding === 'snorm' ? width - 1 : width)) - 1);

const swapsBlue = <V extends Value>(texel: V): V => shuffle([texel], [2, 1, 0, 3]) as never;

/** Each channel's bits in a lane of its own, with the sign extended if there is one. */
function fieldsIn(stored: Word, format: FormatInfo): Word {
  const { bits, encoding } = format;
  const offsets = offsetsOf(format);
  const holders = offsets.map((offset) => offset >> 5);
  const above = bits.map((width, channel) => 32 - width - (offsets[channel] % 32));
  const raised = (shuffle([stored], holders) as Value as Word).shl(words(above));
  const below = words(bits.map((width) => 32 - width));
  if (!encoding.startsWith('s')) return raised.shr(below);
  return raised.to('i32').shr(below.to('i32')).to('u32');
}

function wordsHolding(fields: Word, format: FormatInfo): Word {
  const offsets = offsetsOf(format);
  const masks = words(format.bits.map((width) => 0xffffffff >>> (32 - width)));
  const placed = fields.and(masks).shl(words(offsets.map((offset) => offset % 32)));
  const held: Word[] = [];
  placed.lanes().forEach((field, channel) => {
    const word = offsets[channel] >> 5;
    held[word] = held[word]?.or(field) ?? field;
  });
  return words(held);
}

function linearOf(encoded: Float): Float {
  // Measured down from 1, so that white stays exactly white.
  const base = encoded.sub(1).mul(1 / 1.055);
  return select(encoded.le(0.04045), encoded.mul(1 / 12.92), pow(base.add(1), 2.4));
}

function srgbOf(linear: Float): Float {
  const curved = pow(linear, 1 / 2.4).mul(1.055);
  return select(linear.le(0.0031308), linear.mul(12.92), curved.sub(0.055));
}

function withColour(texel: Float, change: (colour: Float) => Float): Float {
  return construct('f32x4' as 'f32', [change(texel.rgb as never), texel.a]);
}

/** The bits of a float in `[0, most]`. What is too small to matter is raised, so none is subnormal. */
function clampedBits(bits: Word, most: number): Word {
  return select(bits.gt(INFINITY), 0, bits).clamp(power(-40), most);
}

function fromNormalised(fields: Word, format: FormatInfo): Float {
  // For every integer of every width here, this sum is the correctly rounded quotient.
  const ones = onesOf(format);
  const whole = smallToFloat(fields);
  const leading = whole.mul(floats(ones.map((one) => 1 / (one + 1))));
  const value = leading.add(whole.mul(floats(ones.map((one) => 1 / one - 1 / (one + 1)))));
  if (format.encoding === 'snorm') return value.max(-1);
  return format.isSrgb ? withColour(value, linearOf) : value;
}

function toNormalised(channels: Float, format: FormatInfo): Word {
  const bits = bitsOf(channels);
  const isSigned = format.encoding === 'snorm';
  const size = floatOf(clampedBits(isSigned ? bits.and(MAGNITUDE) : bits, ONE));
  const encoded = format.isSrgb ? withColour(size, srgbOf) : size;
  const { lowBits } = nearestInteger(encoded.mul(floats(onesOf(format))));
  return isSigned ? select(hasSign(bits), lowBits.neg(), lowBits) : lowBits;
}

/** Rounds to the nearest float with no sign and five bits of exponent. A finite one stays finite. */
function toUnsignedFloats(channels: Float, format: FormatInfo): Word {
  const bits = bitsOf(channels);
  const kept = words(format.bits.map((width) => width - 5));
  const infinity = literalLike(bits, 31).shl(kept);
  const wide = select(
    bits.ge(power(-14)),
    bits.sub(power(-15)),
    bits.and(FRACTION).or(SMALLEST_NORMAL),
  );
  const dropped = bits.shr(23).clamp(104, 113).add(kept).neg().add(136);
  const belowHalfway = literalLike(bits, 1).shl(dropped.sub(1)).sub(1);
  const rounded = wide.add(belowHalfway).add(wide.shr(dropped).and(1)).shr(dropped);
  const positive = select(bits.eq(INFINITY), infinity, rounded.min(infinity.sub(1)));
  const nan = literalLike(bits, 63).shl(kept.sub(1));
  return select(bits.and(MAGNITUDE).gt(INFINITY), nan, select(hasSign(bits), 0, positive));
}

function toSharedExponent(channels: Float, format: FormatInfo): Word {
  const bits = clampedBits(bitsOf(channels), MOST_SHARED);
  const greatest = bits.x.max(bits.y).max(bits.z);
  // The addend carries into the exponent just if the greatest would round up to 512.
  const exponent = greatest.add(0x4000).shr(23).max(111).sub(111);
  const scale = floatOf(u32(151).sub(exponent).shl(23));
  const { lowBits } = nearestInteger(floatOf(bits).mul(scale));
  return wordsHolding(lowBits, format).or(exponent.shl(27));
}

const isScaled = ({ name, encoding }: FormatInfo): boolean =>
  encoding.endsWith('norm') || name === 'rgb9e5ufloat';

const routineName = (verb: string, format: string): string => `${verb}_${format.replace('-', '_')}`;

const scaledDecoder = /* @__PURE__ */ variants((name: TextureFormat) => {
  const format = TEXTURE_FORMATS[name];
  const decode = (stored: Word): Float => {
    const fields = fieldsIn(stored, format);
    if (format.encoding !== 'ufloat') return fromNormalised(fields, format);
    return smallToFloat(fields).mul(floatOf(stored.shr(27).add(103).shl(23)));
  };
  return fn(routineName('decode', name), [wordsTypeOf(format) as 'u32'], decode, {
    names: ['stored'],
    normalFloats: true,
  });
});

const roundingEncoder = /* @__PURE__ */ variants((name: TextureFormat) => {
  const format = TEXTURE_FORMATS[name];
  const encode = (channels: Float): Word => {
    if (name === 'rgb9e5ufloat') return toSharedExponent(channels, format);
    const round = format.encoding === 'ufloat' ? toUnsignedFloats : toNormalised;
    return wordsHolding(round(channels, format), format);
  };
  return fn(routineName('encode', name), [vectorOf('f32', format.bits.length) as 'f32'], encode, {
    names: ['channels'],
    normalFloats: true,
  });
});

function channelsIn(stored: Word, format: FormatInfo): Value[] {
  const { name, bits, encoding, scalar } = format;
  if (isScaled(format)) return scaledDecoder(name)(stored).lanes();
  if (encoding === 'ufloat') {
    const { x, y, z } = fieldsIn(stored, format);
    return [...unpackHalves(x.shl(4).or(y.shl(20))), unpackHalves(z.shl(5)).x];
  }
  if (encoding === 'float' && bits[0] === 16)
    return stored.lanes().flatMap((word) => unpackHalves(word).lanes().slice(0, bits.length));
  return fieldsIn(stored, format).bitcast(scalar).lanes();
}

/** Channels that the format lacks are as in (0, 0, 0, 1). */
export function decodeTexel(stored: Value, format: FormatInfo): Texel {
  const channels = channelsIn(stored as Word, format);
  const filled = [0, 0, 0, 1].map((spare, channel) => channels[channel] ?? spare);
  const texel = construct(vectorOf(format.scalar, 4) as 'f32', filled);
  return format.isBgra ? swapsBlue(texel) : texel;
}

/** Floats round to the nearest. What is out of range is clamped, and a normalised NaN is zero. */
export function encodeTexel(texel: Value, format: FormatInfo): Value {
  const { name, bits, encoding } = format;
  const lanes = ((format.isBgra ? swapsBlue(texel) : texel) as Float).lanes().slice(0, bits.length);
  if (encoding === 'float' && bits[0] === 16) {
    const pair = (word: number): Word =>
      packHalves(f32x2(lanes[2 * word], lanes[2 * word + 1] ?? f32(0)));
    return words(Array.from({ length: format.words }, (_, word) => pair(word)));
  }
  const channels = construct(vectorOf(format.scalar, bits.length) as 'f32', lanes);
  if (bits[0] === 32) return channels.bitcast('u32');
  if (format.scalar === 'f32') return roundingEncoder(name)(channels);
  const most = words(bits.map((width) => (1 << (encoding === 'sint' ? width - 1 : width)) - 1));
  if (encoding === 'uint') return wordsHolding((channels as Value as Word).min(most), format);
  const signed = (channels as Value as Value<'i32'>).clamp(most.not().to('i32'), most.to('i32'));
  return wordsHolding(signed.to('u32'), format);
}
