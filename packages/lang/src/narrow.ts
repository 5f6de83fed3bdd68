/** The narrow types. Called, each gives the number that a buffer of it would hold, as typed arrays do. */
import {
  bitsIn,
  construct,
  fail,
  fromBits,
  lanesOf,
  roundToHalf,
  roundWiderToHalf,
  scalarOf,
  toBits,
  vectorOf,
  type NarrowScalar,
  type NarrowType,
  type Value,
} from '@isobit/ir';
import { isValue, isVector, type Num } from './facts.ts';
import { asGiven, lift } from './lift.ts';
import { numberOf, toFloat, toInteger } from './numbers.ts';
import { arithmetic } from './operators.ts';
import type { PlainType } from './types.ts';

export function held(scalar: NarrowScalar, a: Num): Num {
  if (!isValue(a)) return fromBits(scalar, toBits(scalar, a));
  if (scalar === 'f16') {
    const x = toFloat(a);
    return x.type === 'f32' ? roundToHalf(x) : roundWiderToHalf(x);
  }
  const spare = 32 - bitsIn(scalar);
  const raised = arithmetic('<<', toInteger(a), spare) as Num;
  return arithmetic(scalar[0] === 'i' ? '>>' : '>>>', raised, spare) as Num;
}

function narrowType<T extends NarrowType>(type: T): PlainType<T> {
  const [scalar, lanes] = [scalarOf<NarrowType>(type), lanesOf(type)];
  const wide = scalar === 'f16' ? 'f32' : 'i32';
  const make = (...parts: unknown[]): Num => {
    const numbers = (parts.length > 0 ? parts.flat() : [0])
      .map(numberOf)
      .flatMap((part): Num[] => (isVector(part) ? part.lanes() : [part]))
      .map((lane) => held(scalar, lane));
    if (numbers.length > 1 && numbers.length !== lanes)
      fail(`cannot make ${type} from ${numbers.length} numbers`);
    if (lanes === 1) return numbers[0];
    const typed = numbers.map((lane): Value | number => (isValue(lane) ? lane.to(wide) : lane));
    return construct(vectorOf(wide, lanes), typed);
  };
  return Object.assign(lift<object>(make, asGiven), { type }) as PlainType<T>;
}

export const f16: PlainType<'f16'> = /* @__PURE__ */ narrowType('f16');
export const f16x2: PlainType<'f16x2'> = /* @__PURE__ */ narrowType('f16x2');
export const f16x3: PlainType<'f16x3'> = /* @__PURE__ */ narrowType('f16x3');
export const f16x4: PlainType<'f16x4'> = /* @__PURE__ */ narrowType('f16x4');
export const u8: PlainType<'u8'> = /* @__PURE__ */ narrowType('u8');
export const u8x2: PlainType<'u8x2'> = /* @__PURE__ */ narrowType('u8x2');
export const u8x3: PlainType<'u8x3'> = /* @__PURE__ */ narrowType('u8x3');
export const u8x4: PlainType<'u8x4'> = /* @__PURE__ */ narrowType('u8x4');
export const i8: PlainType<'i8'> = /* @__PURE__ */ narrowType('i8');
export const i8x2: PlainType<'i8x2'> = /* @__PURE__ */ narrowType('i8x2');
export const i8x3: PlainType<'i8x3'> = /* @__PURE__ */ narrowType('i8x3');
export const i8x4: PlainType<'i8x4'> = /* @__PURE__ */ narrowType('i8x4');
export const u16: PlainType<'u16'> = /* @__PURE__ */ narrowType('u16');
export const u16x2: PlainType<'u16x2'> = /* @__PURE__ */ narrowType('u16x2');
export const u16x3: PlainType<'u16x3'> = /* @__PURE__ */ narrowType('u16x3');
export const u16x4: PlainType<'u16x4'> = /* @__PURE__ */ narrowType('u16x4');
export const i16: PlainType<'i16'> = /* @__PURE__ */ narrowType('i16');
export const i16x2: PlainType<'i16x2'> = /* @__PURE__ */ narrowType('i16x2');
export const i16x3: PlainType<'i16x3'> = /* @__PURE__ */ narrowType('i16x3');
export const i16x4: PlainType<'i16x4'> = /* @__PURE__ */ narrowType('i16x4');
