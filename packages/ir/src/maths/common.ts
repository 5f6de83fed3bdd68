/** Signs, rounding and interpolation. Each step rounds as the operation that it is written with. */
import { apply, select, type Value } from '../builder/value.ts';
import {
  isWide,
  type AnyFloat,
  type BoolType,
  type NumericType,
  type WithScalar,
} from '../types.ts';
import { FLOATS, inline, NUMBERS, type LaneFunction } from './arguments.ts';
import { bitsOf, INFINITY, MAGNITUDE } from './float-bits.ts';
import { literalLike, type Flag, type Float } from './lane-wise.ts';
import { narrow } from '../narrow-types.ts';

export type FloatTest = <T extends AnyFloat>(x: Value<T>) => Value<WithScalar<T, 'bool'>>;

export const abs: LaneFunction<NumericType, 1> = /* @__PURE__ */ inline(
  'abs',
  (x) => (x.type[0] === 'u' ? x : x.abs()),
  NUMBERS,
);
/** The first operand if the two compare equal, or if either is NaN. */
export const min: LaneFunction<NumericType, 2> = /* @__PURE__ */ inline(
  'min',
  (a, b) => a.min(b),
  NUMBERS,
);
/** The first operand if the two compare equal, or if either is NaN. */
export const max: LaneFunction<NumericType, 2> = /* @__PURE__ */ inline(
  'max',
  (a, b) => a.max(b),
  NUMBERS,
);
/** `clamp(x, low, high)` is `min(max(x, low), high)`. */
export const clamp: LaneFunction<NumericType, 3> = /* @__PURE__ */ inline(
  'clamp',
  (x, low, high) => x.clamp(low, high),
  NUMBERS,
);
/** -1, 1, or else 0, which -0 and NaN give too. */
export const sign: LaneFunction<
  WithScalar<NumericType, 'f32' | 'i32' | 'f64' | 'i64' | 'f16'>,
  1
> = /* @__PURE__ */ inline(
  'sign',
  (x) => select(x.gt(0), 1, select(x.lt(0), literalLike(x, -1), 0)),
  [...FLOATS, 'i32', 'i64'],
);

const onFloats = (name: string, body: (...args: Float[]) => unknown): never =>
  inline(name, body, FLOATS);

export const floor: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('floor', (x) => x.floor());
export const ceil: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('ceil', (x) => x.ceil());
export const trunc: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('trunc', (x) => x.trunc());
/** Halves go to the even neighbour. */
export const round: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('round', (x) => x.round());
/** Correctly rounded. */
export const sqrt: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('sqrt', (x) => x.sqrt());
/** `x - floor(x)`. It is within 0.5 ulp. */
export const fract: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('fract', (x) =>
  x.sub(x.floor()),
);
/** `x` held between 0 and 1. */
export const saturate: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('saturate', (x) =>
  x.clamp(0, 1),
);
/** Degrees as radians, within 1.5 ulp. */
export const radians: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('radians', (x) =>
  x.mul(Math.PI / 180),
);
/** Radians as degrees, within 1.5 ulp. */
export const degrees: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ onFloats('degrees', (x) =>
  x.mul(180 / Math.PI),
);

/** `trunc(x)`, and what is left of `x`. */
export const modf: <T extends AnyFloat>(x: Value<T>) => { fract: Value<T>; whole: Value<T> } =
  /* @__PURE__ */ onFloats('modf', (x) => {
    const whole = x.trunc();
    return { fract: x.sub(whole), whole };
  });

/**
 * `a * b + c`. Halves round once. Wider floats round twice, as no GPU language promises to fuse
 * them. The error is within 2 ulp of the larger term.
 */
export const fma: LaneFunction<AnyFloat, 3> = /* @__PURE__ */ onFloats(
  'fma',
  (a, b, c) => narrow.fma?.(a, b, c) ?? a.mul(b).add(c),
);
/**
 * `a * (1 - t) + b * t`, which is `a` at 0 and `b` at 1. Between them it is within 2 ulp of the
 * larger end.
 */
export const mix: LaneFunction<AnyFloat, 3> = /* @__PURE__ */ onFloats('mix', (a, b, t) =>
  a.mul(literalLike(t, 1).sub(t)).add(b.mul(t)),
);
/** `step(edge, x)` is 1 from the edge on, and 0 below it. */
export const step: LaneFunction<AnyFloat, 2> = /* @__PURE__ */ onFloats('step', (edge, x) =>
  select(edge.le(x), literalLike(x, 1), 0),
);
/**
 * `smoothstep(low, high, x)` goes from 0 at `low` to 1 at `high`, and is level at both. It is `t *
 * t * (3 - 2 * t)` of the clamped share `t`, within 2 ulp of 1.
 */
export const smoothstep: LaneFunction<AnyFloat, 3> = /* @__PURE__ */ onFloats(
  'smoothstep',
  (low, high, x) => {
    const t = x.sub(low).div(high.sub(low)).clamp(0, 1);
    return t.mul(t).mul(literalLike(t, 3).sub(t.add(t)));
  },
);

/** Compares a magnitude with infinity by its bits, which no driver can assume away. */
function sizeIs(relation: 'gt' | 'eq' | 'lt', x: Float): Flag {
  if (!isWide(x.type)) return apply(relation, bitsOf(x.to('f32')).and(MAGNITUDE), INFINITY);
  return apply(relation, (x as Value as Value<'f64'>).bitcast('u64').shl(1), 0x7ffn << 53n);
}

export const isNaN: FloatTest = /* @__PURE__ */ onFloats('isNaN', (x) => sizeIs('gt', x));
export const isInf: FloatTest = /* @__PURE__ */ onFloats('isInf', (x) => sizeIs('eq', x));
export const isFinite: FloatTest = /* @__PURE__ */ onFloats('isFinite', (x) => sizeIs('lt', x));

/** Whether every lane is true. */
export const all: (flags: Value<BoolType>) => Value<'bool'> = /* @__PURE__ */ inline<Flag>(
  'all',
  (flags) => flags.lanes().reduce((a, b) => a.and(b)),
  ['bool'],
);
/** Whether some lane is true. */
export const any: (flags: Value<BoolType>) => Value<'bool'> = /* @__PURE__ */ inline<Flag>(
  'any',
  (flags) => flags.lanes().reduce((a, b) => a.or(b)),
  ['bool'],
);
