import { constructorOf, type TypeConstructor } from '../builder/constructors.ts';

export const f64: TypeConstructor<'f64'> = /* @__PURE__ */ constructorOf('f64');
export const f64x2: TypeConstructor<'f64x2'> = /* @__PURE__ */ constructorOf('f64x2');
export const f64x3: TypeConstructor<'f64x3'> = /* @__PURE__ */ constructorOf('f64x3');
export const f64x4: TypeConstructor<'f64x4'> = /* @__PURE__ */ constructorOf('f64x4');
export const i64: TypeConstructor<'i64'> = /* @__PURE__ */ constructorOf('i64');
export const i64x2: TypeConstructor<'i64x2'> = /* @__PURE__ */ constructorOf('i64x2');
export const i64x3: TypeConstructor<'i64x3'> = /* @__PURE__ */ constructorOf('i64x3');
export const i64x4: TypeConstructor<'i64x4'> = /* @__PURE__ */ constructorOf('i64x4');
export const u64: TypeConstructor<'u64'> = /* @__PURE__ */ constructorOf('u64');
export const u64x2: TypeConstructor<'u64x2'> = /* @__PURE__ */ constructorOf('u64x2');
export const u64x3: TypeConstructor<'u64x3'> = /* @__PURE__ */ constructorOf('u64x3');
export const u64x4: TypeConstructor<'u64x4'> = /* @__PURE__ */ constructorOf('u64x4');
