export { createWebGpuDevice, type WebGpuOptions } from './runtime/device.ts';
export { toWgsl, WGSL_TARGET } from './wgsl/shader.ts';
