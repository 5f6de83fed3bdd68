import * as ir from '@isobit/ir';
import { legalised } from '../builder.ts';
import { withNarrowTypes } from './packer.ts';

export const f16: typeof ir.f16 = /* @__PURE__ */ withNarrowTypes(ir.f16);
export const f16x2: typeof ir.f16x2 = /* @__PURE__ */ withNarrowTypes(ir.f16x2);
export const f16x3: typeof ir.f16x3 = /* @__PURE__ */ withNarrowTypes(ir.f16x3);
export const f16x4: typeof ir.f16x4 = /* @__PURE__ */ withNarrowTypes(ir.f16x4);
export const u8: typeof ir.u8 = /* @__PURE__ */ withNarrowTypes(ir.u8);
export const u8x2: typeof ir.u8x2 = /* @__PURE__ */ withNarrowTypes(ir.u8x2);
export const u8x3: typeof ir.u8x3 = /* @__PURE__ */ withNarrowTypes(ir.u8x3);
export const u8x4: typeof ir.u8x4 = /* @__PURE__ */ withNarrowTypes(ir.u8x4);
export const i8: typeof ir.i8 = /* @__PURE__ */ withNarrowTypes(ir.i8);
export const i8x2: typeof ir.i8x2 = /* @__PURE__ */ withNarrowTypes(ir.i8x2);
export const i8x3: typeof ir.i8x3 = /* @__PURE__ */ withNarrowTypes(ir.i8x3);
export const i8x4: typeof ir.i8x4 = /* @__PURE__ */ withNarrowTypes(ir.i8x4);
export const u16: typeof ir.u16 = /* @__PURE__ */ withNarrowTypes(ir.u16);
export const u16x2: typeof ir.u16x2 = /* @__PURE__ */ withNarrowTypes(ir.u16x2);
export const u16x3: typeof ir.u16x3 = /* @__PURE__ */ withNarrowTypes(ir.u16x3);
export const u16x4: typeof ir.u16x4 = /* @__PURE__ */ withNarrowTypes(ir.u16x4);
export const i16: typeof ir.i16 = /* @__PURE__ */ withNarrowTypes(ir.i16);
export const i16x2: typeof ir.i16x2 = /* @__PURE__ */ withNarrowTypes(ir.i16x2);
export const i16x3: typeof ir.i16x3 = /* @__PURE__ */ withNarrowTypes(ir.i16x3);
export const i16x4: typeof ir.i16x4 = /* @__PURE__ */ withNarrowTypes(ir.i16x4);

// A stored kernel may have packed buffers.
export const deserialiseKernel: typeof ir.deserialiseKernel = /* @__PURE__ */ legalised(
  /* @__PURE__ */ withNarrowTypes(ir.deserialiseKernel),
);
