import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const subpaths = Object.keys(exports).filter((path) => !path.endsWith('.json'));
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

const PROGRAM = `
  for (const name of ['window', 'document', 'navigator', 'self', 'OffscreenCanvas', 'GPUBufferUsage']) {
    Object.defineProperty(globalThis, name, { configurable: true, get() { throw new Error(name + ' was touched'); } });
  }
  for (const path of ${JSON.stringify(subpaths)}) await import('isobit' + path.slice(1));
  for (const name of ['window', 'document', 'navigator', 'self', 'OffscreenCanvas', 'GPUBufferUsage']) delete globalThis[name];

  const { createEngine, kernel, output, u32 } = await import('isobit');
  const squares = kernel('squares', { out: output(u32) }, (_, i) => ({ out: i.mul(i) }));
  const engine = await createEngine({ backend: 'cpu', threads: 2 });
  console.log((await engine.run(squares, 1 << 24, {}).out.read(1000, 1))[0]);
`;

function installedFrom(source, ...flags) {
  const project = mkdtempSync(join(tmpdir(), 'isobit-user-'));
  onTestFinished(() => rmSync(project, { recursive: true }));
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(project, 'program.js'), PROGRAM);
  writeFileSync(join(project, 'edges.txt'), '1 2 5\n2 3 7\n1 3 6\n');
  run(project, 'npm', 'install', '--prefer-offline', ...flags, source(project));

  // The program never disposes of its engine, and must exit all the same.
  expect(run(project, process.execPath, 'program.js')).toBe('1000000\n');
  expect(
    JSON.parse(run(project, 'npx', '--no', 'isobit', 'mst', 'edges.txt', '--json')).totalWeight,
  ).toBe(11);
  for (const path of subpaths) {
    for (const file of Object.values(exports[path]))
      expect(existsSync(join(project, 'node_modules/isobit', file)), file).toBe(true);
  }
  return project;
}

test('the packed package works with no optional package, and says what a GPU needs', () => {
  const pack = (folder) =>
    join(
      folder,
      run('.', 'npm', 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder).trim(),
    );
  const project = installedFrom(pack, '--omit=optional');
  expect(() =>
    run(project, 'npx', '--no', 'isobit', 'mst', 'edges.txt', '--backend', 'webgpu'),
  ).toThrow(/npm i(nstall)? webgpu/);
});

test('the committed tree installs from a git URL', { timeout: 400_000 }, () => {
  const project = installedFrom(() => `git+${pathToFileURL('.')}`, '--omit=optional');
  expect(
    JSON.parse(
      run(project, 'npx', '--no', 'isobit', 'mst', 'edges.txt', '--backend', 'webgl2', '--json'),
    ).backend,
  ).toBe('webgl2');
});
