// All of `isobit`, typed for `'use kernel'` code. Each name means what it does in the builder. See docs/kernels.md.
import { legalised, withDoubleMaths, withNarrowTypes, withWideLowerings } from '@isobit/engine';
import * as lang from '@isobit/lang';

// What `@isobit/lang` retypes for marked code takes the place of the builder's own.
export * from './index.ts';
export {
  abs,
  acos,
  acosh,
  add64,
  all,
  any,
  array,
  asin,
  asinh,
  atan,
  atan2,
  atanh,
  bitcast,
  bool,
  cbrt,
  ceil,
  clamp,
  cos,
  cosh,
  countLeadingZeros,
  countOneBits,
  countTrailingZeros,
  cross,
  degrees,
  determinant,
  distance,
  dot,
  dot4I8Packed,
  dot4U8Packed,
  exp,
  exp2,
  expm1,
  extractBits,
  f32,
  f32x2,
  f32x3,
  f32x4,
  faceForward,
  firstLeadingBit,
  firstTrailingBit,
  floor,
  fma,
  fn,
  fract,
  frexp,
  grid,
  i32,
  i32x2,
  i32x3,
  i32x4,
  insertBits,
  inverseSqrt,
  invocationCount,
  invocationId,
  isFinite,
  isInf,
  isNaN,
  kernel,
  ldexp,
  length,
  localArray,
  log,
  log10,
  log1p,
  log2,
  matrix,
  max,
  min,
  mix,
  modf,
  mul64,
  mulWide,
  normalVariate,
  normalize,
  pack2x16float,
  pack2x16snorm,
  pack2x16unorm,
  pack4x8snorm,
  pack4x8unorm,
  pack4xI8,
  pack4xI8Clamp,
  pack4xU8,
  pack4xU8Clamp,
  packHalves,
  philox,
  pow,
  quantizeToF16,
  radians,
  reciprocal,
  reflect,
  refract,
  reverseBits,
  round,
  rsqrt,
  saturate,
  select,
  shuffle,
  sign,
  sin,
  sinh,
  smoothstep,
  sqrt,
  step,
  struct,
  tan,
  tanh,
  transpose,
  trunc,
  u32,
  u32x2,
  u32x3,
  u32x4,
  unitFloat,
  unpack2x16float,
  unpack2x16snorm,
  unpack2x16unorm,
  unpack4x8snorm,
  unpack4x8unorm,
  unpack4xI8,
  unpack4xU8,
  unpackHalves,
} from '@isobit/lang';
export type {
  AnyVector,
  Bitcast,
  Contributions,
  Counters,
  DeclareArray,
  Inout,
  Input,
  LaneNames,
  LaneWise,
  NumberOrLanes,
  LongVector,
  Memory,
  OnLongs,
  Output,
  Parts,
  Plain,
  PlainCompound,
  PlainGrid,
  PlainHandle,
  PlainHandles,
  PlainLookup,
  PlainMatrix,
  PlainOf,
  PlainOutputs,
  PlainResource,
  PlainStorageTexture,
  PlainTexture,
  PlainType,
  Position,
  ValueOf,
  Vector,
  Vector2,
  Vector3,
  Vector4,
  VectorMethods,
  VectorsIn,
  Widest,
  WithMembers,
} from '@isobit/lang';
export { $runtime } from '@isobit/lang';

export const assert: typeof lang.assert = /* @__PURE__ */ legalised(lang.assert);
export const print: typeof lang.print = /* @__PURE__ */ legalised(lang.print);
export const subgroup: typeof lang.subgroup = /* @__PURE__ */ legalised(lang.subgroup);
export const subgroupShuffle: typeof lang.subgroupShuffle = /* @__PURE__ */ legalised(
  lang.subgroupShuffle,
);
export const workgroupArray: typeof lang.workgroupArray = /* @__PURE__ */ legalised(
  lang.workgroupArray,
);
export const workgroupAtomics: typeof lang.workgroupAtomics = /* @__PURE__ */ legalised(
  lang.workgroupAtomics,
);
export const localIndex: typeof lang.localIndex = /* @__PURE__ */ legalised(lang.localIndex);
export const workgroupIndex: typeof lang.workgroupIndex = /* @__PURE__ */ legalised(
  lang.workgroupIndex,
);
export const subgroupLane: typeof lang.subgroupLane = /* @__PURE__ */ legalised(lang.subgroupLane);
export const subgroupSize: typeof lang.subgroupSize = /* @__PURE__ */ legalised(lang.subgroupSize);

export const f64: lang.PlainType<'f64'> = /* @__PURE__ */ withDoubleMaths(lang.f64);
export const f64x2: lang.PlainType<'f64x2'> = /* @__PURE__ */ withDoubleMaths(lang.f64x2);
export const f64x3: lang.PlainType<'f64x3'> = /* @__PURE__ */ withDoubleMaths(lang.f64x3);
export const f64x4: lang.PlainType<'f64x4'> = /* @__PURE__ */ withDoubleMaths(lang.f64x4);
export const i64: lang.PlainType<'i64'> = /* @__PURE__ */ withWideLowerings(lang.i64);
export const i64x2: lang.PlainType<'i64x2'> = /* @__PURE__ */ withWideLowerings(lang.i64x2);
export const i64x3: lang.PlainType<'i64x3'> = /* @__PURE__ */ withWideLowerings(lang.i64x3);
export const i64x4: lang.PlainType<'i64x4'> = /* @__PURE__ */ withWideLowerings(lang.i64x4);
export const u64: lang.PlainType<'u64'> = /* @__PURE__ */ withWideLowerings(lang.u64);
export const u64x2: lang.PlainType<'u64x2'> = /* @__PURE__ */ withWideLowerings(lang.u64x2);
export const u64x3: lang.PlainType<'u64x3'> = /* @__PURE__ */ withWideLowerings(lang.u64x3);
export const u64x4: lang.PlainType<'u64x4'> = /* @__PURE__ */ withWideLowerings(lang.u64x4);
export const f16: typeof lang.f16 = /* @__PURE__ */ withNarrowTypes(lang.f16);
export const f16x2: typeof lang.f16x2 = /* @__PURE__ */ withNarrowTypes(lang.f16x2);
export const f16x3: typeof lang.f16x3 = /* @__PURE__ */ withNarrowTypes(lang.f16x3);
export const f16x4: typeof lang.f16x4 = /* @__PURE__ */ withNarrowTypes(lang.f16x4);
export const u8: typeof lang.u8 = /* @__PURE__ */ withNarrowTypes(lang.u8);
export const u8x2: typeof lang.u8x2 = /* @__PURE__ */ withNarrowTypes(lang.u8x2);
export const u8x3: typeof lang.u8x3 = /* @__PURE__ */ withNarrowTypes(lang.u8x3);
export const u8x4: typeof lang.u8x4 = /* @__PURE__ */ withNarrowTypes(lang.u8x4);
export const i8: typeof lang.i8 = /* @__PURE__ */ withNarrowTypes(lang.i8);
export const i8x2: typeof lang.i8x2 = /* @__PURE__ */ withNarrowTypes(lang.i8x2);
export const i8x3: typeof lang.i8x3 = /* @__PURE__ */ withNarrowTypes(lang.i8x3);
export const i8x4: typeof lang.i8x4 = /* @__PURE__ */ withNarrowTypes(lang.i8x4);
export const u16: typeof lang.u16 = /* @__PURE__ */ withNarrowTypes(lang.u16);
export const u16x2: typeof lang.u16x2 = /* @__PURE__ */ withNarrowTypes(lang.u16x2);
export const u16x3: typeof lang.u16x3 = /* @__PURE__ */ withNarrowTypes(lang.u16x3);
export const u16x4: typeof lang.u16x4 = /* @__PURE__ */ withNarrowTypes(lang.u16x4);
export const i16: typeof lang.i16 = /* @__PURE__ */ withNarrowTypes(lang.i16);
export const i16x2: typeof lang.i16x2 = /* @__PURE__ */ withNarrowTypes(lang.i16x2);
export const i16x3: typeof lang.i16x3 = /* @__PURE__ */ withNarrowTypes(lang.i16x3);
export const i16x4: typeof lang.i16x4 = /* @__PURE__ */ withNarrowTypes(lang.i16x4);
