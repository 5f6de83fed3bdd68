import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: { 'device-page': 'src/far/device-page.ts' },
  platform: 'browser',
  deps: { alwaysBundle: [/./], onlyBundle: false },
  outputOptions: { codeSplitting: false },
  dts: false,
  // A test that is starting a browser may be reading the old bundle.
  clean: false,
});
