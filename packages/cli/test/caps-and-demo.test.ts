import { decode } from 'fast-png';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isDeep } from '../../../test/engines.ts';
import { commandLine } from './cli.ts';

const { run, json, path } = commandLine();

test('caps finds all three back ends exact, and says which strategy each gets', () => {
  const { selected, backends } = json(['caps']);
  expect(backends.map(({ name, available, exact }) => [name, available, exact])).toEqual([
    ['webgpu', true, true],
    ['webgl2', true, true],
    ['cpu', true, true],
  ]);
  expect(selected).toBe(backends[0].software ? 'cpu' : 'webgpu');
  const chosen = backends.map(
    ({ strategies }) => strategies.find(({ operation }) => operation === 'cheapest edge').strategy,
  );
  expect(chosen).toEqual(['atomic min', 'segmented min', 'sorted edges']);
});

test('the table gives the reason for a back end that is missing', () => {
  const { status, stdout } = run(['caps'], { env: { ISOBIT_BROWSER: path('none') } });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^webgl2 +no +- +- +ISOBIT_BROWSER/m);
  expect(stdout).toMatch(/^cpu +yes +yes +no +passed the self-test/m);
});

test('the demo draws each job, with digests that do not depend on the threads', () => {
  const { jobs, digest } = json(['demo']);
  expect(jobs.map(({ name }) => name)).toContain('mst');
  for (const { picture } of jobs) {
    expect(new Set(decode(readFileSync(path(picture))).data).size, picture).toBeGreaterThan(20);
  }
  // The determinism suite also runs each job on other numbers of threads.
  if (isDeep) expect(json(['demo', '--threads', '1', '--out', 'again']).digest).toBe(digest);
});
