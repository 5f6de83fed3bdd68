/** The names of doubles, which also bring the library's functions of them. */
import * as ir from '@isobit/ir';
import { withWideLowerings } from './types.ts';

export function withDoubleMaths<C>(constructor: C): C {
  ir.supportDoubleMaths();
  return withWideLowerings(constructor);
}

/**
 * A 64-bit IEEE 754 float. Importing it brings the code for doubles into a bundle. See
 * docs/types.md.
 */
export const f64: ir.TypeConstructor<'f64'> = /* @__PURE__ */ withDoubleMaths(ir.f64);
export const f64x2: ir.TypeConstructor<'f64x2'> = /* @__PURE__ */ withDoubleMaths(ir.f64x2);
export const f64x3: ir.TypeConstructor<'f64x3'> = /* @__PURE__ */ withDoubleMaths(ir.f64x3);
export const f64x4: ir.TypeConstructor<'f64x4'> = /* @__PURE__ */ withDoubleMaths(ir.f64x4);
