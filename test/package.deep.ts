import { createServer } from 'vite';
import { describe, expect, test } from 'vitest';
import { condaFile } from '../scripts/drivers.ts';
import {
  checkTypes,
  expectSmallPagesThatWork,
  expectToRunInNode,
  gitUrl,
  packed,
  userProject,
  visit,
} from './package/user-project.ts';

describe.each([
  ['npm pack', packed],
  ['a git URL', gitUrl],
])('from %s, with the optional packages', (_, source) => {
  const project = userProject(source, 'typescript@5', '@types/node@20');
  // `scripts/setup --peers` installs it.
  const deno = (...args) =>
    project.run('env', 'DENO_NO_UPDATE_CHECK=1', 'NO_COLOR=1', condaFile('bin/deno'), ...args);
  const RUN = ['run', '--allow-all', '--unstable-webgpu'];

  test('runs in Node', () => expectToRunInNode(project));

  describe.each(['cpu', 'webgpu', 'webgl2'])('on %s', (backend) => {
    test('the library runs in Node and in Deno', async () => {
      const expected = `${backend}: 1000000\n`;
      expect(await project.run(process.execPath, 'program.js', backend)).toBe(expected);
      expect(await deno(...RUN, 'program.js', backend)).toBe(expected);
    });

    test('the command gives the same digest in Deno as in Node', async () => {
      const args = ['mst', 'edges.txt', '--backend', backend, '--json'];
      const { digest } = JSON.parse(await project.isobit(...args));
      const inDeno = await deno(...RUN, 'node_modules/isobit/dist/node/cli.js', ...args);
      expect(JSON.parse(inDeno)).toMatchObject({ backend, digest, totalWeight: 11 });
    });
  });

  test('every job of the demo gives the same digest in Deno as in Node', async () => {
    const args = ['demo', '--backend', 'cpu', '--json'];
    const { digest } = JSON.parse(await project.isobit(...args));
    const inDeno = await deno(...RUN, 'node_modules/isobit/dist/node/cli.js', ...args);
    expect(JSON.parse(inDeno).digest).toBe(digest);
  });

  test('its types resolve for a bundler, in TypeScript 5, without the DOM, and in Deno', async () => {
    const bundler = ['--module', 'preserve', '--moduleResolution', 'bundler', 'main.ts'];
    await checkTypes(project, bundler);
    await checkTypes(project, bundler, 'node_modules/typescript/bin/tsc');
    await checkTypes(project, ['--module', 'nodenext', '--lib', 'es2022', '--types', 'node']);
    await deno('check', 'mistakes.ts', 'every-type.ts');
  });

  test('a Vite build runs on each back end', () => expectSmallPagesThatWork(project));

  test("so does a page in Vite's development server, with workers", async () => {
    const server = await createServer({
      root: project.folder,
      configFile: false,
      logLevel: 'error',
      server: { host: '127.0.0.1', port: 0 },
    });
    await server.listen();
    const visits = await visit([`${server.resolvedUrls!.local[0]}?backend=cpu`]).finally(() =>
      server.close(),
    );
    expect(visits).toMatchObject([{ text: 'cpu: 12 24', workers: 1 }]);
  });
});
