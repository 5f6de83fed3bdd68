import { defineConfig } from 'tsdown';

// Node loads its module hooks by URL, in a thread of their own.
export default defineConfig({
  entry: { 'module-hooks': 'src/node/module-hooks.ts' },
  platform: 'node',
  dts: false,
  clean: false,
  fixedExtension: false,
  deps: { neverBundle: [/^@jridgewell\//] },
});
