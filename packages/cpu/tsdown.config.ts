import { defineConfig } from 'tsdown';

// One build each, so that the workers share no chunk and each file stands alone.
const common = { dts: false, clean: false, fixedExtension: false, minify: true };

export default defineConfig([
  { ...common, entry: { 'cpu-worker': 'src/worker/browser.ts' }, platform: 'browser' },
  {
    ...common,
    entry: { 'cpu-worker-node': 'src/worker/node.ts' },
    platform: 'node',
    format: ['esm', 'cjs'],
  },
]);
