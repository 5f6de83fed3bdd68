/** Signs, rounding and interpolation. Each step rounds as the operation that it is written with. */
import { select, type Value } from '../builder/value.ts';
import {
  scalarOf,
  type BoolType,
  type FloatType,
  type NumericType,
  type WithScalar,
} from '../types.ts';
import { inline, NUMBERS, type LaneFunction } from './arguments.ts';
import { bitsOf, INFINITY, MAGNITUDE } from './float-bits.ts';
import { literalLike, type Flag } from './lane-wise.ts';

export type FloatTest = <T extends FloatType>(x: Value<T>) => Value<WithScalar<T, 'bool'>>;

export const abs: LaneFunction<NumericType, 1> = /* @__PURE__ */ inline(
  'abs',
  (x) => ((scalarOf(x.type) as string) === 'u32' ? x : x.abs()),
  NUMBERS,
);
export const min: LaneFunction<NumericType, 2> = /* @__PURE__ */ inline(
  'min',
  (a, b) => a.min(b),
  NUMBERS,
);
export const max: LaneFunction<NumericType, 2> = /* @__PURE__ */ inline(
  'max',
  (a, b) => a.max(b),
  NUMBERS,
);
export const clamp: LaneFunction<NumericType, 3> = /* @__PURE__ */ inline(
  'clamp',
  (x, low, high) => x.clamp(low, high),
  NUMBERS,
);
/** -1, 1, or else 0, which -0 and NaN give too. */
export const sign: LaneFunction<WithScalar<NumericType, 'f32' | 'i32'>, 1> = /* @__PURE__ */ inline(
  'sign',
  (x) => select(x.gt(0), 1, select(x.lt(0), literalLike(x, -1), 0)),
  ['f32', 'i32'],
);

export const floor: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('floor', (x) => x.floor());
export const ceil: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('ceil', (x) => x.ceil());
export const trunc: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('trunc', (x) => x.trunc());
/** Halves go to the even neighbour. */
export const round: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('round', (x) => x.round());
export const sqrt: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('sqrt', (x) => x.sqrt());
/** `x - floor(x)`. */
export const fract: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('fract', (x) =>
  x.sub(x.floor()),
);
/** `x` held between 0 and 1. */
export const saturate: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('saturate', (x) =>
  x.clamp(0, 1),
);
export const radians: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('radians', (x) =>
  x.mul(Math.PI / 180),
);
export const degrees: LaneFunction<FloatType, 1> = /* @__PURE__ */ inline('degrees', (x) =>
  x.mul(180 / Math.PI),
);

/** `trunc(x)`, and what is left of `x`. */
export const modf: <T extends FloatType>(x: Value<T>) => { fract: Value<T>; whole: Value<T> } =
  /* @__PURE__ */ inline('modf', (x) => {
    const whole = x.trunc();
    return { fract: x.sub(whole), whole };
  });

/** `a * b + c`. It rounds twice, since no GPU language promises to fuse them. */
export const fma: LaneFunction<FloatType, 3> = /* @__PURE__ */ inline('fma', (a, b, c) =>
  a.mul(b).add(c),
);
/** `a * (1 - t) + b * t`, which is `a` at 0 and `b` at 1. */
export const mix: LaneFunction<FloatType, 3> = /* @__PURE__ */ inline('mix', (a, b, t) =>
  a.mul(literalLike(t, 1).sub(t)).add(b.mul(t)),
);
/** `step(edge, x)` is 1 from the edge on, and 0 below it. */
export const step: LaneFunction<FloatType, 2> = /* @__PURE__ */ inline('step', (edge, x) =>
  select(edge.le(x), literalLike(x, 1), 0),
);
/** `smoothstep(low, high, x)` goes from 0 at `low` to 1 at `high`, and is level at both. */
export const smoothstep: LaneFunction<FloatType, 3> = /* @__PURE__ */ inline(
  'smoothstep',
  (low, high, x) => {
    const t = x.sub(low).div(high.sub(low)).clamp(0, 1);
    return t.mul(t).mul(literalLike(t, 3).sub(t.add(t)));
  },
);

// These test the bits, which no driver can assume away.
export const isNaN: FloatTest = /* @__PURE__ */ inline('isNaN', (x) =>
  bitsOf(x).and(MAGNITUDE).gt(INFINITY),
);
export const isInf: FloatTest = /* @__PURE__ */ inline('isInf', (x) =>
  bitsOf(x).and(MAGNITUDE).eq(INFINITY),
);
export const isFinite: FloatTest = /* @__PURE__ */ inline('isFinite', (x) =>
  bitsOf(x).and(MAGNITUDE).lt(INFINITY),
);

export const all: (flags: Value<BoolType>) => Value<'bool'> = /* @__PURE__ */ inline<Flag>(
  'all',
  (flags) => flags.lanes().reduce((a, b) => a.and(b)),
  ['bool'],
);
export const any: (flags: Value<BoolType>) => Value<'bool'> = /* @__PURE__ */ inline<Flag>(
  'any',
  (flags) => flags.lanes().reduce((a, b) => a.or(b)),
  ['bool'],
);
