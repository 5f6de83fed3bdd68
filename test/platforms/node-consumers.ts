import { build } from 'esbuild';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RIGHT } from './outcome.ts';

const ON_TWO_WORKERS = { ...RIGHT, threads: 2, workers: 2 };
const flagOf = (...names) => names.find((name) => process.allowedNodeEnvironmentFlags.has(name));

export function consumersInNode(project) {
  const node = async (...args) => JSON.parse(await project.run(process.execPath, ...args));
  const limited = async (...args) =>
    JSON.parse(
      await project.run(
        'sh',
        '-c',
        'ulimit -v 4000000 && exec "$@"',
        '-',
        process.execPath,
        ...args,
      ),
    );

  test.for(['esm', 'cjs'])(
    "esbuild's %s bundle starts workers, with no package near it",
    async (format) => {
      const folder = mkdtempSync(join(tmpdir(), 'isobit-bundle-'));
      onTestFinished(() => rmSync(folder, { recursive: true }));
      const outfile = join(folder, format === 'esm' ? 'main.mjs' : 'main.cjs');
      const entryPoints = [join(project.folder, 'consumers/imported.js')];
      const { warnings } = await build({
        entryPoints,
        outfile,
        format,
        bundle: true,
        platform: 'node',
      });
      expect(warnings).toEqual([]);
      expect(await node(outfile)).toEqual(ON_TWO_WORKERS);
    },
  );

  test('require works where it cannot load an ES module', async () => {
    const flags = flagOf('--no-experimental-require-module') ?? [];
    expect(await node(...[flags].flat(), 'consumers/required.cjs')).toEqual(ON_TWO_WORKERS);
  });

  test.runIf(process.features.require_module)(
    'elsewhere require and import give one copy',
    async () => {
      const script = `import('isobit').then(({ kernel }) => console.log(kernel === require('isobit').kernel))`;
      expect(await node('--input-type=commonjs', '--eval', script)).toBe(true);
    },
  );

  test('with no permission for workers, the calling thread does the work', async () => {
    const permission = flagOf('--permission', '--experimental-permission');
    expect(await node(permission, '--allow-fs-read=*', 'consumers/imported.js')).toEqual({
      ...RIGHT,
      threads: 1,
      workers: 0,
      onCallingThread: expect.stringContaining('--allow-worker'),
    });
  });

  test.runIf(process.platform === 'linux')(
    'the CPU runs under ulimit -v, and with a flag on threads',
    async () => {
      writeFileSync(join(project.folder, 'one.splat'), Float32Array.of(0, 0, 0, 1, 1, 1, 0, 0));
      const sog = limited(
        'node_modules/isobit/dist/node/cli.js',
        'splats',
        'one.splat',
        '--out',
        'one.sog',
      );
      await expect(sog).rejects.toThrow(/WebP codec got no memory/);
      expect(await limited('consumers/imported.js')).toEqual({ ...RIGHT, threads: 1, workers: 0 });
      expect(await limited('--disable-wasm-trap-handler', 'consumers/imported.js')).toEqual(
        ON_TWO_WORKERS,
      );
    },
  );
}
