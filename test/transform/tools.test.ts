/** The built package, as each tool loads it. */
import * as esbuild from 'esbuild';
import isobit from 'isobit/plugin';
import { execFile } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { rollup } from 'rollup';
import * as vite from 'vite';
import { afterAll, describe, expect, test } from 'vitest';
import webpack from 'webpack';

const fixture = (name) => resolve('test/transform/fixtures', name);

// Inside the checkout, so that `isobit` resolves to the built package.
mkdirSync('test-results', { recursive: true });
const folder = resolve(mkdtempSync('test-results/tools-'));
afterAll(() => rmSync(folder, { recursive: true }));

function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function node(...args) {
  const env = { ...process.env, VITEST: '', NO_COLOR: '1' };
  const running = promisify(execFile)(process.execPath, args, { cwd: folder, env });
  const { stdout } = await running.catch((error) => expect.fail(error.message + error.stdout));
  return stdout;
}

const external = ['isobit', 'isobit/lang', 'isobit/primitives'];
const REGISTER = ['--import', 'isobit/register'];

/** The checkout's package.json says that its modules have no side effects. */
const keepEffects = { name: 'effects', transform: () => ({ moduleSideEffects: true }) };

async function bundled(entry, plugins = []) {
  const outfile = join(folder, 'esbuild.mjs');
  const options = { bundle: true, minify: true, sourcemap: true, platform: 'node', format: 'esm' };
  await esbuild.build({ ...options, entryPoints: [entry], outfile, external, plugins });
  return outfile;
}

/** Each runs a TypeScript module, and gives what it printed. */
const TOOLS = {
  async Vite(entry) {
    const outDir = join(folder, 'vite');
    const build = {
      ssr: entry,
      outDir,
      minify: true,
      sourcemap: true,
      rolldownOptions: { external },
    };
    await vite.build({
      configFile: false,
      logLevel: 'error',
      plugins: [isobit.vite(), keepEffects],
      build,
    });
    return node('--enable-source-maps', join(outDir, basename(entry).replace('.ts', '.js')));
  },
  esbuild: async (entry) => node('--enable-source-maps', await bundled(entry, [isobit.esbuild()])),
  'Node, on a minified bundle': async (entry) => node(...REGISTER, await bundled(entry)),
  tsx: (entry) => node('--import', 'tsx', ...REGISTER, entry),
};

/** Each bundles a JavaScript module into `file`. */
const OTHER_BUNDLERS = {
  async Rollup(input, file) {
    await (await rollup({ input, external, plugins: [isobit.rollup()] })).write({ file });
  },
  async webpack(entry, file) {
    const output = { path: folder, filename: basename(file), module: true };
    const settings = {
      mode: 'none',
      target: 'node20',
      experiments: { outputModule: true },
      externals: external,
    };
    const stats = await promisify(webpack)({
      ...settings,
      entry,
      output,
      plugins: [isobit.webpack()],
    });
    expect(stats.toJson().errors).toEqual([]);
  },
};

test.each(Object.entries(OTHER_BUNDLERS))(
  '%s transforms what a compiler has written',
  async (_, bundle) => {
    const file = join(folder, 'other.mjs');
    await bundle(await bundled(fixture('report.ts')), file);
    expect(await node(file)).toMatch(/^mistake.ts:11\n/);
  },
);

const blocks = (page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);

describe.each(Object.entries(TOOLS))('%s', (_, run) => {
  test('runs the examples, and the programs in the README and the kernel page', async () => {
    const programs = [
      blocks('README.md').find((code) => code.includes('use kernel')),
      ...blocks('docs/kernels.md'),
    ];
    const files = programs.map((code, k) =>
      written(
        `program-${k}.ts`,
        code.replace('createEngine()', "createEngine({ backend: 'cpu' })"),
      ),
    );
    const imports = [...files, fixture('examples.ts')].map(
      (file) => `await import(${JSON.stringify(file)});`,
    );
    const printed = await run(written('all.ts', imports.join('\n')));
    expect(printed).toContain('[ 12, 24 ]');
    expect(printed).toContain('the examples agree');
  });

  test("blames the user's own line", async () => {
    expect(await run(fixture('report.ts'))).toBe('mistake.ts:11\nmistake.ts:17\n');
  });
});

test('isobit/register also works before tsx, and in CommonJS', async () => {
  expect(await node(...REGISTER, '--import', 'tsx', fixture('report.ts'))).toBe(
    'mistake.ts:11\nmistake.ts:17\n',
  );
  const program = `const { f32x2 } = require('isobit/lang');
    function twice(v) { 'use kernel'; return v * 2; }
    console.log(twice(f32x2(1, 2)).y);`;
  expect(await node(...REGISTER, written('common.cjs', program))).toBe('4\n');
});

test('isobit/register works as a set-up file of Vitest', async () => {
  cpSync(fixture('mistake.ts'), join(folder, 'mistake.ts'));
  // Vitest leaves an installed package to Node, and this one is not in node_modules.
  const server = '{ deps: { external: [/dist.node/] } }';
  written(
    'vitest.config.js',
    `export default { test: { setupFiles: ['isobit/register'], server: ${server} } };`,
  );
  written(
    'user.test.ts',
    `import { expect, test } from 'vitest';
    import { build } from './mistake.ts';
    test('it', () => expect(build).toThrow(/mistake.ts:11:.*fraction/));`,
  );
  expect(await node(resolve('node_modules/vitest/vitest.mjs'), 'run')).toMatch(/Tests +1 passed/);
});

test("a page's bundle holds neither the transform nor the place where it was built", async () => {
  const outDir = join(folder, 'page');
  const root = resolve('examples/image-filter');
  await vite.build({
    root,
    configFile: false,
    logLevel: 'error',
    plugins: [isobit.vite()],
    build: { outDir },
  });
  const assets = join(outDir, 'assets');
  const text = readdirSync(assets)
    .map((name) => readFileSync(join(assets, name), 'utf8'))
    .join();
  expect(text).toContain('examples/image-filter/filters.ts');
  for (const trace of [
    process.cwd(),
    'ArrowFunctionExpression',
    'unplugin',
    'eval(',
    'new Function',
  ])
    expect(text.includes(trace), trace).toBe(false);
});

test('plain tsc --strict accepts the examples, and finds wrong names and types', async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    skipLibCheck: true,
  };
  const files = ['types.ts', 'examples.ts'].map(fixture).concat(resolve('examples/vite.config.ts'));
  written('strict.json', JSON.stringify({ compilerOptions, files }));
  expect(await node(resolve('node_modules/typescript/bin/tsc'), '-p', 'strict.json')).toBe('');
});
