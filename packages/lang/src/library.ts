/** The library's functions, for any kind of number. Each is the builder's own definition. */
import * as ir from '@isobit/ir';
import { formOf, isIntegerForm, isLong, isValue, type Float, type Num } from './facts.ts';
import { asGiven, floats, integers, lift, liftFloats, numbers, singles, words } from './lift.ts';
import { absolute, extreme, rounded } from './math.ts';
import { toFloat } from './numbers.ts';
import { alike } from './operators.ts';
import type {
  AnyVector,
  LaneWise,
  OnLongs,
  PlainMatrix,
  Vector2,
  Vector3,
  Vector4,
  Widest,
} from './types.ts';

export const acos: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.acos);
export const acosh: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.acosh);
export const asin: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.asin);
export const asinh: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.asinh);
export const atan: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.atan);
export const atanh: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.atanh);
export const cbrt: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.cbrt);
export const cos: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.cos);
export const cosh: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.cosh);
export const degrees: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.degrees);
export const exp: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.exp);
export const exp2: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.exp2);
export const expm1: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.expm1);
export const fract: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.fract);
export const inverseSqrt: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.inverseSqrt);
export const log: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.log);
export const log10: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.log10);
export const log1p: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.log1p);
export const log2: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.log2);
export const quantizeToF16: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.quantizeToF16, singles);
export const radians: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.radians);
export const reciprocal: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.reciprocal);
export const rsqrt: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.rsqrt);
export const saturate: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.saturate);
export const sin: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.sin);
export const sinh: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.sinh);
export const sqrt: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.sqrt);
export const tan: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.tan);
export const tanh: LaneWise<1> = /* @__PURE__ */ liftFloats(ir.tanh);
export const atan2: LaneWise<2> = /* @__PURE__ */ liftFloats(ir.atan2);
export const pow: LaneWise<2> = /* @__PURE__ */ liftFloats(ir.pow);
export const step: LaneWise<2> = /* @__PURE__ */ liftFloats(ir.step);
export const fma: LaneWise<3> = /* @__PURE__ */ liftFloats(ir.fma);
export const mix: LaneWise<3> = /* @__PURE__ */ liftFloats(ir.mix);
export const smoothstep: LaneWise<3> = /* @__PURE__ */ liftFloats(ir.smoothstep);

export const isFinite: (x: number) => boolean = /* @__PURE__ */ liftFloats(ir.isFinite);
export const isInf: (x: number) => boolean = /* @__PURE__ */ liftFloats(ir.isInf);
export const isNaN: (x: number) => boolean = /* @__PURE__ */ liftFloats(ir.isNaN);
export const modf: <A extends number>(x: A) => Record<'fract' | 'whole', Widest<A>> =
  /* @__PURE__ */ liftFloats(ir.modf);
export const frexp: <A extends number>(x: A) => Record<'fract' | 'exp', Widest<A>> =
  /* @__PURE__ */ liftFloats(ir.frexp);
export const ldexp: LaneWise<2> = /* @__PURE__ */ lift(ir.ldexp, floats, integers);
export const all: (flags: boolean) => boolean = /* @__PURE__ */ lift(ir.all, asGiven);
export const any: (flags: boolean) => boolean = /* @__PURE__ */ lift(ir.any, asGiven);

// These keep an integer an integer. On floats they are WGSL's, which are cheaper than those of `Math`.
const least = (a: Num, b: Num): Num => extreme('min', a, b, plainExtreme);
const most = (a: Num, b: Num): Num => extreme('max', a, b, plainExtreme);

function plainExtreme(which: 'min' | 'max', a: Num, b: Num): Float {
  const [x, y] = alike([a, b], true) as Float[];
  return x[which](y);
}

function rounding(name: 'floor' | 'ceil' | 'trunc' | 'round'): (a: Num) => Num {
  const exact = name === 'round' ? undefined : name;
  return (a) => (isValue(a) || !exact ? rounded(a, (x) => x[name](), exact) : Math[exact](a));
}

export const min: LaneWise<2> & OnLongs<2> = /* @__PURE__ */ lift(least, numbers);
export const max: LaneWise<2> & OnLongs<2> = /* @__PURE__ */ lift(most, numbers);
export const clamp: LaneWise<3> & OnLongs<3> = /* @__PURE__ */ lift(
  (x: Num, low: Num, high: Num) => least(most(x, low), high),
  numbers,
);
export const abs: LaneWise<1> & OnLongs<1> = /* @__PURE__ */ lift(
  (a: Num) => (isValue(a) ? absolute(a) : Math.abs(a)),
  numbers,
);
export const sign: LaneWise<1> & OnLongs<1> = /* @__PURE__ */ lift(
  (a: Num) => (isIntegerForm(formOf(a)) || isLong(a) ? most(least(a, 1), -1) : ir.sign(toFloat(a))),
  numbers,
);
export const floor: LaneWise<1> = /* @__PURE__ */ lift(/* @__PURE__ */ rounding('floor'), numbers);
export const ceil: LaneWise<1> = /* @__PURE__ */ lift(/* @__PURE__ */ rounding('ceil'), numbers);
export const trunc: LaneWise<1> = /* @__PURE__ */ lift(/* @__PURE__ */ rounding('trunc'), numbers);
export const round: LaneWise<1> = /* @__PURE__ */ lift(/* @__PURE__ */ rounding('round'), numbers);

export const dot: (a: number, b: number) => number = /* @__PURE__ */ lift(
  (a: Num, b: Num) => ir.dot(...(alike([a, b]) as [Float, Float])),
  numbers,
);
export const length: (v: number) => number = /* @__PURE__ */ lift(ir.length, floats);
export const distance: (a: number, b: number) => number = /* @__PURE__ */ lift(ir.distance, floats);
export const normalize: LaneWise<1, AnyVector> = /* @__PURE__ */ lift(ir.normalize, floats);
export const cross: (a: Vector3, b: Vector3) => Vector3 = /* @__PURE__ */ lift(ir.cross, floats);
export const reflect: LaneWise<2, AnyVector> = /* @__PURE__ */ lift(ir.reflect, floats);
export const refract: LaneWise<3, AnyVector> = /* @__PURE__ */ lift(ir.refract, floats);
export const faceForward: LaneWise<3, AnyVector> = /* @__PURE__ */ lift(ir.faceForward, floats);
export const transpose: (m: PlainMatrix) => PlainMatrix = /* @__PURE__ */ lift(
  ir.transpose,
  asGiven,
);
export const determinant: (m: PlainMatrix) => number = /* @__PURE__ */ lift(
  ir.determinant,
  asGiven,
);

export const countLeadingZeros: LaneWise<1> & OnLongs<1> = /* @__PURE__ */ lift(
  ir.countLeadingZeros,
  integers,
);
export const countOneBits: LaneWise<1> & OnLongs<1> = /* @__PURE__ */ lift(
  ir.countOneBits,
  integers,
);
export const countTrailingZeros: LaneWise<1> & OnLongs<1> = /* @__PURE__ */ lift(
  ir.countTrailingZeros,
  integers,
);
export const firstLeadingBit: LaneWise<1> = /* @__PURE__ */ lift(ir.firstLeadingBit, integers);
export const firstTrailingBit: LaneWise<1> = /* @__PURE__ */ lift(ir.firstTrailingBit, integers);
export const reverseBits: LaneWise<1> = /* @__PURE__ */ lift(ir.reverseBits, integers);
export const extractBits: <A extends number>(x: A, offset: number, count: number) => Widest<A> =
  /* @__PURE__ */ lift(ir.extractBits, integers, words);
export const insertBits: <A extends number>(
  x: A,
  bits: number,
  offset: number,
  count: number,
) => Widest<A> = /* @__PURE__ */ lift(ir.insertBits, integers, integers, words);
export const add64: (a: number, b: number) => Vector2 = /* @__PURE__ */ lift(ir.add64, words);
export const mul64: (a: number, b: number) => Vector2 = /* @__PURE__ */ lift(ir.mul64, words);
export const mulWide: (a: number, b: number) => Vector2 = /* @__PURE__ */ lift(ir.mulWide, words);
export const dot4I8Packed: (a: number, b: number) => number = /* @__PURE__ */ lift(
  ir.dot4I8Packed,
  words,
);
export const dot4U8Packed: (a: number, b: number) => number = /* @__PURE__ */ lift(
  ir.dot4U8Packed,
  words,
);

export const pack2x16float: (lanes: Vector2) => number = /* @__PURE__ */ lift(
  ir.pack2x16float,
  singles,
);
export const pack2x16snorm: (lanes: Vector2) => number = /* @__PURE__ */ lift(
  ir.pack2x16snorm,
  singles,
);
export const pack2x16unorm: (lanes: Vector2) => number = /* @__PURE__ */ lift(
  ir.pack2x16unorm,
  singles,
);
export const packHalves: (lanes: Vector2) => number = /* @__PURE__ */ lift(ir.packHalves, singles);
export const pack4x8snorm: (lanes: Vector4) => number = /* @__PURE__ */ lift(
  ir.pack4x8snorm,
  singles,
);
export const pack4x8unorm: (lanes: Vector4) => number = /* @__PURE__ */ lift(
  ir.pack4x8unorm,
  singles,
);
export const pack4xI8: (lanes: Vector4) => number = /* @__PURE__ */ lift(ir.pack4xI8, asGiven);
export const pack4xI8Clamp: (lanes: Vector4) => number = /* @__PURE__ */ lift(
  ir.pack4xI8Clamp,
  asGiven,
);
export const pack4xU8: (lanes: Vector4) => number = /* @__PURE__ */ lift(ir.pack4xU8, asGiven);
export const pack4xU8Clamp: (lanes: Vector4) => number = /* @__PURE__ */ lift(
  ir.pack4xU8Clamp,
  asGiven,
);
export const unpack2x16float: (word: number) => Vector2 = /* @__PURE__ */ lift(
  ir.unpack2x16float,
  words,
);
export const unpack2x16snorm: (word: number) => Vector2 = /* @__PURE__ */ lift(
  ir.unpack2x16snorm,
  words,
);
export const unpack2x16unorm: (word: number) => Vector2 = /* @__PURE__ */ lift(
  ir.unpack2x16unorm,
  words,
);
export const unpackHalves: (word: number) => Vector2 = /* @__PURE__ */ lift(ir.unpackHalves, words);
export const unpack4x8snorm: (word: number) => Vector4 = /* @__PURE__ */ lift(
  ir.unpack4x8snorm,
  words,
);
export const unpack4x8unorm: (word: number) => Vector4 = /* @__PURE__ */ lift(
  ir.unpack4x8unorm,
  words,
);
export const unpack4xI8: (word: number) => Vector4 = /* @__PURE__ */ lift(ir.unpack4xI8, words);
export const unpack4xU8: (word: number) => Vector4 = /* @__PURE__ */ lift(ir.unpack4xU8, words);

export const philox: (counter: Vector4, key: Vector2) => Vector4 = /* @__PURE__ */ lift(
  ir.philox,
  words,
);
export const normalVariate: LaneWise<1> = /* @__PURE__ */ lift(ir.normalVariate, words);
export const unitFloat: LaneWise<1> = /* @__PURE__ */ lift(ir.unitFloat, words);
