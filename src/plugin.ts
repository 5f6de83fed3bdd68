// The `'use kernel'` transform for bundlers. See docs/kernels.md#setting-up.
export { plugin as default, type KernelPlugin } from '@isobit/transform/plugin';
