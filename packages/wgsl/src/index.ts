export type { Hazard } from '@isobit/ir';
export { WgslError } from './errors.ts';
export { fromWgsl, type WgslBinding, type WgslKernel, type WgslOptions } from './from-wgsl.ts';
