import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { checkOutput } from '../src/output-file.ts';
import { BUILT_CLI, commandLine } from './cli.ts';

/** Two files whose ids differ only past a double's 53 bits, as on NTFS. */
vi.mock('node:fs/promises', async (original) => ({
  ...(await original()),
  async stat(name, options) {
    const id = 2n ** 60n + BigInt(name.length);
    return { ino: options?.bigint ? id : Number(id), isFile: () => true, isDirectory: () => false };
  },
}));

const chain = Array.from({ length: 200 }, (_, at) => `t${at},t${at + 1},90,0\n`).join('');
const { run, json, path } = commandLine({
  'pair.csv': 'from,to,dx,dy\na,b,90,2\n',
  'chain.csv': `from,to,dx,dy\n${chain}`,
  'hang-up.cjs': `
    const fs = require('node:fs');
    const { openSync } = fs;
    fs.openSync = (name, ...rest) => {
      if (/\\.kept\\.csv\\./.test(name)) process.kill(process.pid, 'SIGHUP');
      return openSync(name, ...rest);
    };
    fs.promises.rename = () => new Promise((resume) => setTimeout(resume, 9000));
    require('node:module').syncBuiltinESMExports();`,
  'kept.csv': 'earlier',
});
const POSITIONS = 'file,x,y\na,0,0\nb,90,2\n';
const text = (name) => readFileSync(path(name), 'utf8');
const shell = (script) =>
  spawnSync('sh', ['-c', `stitch() { "$NODE" "$CLI" stitch "$@"; }; ${script}`], {
    cwd: path('.'),
    encoding: 'utf8',
    env: { ...process.env, NODE: process.execPath, CLI: BUILT_CLI },
  });
const onPosix = test.skipIf(process.platform === 'win32');

onPosix.each(['/dev/stdout >> log', '/dev/fd/3 3>> log'])('--out %s appends', (redirection) => {
  expect(shell(`echo earlier > log; stitch pair.csv --out ${redirection}`).status).toBe(0);
  expect(text('log')).toMatch(new RegExp(`^earlier\n${POSITIONS}`));
});

onPosix('--out /dev/stdout reaches a parent process', () => {
  expect(run(['stitch', 'pair.csv', '--out', '/dev/stdout']).stdout).toContain(POSITIONS);
});

test.runIf(existsSync('/dev/full')).each([
  ['stitch pair.csv > /dev/full', 'the disk is full'],
  ['ulimit -f 1; stitch chain.csv > cut-short', 'EFBIG.*'],
])('%s fails with a message', (script, reason) => {
  const { status, stderr } = shell(script);
  expect(stderr).toMatch(new RegExp(`^isobit: cannot write to standard output: ${reason}\n$`));
  expect(status).toBe(1);
});

onPosix('a hang-up leaves the earlier file, and no temporary one', () => {
  const env = { NODE_OPTIONS: '--require ./hang-up.cjs' };
  expect(run(['stitch', 'pair.csv', '--out', 'kept.csv'], { env }).signal).toBe('SIGHUP');
  expect(readdirSync(path('.')).filter((name) => name.includes('kept'))).toEqual(['kept.csv']);
  expect(text('kept.csv')).toBe('earlier');
});

test('notes are in the JSON', () => {
  expect(json(['stitch', 'pair.csv', '--rows', '1']).notes).toEqual([
    'a file of shifts has no use for --rows',
  ]);
});

test('files are told apart by all the bits of their ids', async () => {
  await expect(checkOutput('out', 'input')).resolves.toBeUndefined();
  await expect(checkOutput('input', 'input')).rejects.toThrow(/also the input/);
});
