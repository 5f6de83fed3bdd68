// A `navigator.gpu` for compute, on any back end. See docs/webgpu-api.md.
export { createGpu, install, profileOf, reportOf, type InstallOptions } from '@isobit/polyfill';
