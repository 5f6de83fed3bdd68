import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { plugin } from './packages/transform/src/plugin.ts';
import { driverEnvironment, QUIET_DAWN, thriftyEnvironment } from './scripts/drivers.ts';

const FOLDERS = [
  'test',
  'conformance/test',
  ...readdirSync('packages').map((name) => `packages/${name}/test`),
];

function filesEnding(suffix: string): string[] {
  return FOLDERS.filter(existsSync).flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith(suffix))
      .map((path) => `${folder}/${path.replaceAll('\\', '/')}`),
  );
}

const altersItsProcess = (file: string): boolean => /\bvi\.\w+\(/.test(readFileSync(file, 'utf8'));

export default defineConfig(({ mode }) => {
  const isDeep = mode === 'deep';
  const tests = filesEnding('.test.ts');
  const sharing = tests.filter((file) => !altersItsProcess(file));
  const apart = [...tests.filter(altersItsProcess), ...(isDeep ? filesEnding('.deep.ts') : [])];
  const common = {
    env: { ...driverEnvironment(), ...(isDeep ? { ISOBIT_DEEP: '1' } : thriftyEnvironment()) },
    // The compiler makes much short-lived garbage, which a larger nursery collects far less often.
    execArgv: isDeep ? [] : ['--require', QUIET_DAWN, '--max-semi-space-size=64'],
    // Dawn is a native module, which is safe in processes and not in threads.
    pool: 'forks',
    // Turbo runs several packages at once. Without it, the default leaves one of two cores idle.
    maxWorkers: process.env.TURBO_HASH ? 1 : 2,
    testTimeout: isDeep ? 3_600_000 : 180_000,
    hookTimeout: 180_000,
    experimental: { fsModuleCache: true },
  };
  const project = (own: object) => ({
    plugins: [plugin.vite()],
    resolve: { alias: { 'isobit/lang': resolve('src/lang.ts') } },
    test: { ...common, ...own },
  });
  return {
    test: {
      projects: [
        // Files that share a process load the sources, open devices and compile shaders once.
        project({ name: 'shared', include: sharing, isolate: false }),
        project({ name: 'apart', include: apart }),
      ],
    },
  };
});
