export * from './debug.ts';
export * from './declarations.ts';
export * from './library.ts';
export * from './narrow.ts';
export { $runtime } from './runtime.ts';
export type * from './types.ts';
