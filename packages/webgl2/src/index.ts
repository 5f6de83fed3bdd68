export { createWebGl2Device, type WebGl2Options } from './device/device.ts';
export { GLSL_TARGET } from './glsl/operations.ts';
export type { GlslPass } from './glsl/pass.ts';
export { toGlsl, type Glsl } from './glsl/to-glsl.ts';
