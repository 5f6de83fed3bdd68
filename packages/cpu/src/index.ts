export { compileToWasm } from './emit/compile.ts';
export { createCpuDevice } from './runtime/device.ts';
export { compileAhead } from './runtime/ahead.ts';
