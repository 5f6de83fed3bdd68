export {
  fromWgsl,
  WgslError,
  type Hazard,
  type WgslBinding,
  type WgslKernel,
  type WgslOptions,
} from '@isobit/wgsl';
export type { Need } from '@isobit/ir';
