export type { Hazard } from './analysis/hazards.ts';
export { WgslError } from './errors.ts';
export { fromWgsl, type WgslBinding, type WgslKernel, type WgslOptions } from './from-wgsl.ts';
