import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const SUBPATHS = fileURLToPath(new URL('../../src', import.meta.url));

/** Cross-origin isolation, which gives the CPU back end its threads. */
const headers = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export default defineConfig({
  base: './',
  resolve: {
    // From the sources, so that the few private imports share one engine with the public ones.
    alias: [
      { find: /^isobit$/, replacement: `${SUBPATHS}/index.ts` },
      { find: /^isobit\/(\w+)$/, replacement: `${SUBPATHS}/$1.ts` },
    ],
  },
  worker: { format: 'es' },
  build: {
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { pluginTimings: false } },
  },
  preview: { host: '127.0.0.1', headers },
});
