import { construct, type TypeConstructor } from '../builder/constructors.ts';
import { Value, type AnyLike } from '../builder/value.ts';
import { loadedType, type Loaded } from '../narrow-types.ts';
import type { Word } from '../maths/lane-wise.ts';
import { scalarOf, type HalfType, type SmallType } from '../types.ts';
import { narrowValueOf } from './numbers.ts';
import { supportNarrowTypes } from './support.ts';
import { wrapped } from './widen.ts';

/** Names a type that only memory holds. Called, it gives what storing and loading would: it wraps. */
export interface SmallTypeConstructor<T extends SmallType> {
  readonly type: T;
  (...parts: (Value | number)[]): Value<Loaded<T>>;
}

function halves<T extends HalfType>(type: T): TypeConstructor<T> {
  supportNarrowTypes();
  return Object.assign((...parts: AnyLike[]) => construct(type, parts), { type });
}

function small<T extends SmallType>(type: T): SmallTypeConstructor<T> {
  supportNarrowTypes();
  const loaded = loadedType<SmallType>(type);
  // Through `i32`, so that a negative float wraps too.
  const wrap = (part: Value | number): Value | number =>
    part instanceof Value
      ? wrapped(type, part.to('i32').to(scalarOf(loaded)) as Value as Word)
      : narrowValueOf(scalarOf<SmallType>(type), part);
  const make = (...parts: (Value | number)[]): Value => construct(loaded, parts.map(wrap));
  return Object.assign(make, { type }) as SmallTypeConstructor<T>;
}

/**
 * A 16-bit IEEE 754 float. In the builder, `bitcast` goes between one and the low 16 bits of a
 * `u32`.
 *
 * `engine.buffer(array, f16)` and `write` round a `Float32Array` or `Float64Array`, and take a
 * `Uint16Array` as bits. Where there is no `Float16Array`, as in Node 20, `read` gives the same
 * numbers in a `Float32Array`. `buffer.as(u16)` has the bits everywhere.
 */
export const f16: TypeConstructor<'f16'> = /* @__PURE__ */ halves('f16');
export const f16x2: TypeConstructor<'f16x2'> = /* @__PURE__ */ halves('f16x2');
export const f16x3: TypeConstructor<'f16x3'> = /* @__PURE__ */ halves('f16x3');
export const f16x4: TypeConstructor<'f16x4'> = /* @__PURE__ */ halves('f16x4');
export const u8: SmallTypeConstructor<'u8'> = /* @__PURE__ */ small('u8');
export const u8x2: SmallTypeConstructor<'u8x2'> = /* @__PURE__ */ small('u8x2');
export const u8x3: SmallTypeConstructor<'u8x3'> = /* @__PURE__ */ small('u8x3');
export const u8x4: SmallTypeConstructor<'u8x4'> = /* @__PURE__ */ small('u8x4');
export const i8: SmallTypeConstructor<'i8'> = /* @__PURE__ */ small('i8');
export const i8x2: SmallTypeConstructor<'i8x2'> = /* @__PURE__ */ small('i8x2');
export const i8x3: SmallTypeConstructor<'i8x3'> = /* @__PURE__ */ small('i8x3');
export const i8x4: SmallTypeConstructor<'i8x4'> = /* @__PURE__ */ small('i8x4');
export const u16: SmallTypeConstructor<'u16'> = /* @__PURE__ */ small('u16');
export const u16x2: SmallTypeConstructor<'u16x2'> = /* @__PURE__ */ small('u16x2');
export const u16x3: SmallTypeConstructor<'u16x3'> = /* @__PURE__ */ small('u16x3');
export const u16x4: SmallTypeConstructor<'u16x4'> = /* @__PURE__ */ small('u16x4');
export const i16: SmallTypeConstructor<'i16'> = /* @__PURE__ */ small('i16');
export const i16x2: SmallTypeConstructor<'i16x2'> = /* @__PURE__ */ small('i16x2');
export const i16x3: SmallTypeConstructor<'i16x3'> = /* @__PURE__ */ small('i16x3');
export const i16x4: SmallTypeConstructor<'i16x4'> = /* @__PURE__ */ small('i16x4');
