// WGSL compute shaders as kernels. See docs/wgsl.md.
import { legalised, withNarrowTypes } from '@isobit/engine';
import * as wgsl from '@isobit/wgsl';

export const fromWgsl: typeof wgsl.fromWgsl = /* @__PURE__ */ legalised(
  /* @__PURE__ */ withNarrowTypes(wgsl.fromWgsl),
);
export {
  WgslError,
  type Hazard,
  type Placed,
  type WgslBinding,
  type WgslKernel,
  type WgslOptions,
  type WgslSampler,
  type WgslTexture,
} from '@isobit/wgsl';
export type { Need } from '@isobit/ir';
