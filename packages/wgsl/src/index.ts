export type { Hazard } from '@isobit/ir';
export { WgslError } from './errors.ts';
export type * from './reflect/interface.ts';
export { WgslModule } from './reflect/wgsl-module.ts';
export {
  fromWgsl,
  readWgsl,
  type Placed,
  type WgslBinding,
  type WgslKernel,
  type WgslOptions,
  type WgslSampler,
  type WgslTexture,
} from './from-wgsl.ts';
