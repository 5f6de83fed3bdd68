import { readFileSync } from 'node:fs';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { describe, expect, test } from 'vitest';
import { consumersInNode } from './platforms/node-consumers.ts';
import { consumersInPages } from './platforms/page-consumers.ts';
import {
  checkTypes,
  expectSmallPagesThatWork,
  expectToRunInNode,
  packed,
  userProject,
} from './package/user-project.ts';

describe('the packed package, with no optional package', () => {
  const project = userProject(packed, '--omit=optional');

  test('publint has nothing to say, not even a suggestion', async () => {
    const tarball = new Uint8Array(readFileSync(project.installed)).buffer;
    const { messages, pkg } = await publint({ pack: { tarball }, strict: true });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  test('the library and the command run in Node', () => expectToRunInNode(project));

  test('asking for a GPU back end says what to install', async () => {
    const advice = /npm install webgpu/;
    await expect(project.isobit('mst', 'edges.txt', '--backend', 'webgpu')).rejects.toThrow(advice);
    await expect(project.run(process.execPath, 'program.js', 'webgpu')).rejects.toThrow(advice);
    await expect(
      project.run('env', 'PATH=', 'ISOBIT_BROWSER=', process.execPath, 'program.js', 'webgl2'),
    ).rejects.toThrow(/install Chromium/i);
  });

  test('its types resolve', () =>
    checkTypes(project, ['--module', 'nodenext', 'main.ts', 'consumers/typed.cts']));

  test('a Vite build of one kernel runs on each back end, and fetches at most 80 kB', () =>
    expectSmallPagesThatWork(project));

  describe('consumers', () => {
    consumersInNode(project);
    consumersInPages(project);
  });
});
