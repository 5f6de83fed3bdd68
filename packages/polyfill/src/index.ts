export { createGpu, install, installAtOnce, type InstallOptions } from './api/install.ts';
export { profileOf, reportOf } from './api/reports.ts';
