import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { plugin } from './packages/transform/src/plugin.ts';
import { driverEnvironment } from './scripts/drivers.ts';

export default defineConfig(({ mode }) => {
  const isDeep = mode === 'deep';
  return {
    plugins: [plugin.vite()],
    resolve: { alias: { 'isobit/lang': resolve('src/lang.ts') } },
    test: {
      include: [`{packages/*/test,conformance/test,test}/**/*.${isDeep ? 'deep' : 'test'}.ts`],
      env: driverEnvironment(),
      // Dawn is a native module, which is safe in processes and not in threads.
      pool: 'forks',
      // The default leaves one of two cores idle, and software drivers compile on one thread.
      maxWorkers: 2,
      testTimeout: isDeep ? 3_600_000 : 180_000,
      hookTimeout: 180_000,
    },
  };
});
