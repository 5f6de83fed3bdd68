export { createGpu, install, profileOf, reportOf, type InstallOptions } from '@isobit/polyfill';
