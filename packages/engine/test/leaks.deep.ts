import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { backends } from '../../../test/engines.ts';
import { expectNoLeaks } from './lifetimes.ts';

// In Node each WebGL2 engine is a whole browser, so its 200 engines are left to the page below.
test.each(backends)('10,000 runs and many engines leak nothing on %s', (backend) =>
  expectNoLeaks(backend, 10_000, backend === 'webgl2' ? 3 : 200),
);

test.each([
  ['10,000 runs and 200 engines leak nothing', 'nothing behind'],
  ['every job recovers on a new device', 'recovers on a new'],
])('%s in a page', (_, title) => {
  const { status, stdout } = spawnSync('npx', ['playwright', 'test', '--grep', title], {
    encoding: 'utf8',
    env: { ...process.env, ISOBIT_DEEP: '1' },
  });
  expect(status, stdout).toBe(0);
});
