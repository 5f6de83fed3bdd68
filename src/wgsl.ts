export {
  fromWgsl,
  WgslError,
  type Hazard,
  type WgslBinding,
  type WgslKernel,
  type WgslOptions,
} from '@isobit/wgsl';
