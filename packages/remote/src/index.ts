export { createBrowserDevice, type BrowserDeviceOptions } from './host/browser.ts';
export { createDenoDevice, type DenoDeviceOptions } from './host/deno.ts';
export { findBrowser } from './host/find-executable.ts';
