import { expect, test } from 'vitest';
import { backends } from '../../../test/engines.ts';
import { commandLine } from './cli.ts';

const ring = Array.from({ length: 2000 }, (_, node) => `${node} ${(node + 1) % 2000}\n`).join('');

const { run, json } = commandLine({
  'ring.txt': ring,
  // Each checkpoint is hashed, so the second hash is of step 100.
  'kill-once.cjs': `
    const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    const digest = crypto.subtle.digest.bind(crypto.subtle);
    let hashes = 0;
    crypto.subtle.digest = async (...args) => {
      if (++hashes === 2) await workers[0].terminate();
      return digest(...args);
    };`,
  'kill-always.cjs': `process.on('worker', (worker) => worker.terminate());`,
  'no-memory.cjs': `WebAssembly.Memory.prototype.grow = () => { throw new RangeError('no'); };`,
});

const under = (hook) => ({ env: { NODE_OPTIONS: `--require ./${hook}.cjs` } });
const LAYOUT = [
  'layout',
  'ring.txt',
  '--iterations',
  '110',
  '--no-multilevel',
  '--threads=2',
  '--backend=cpu',
];

test('a layout resumes from its checkpoint after a worker is killed, and says so', () => {
  const { status, stdout, stderr } = run([...LAYOUT, '--json'], under('kill-once'));
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(
    /isobit: a CPU worker died: .*; carrying on with a new cpu device\nisobit: resuming from step 100\n/,
  );
  const { digest } = json(LAYOUT);
  expect(JSON.parse(stdout)).toMatchObject({ backend: 'cpu', iterations: 110, digest });
});

test('a named back end that keeps dying fails the run', () => {
  const { status, stdout, stderr } = run(LAYOUT, under('kill-always'));
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/a new cpu device\n(.*resuming.*\n)?isobit: a CPU worker died: [^;]*$/);
});

test.runIf(backends.includes('webgpu'))(
  'what the CPU cannot hold moves on, only under auto',
  () => {
    const named = run(['mst', 'ring.txt', '--backend', 'cpu'], under('no-memory'));
    expect([named.status, named.stderr]).toEqual([
      1,
      expect.stringMatching(/\d+ bytes do not fit/),
    ]);

    const { stdout, stderr } = run(['mst', 'ring.txt', '--json'], under('no-memory'));
    expect(stderr).toMatch(/do not fit.*; carrying on with webgpu in place of cpu\n/);
    const { digest } = json(['mst', 'ring.txt']);
    expect(JSON.parse(stdout)).toMatchObject({ backend: 'webgpu', digest });
  },
);
