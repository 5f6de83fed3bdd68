import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { RIGHT } from './outcome.ts';
import { pagesOf } from './pages.ts';

export const onWorkers = (count) => ({ ...RIGHT, threads: count, workers: count, errors: [] });
const MODULE = '<script type="module" src="/esm/page.js"></script>';

export function consumersInPages(project) {
  const { open, otherOrigin } = pagesOf(project);

  beforeAll(async () => {
    const common = {
      absWorkingDir: project.folder,
      entryPoints: ['consumers/page.js'],
      bundle: true,
      logLevel: 'error',
    };
    await build({ ...common, outdir: 'esm', format: 'esm' });
    await build({ ...common, outdir: 'iife', minify: true });
  });

  test("esbuild's module and its plain script start workers", async () => {
    expect(await open(MODULE)).toEqual(onWorkers(2));
    expect(await open('<script src="/iife/page.js"></script>', { isIsolated: false })).toEqual(
      onWorkers(1),
    );
  });

  test('where a policy allows no worker, the calling thread does the work', async () => {
    expect(await open(MODULE, { isStrict: true })).toMatchObject({
      ...RIGHT,
      threads: 1,
      onCallingThread: expect.stringContaining('worker-src blob:'),
    });
  });

  test('an isolated page may lack SharedArrayBuffer, and any page crypto.subtle', async () => {
    const before = () => (delete globalThis.SharedArrayBuffer, delete Crypto.prototype.subtle);
    expect(await open(MODULE, { before })).toEqual(onWorkers(1));
  });

  function mappedTo(origin) {
    const imports = { 'isobit/': `${origin}/node_modules/isobit/dist/browser/` };
    const work = readFileSync(join(project.folder, 'consumers/work.cjs'), 'utf8');
    return `<script nonce="ours" type="importmap">${JSON.stringify({ imports })}</script>
      <script nonce="ours" type="module">
        import * as isobit from 'isobit/index.js';
        import 'isobit/graph.js';
        const module = {};
        ${work}
        globalThis.outcome = module.exports(isobit);
      </script>`;
  }

  test('an import map starts workers under a strict policy, and from another origin', async () => {
    expect(await open(mappedTo(''), { isStrict: true })).toEqual(onWorkers(2));
    expect(await open(mappedTo(otherOrigin()))).toEqual(onWorkers(2));
  });
}
