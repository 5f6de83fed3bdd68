/** The 64-bit integers. A page that names one gets their lowerings with it. */
import * as ir from '@isobit/ir';
import { install } from '../plans/planner.ts';
import { WIDE_LOWERINGS } from './plan.ts';

export function withWideLowerings<C>(constructor: C): C {
  install(WIDE_LOWERINGS);
  return constructor;
}

/** A signed 64-bit integer, which is a `bigint` on the host. See docs/types.md. */
export const i64: ir.TypeConstructor<'i64'> = /* @__PURE__ */ withWideLowerings(ir.i64);
export const i64x2: ir.TypeConstructor<'i64x2'> = /* @__PURE__ */ withWideLowerings(ir.i64x2);
export const i64x3: ir.TypeConstructor<'i64x3'> = /* @__PURE__ */ withWideLowerings(ir.i64x3);
export const i64x4: ir.TypeConstructor<'i64x4'> = /* @__PURE__ */ withWideLowerings(ir.i64x4);
/** An unsigned 64-bit integer, which is a `bigint` on the host. See docs/types.md. */
export const u64: ir.TypeConstructor<'u64'> = /* @__PURE__ */ withWideLowerings(ir.u64);
export const u64x2: ir.TypeConstructor<'u64x2'> = /* @__PURE__ */ withWideLowerings(ir.u64x2);
export const u64x3: ir.TypeConstructor<'u64x3'> = /* @__PURE__ */ withWideLowerings(ir.u64x3);
export const u64x4: ir.TypeConstructor<'u64x4'> = /* @__PURE__ */ withWideLowerings(ir.u64x4);
