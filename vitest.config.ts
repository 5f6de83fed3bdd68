import { defineConfig } from 'vitest/config';
import { driverEnvironment } from './scripts/drivers.ts';

export default defineConfig({
  test: {
    include: ['{packages/*,conformance,.}/test/**/*.test.ts'],
    env: driverEnvironment(),
    // Dawn is a native module, which is safe in processes and not in threads.
    pool: 'forks',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
