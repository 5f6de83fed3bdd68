import { build } from 'esbuild';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import webpack from 'webpack';
import { packed, userProject } from '../package/user-project.ts';
import { RIGHT } from './outcome.ts';
import { onWorkers } from './page-consumers.ts';
import { pagesOf } from './pages.ts';

const project = userProject(packed);
const { open } = pagesOf(project);
/** `scripts/setup --platforms` installs these. */
const tool = (path) => resolve('test/platforms/tools/node_modules', path);

async function pack(entry, target) {
  const stats = await promisify(webpack)({
    mode: 'production',
    target,
    context: project.folder,
    entry,
    output: {
      path: join(project.folder, target),
      filename: target === 'node' ? '[name].cjs' : '[name].js',
    },
    optimization: { minimize: false },
    performance: false,
  });
  expect([...stats.compilation.errors, ...stats.compilation.warnings].map(String)).toEqual([]);
}

test("webpack's page starts workers under a strict policy", async () => {
  await pack('./consumers/page.js', 'web');
  expect(await open('<script src="/web/main.js"></script>', { isStrict: true })).toEqual(
    onWorkers(2),
  );
});

test("webpack's bundle for Node starts workers", async () => {
  await pack('./consumers/imported.js', 'node');
  const outcome = JSON.parse(await project.run(process.execPath, 'node/main.cjs'));
  expect(outcome).toEqual({ ...RIGHT, threads: 2, workers: 2 });
});

test.for(['webgpu', 'webgl2'])("esbuild's bundle for Node runs on %s", async (backend) => {
  const outfile = join(project.folder, 'bundle.mjs');
  const entryPoints = [join(project.folder, 'consumers/imported.js')];
  await build({ entryPoints, outfile, format: 'esm', bundle: true, platform: 'node' });
  expect(JSON.parse(await project.run(process.execPath, outfile, backend))).toMatchObject(RIGHT);
});

const jest = (file, variables, ...flags) =>
  project.run(
    'env',
    ...variables,
    process.execPath,
    tool('jest/bin/jest.js'),
    '--testRegex',
    file,
    ...flags,
  );

test('default Jest runs every back end', () =>
  jest('builder.jest', ['BACKENDS=cpu webgpu webgl2']));

test('so does Jest with jsdom, on the CPU', () =>
  jest('builder.jest', ['BACKENDS=cpu'], '--env', tool('jest-environment-jsdom')));

test('isobit/register reaches marked functions in Jest', () =>
  jest('marked.jest', ['NODE_OPTIONS=--import isobit/register']));
