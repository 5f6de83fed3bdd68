import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DeviceLostError, LimitError, UnavailableError } from '@isobit/ir';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createBrowserDevice } from '../src/index.ts';
import { launch } from '../src/host/launch.ts';

/** Each test's browser keeps its profile under this, which also marks its processes. */
let folder;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'remote-'));
  vi.stubEnv('TMPDIR', folder);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true, force: true });
});

function browserProcesses() {
  return execFileSync('ps', ['-Aww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(`--user-data-dir=${folder}`));
}

function expectNothingLeft() {
  const profiles = () => readdirSync(folder).filter((name) => name.startsWith('isobit-'));
  return vi.waitFor(() => expect([...browserProcesses(), ...profiles()]).toEqual([]), 30_000);
}

function startScript(ending) {
  const script = `
    import { createBrowserDevice } from '@isobit/remote';
    await (await createBrowserDevice('webgl2')).finish();
    console.log('ready');
    ${ending}`;
  const args = ['--import=tsx', '--input-type=module', '--eval', script];
  return spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
}

test.for(['webgl2', 'webgpu'])('%s holds a buffer of several frames', async (backend) => {
  const words = 2_500_001;
  const device = await createBrowserDevice(backend, { limits: { bufferBytes: 4 * words } });
  expect(device.info.backend).toBe(backend);
  expect(() => device.allocate(words + 1)).toThrow(LimitError);
  const target = device.allocate(words);
  const data = new Uint32Array(words).map((_, index) => index * 3);
  device.write(target, 0, data);
  device.submit([{ kind: 'fill', target, offset: 5, words: 3, value: 1 }]);
  const result = await device.read(target, 0, words);
  expect(Buffer.from(result.buffer).equals(Buffer.from(data.fill(1, 5, 8).buffer))).toBe(true);

  const pending = expect(device.finish()).rejects.toThrow(/disposed/);
  await Promise.all([device.dispose(), pending]);
  await expectNothingLeft();
});

test('the browser starts under a long TMPDIR, and no command line shows its address', async () => {
  const deep = join(folder, 'long'.repeat(30));
  mkdirSync(deep);
  vi.stubEnv('TMPDIR', deep);
  const device = await createBrowserDevice('webgl2');
  const lines = browserProcesses();
  await device.dispose();
  expect(lines).not.toEqual([]);
  expect(lines.join()).not.toMatch(/127\.0\.0\.1:|[0-9a-f]{32}/);
  expect(readdirSync(deep)).toEqual([]);
});

test('a browser that dies rejects with a lost device', async () => {
  const device = await createBrowserDevice('webgl2');
  const main = browserProcesses().find((line) => !line.includes('--type='));
  process.kill(parseInt(main), 'SIGKILL');
  await expectNothingLeft();
  await expect(device.finish()).rejects.toThrow(DeviceLostError);
  await device.dispose();
});

test('a script that never disposes exits, and its browser with it', async () => {
  expect(await once(startScript(''), 'exit')).toEqual([0, null]);
  await expectNothingLeft();
});

test('a script that is killed takes its browser with it', async () => {
  const child = startScript('process.stdin.resume();');
  await once(child.stdout, 'data');
  expect(browserProcesses()).not.toEqual([]);
  child.kill('SIGKILL');
  await expectNothingLeft();
});

test('a browser with the API turned off is unavailable', async () => {
  vi.stubEnv('ISOBIT_BROWSER_ARGS', '--disable-gpu --disable-software-rasterizer');
  await expect(createBrowserDevice('webgl2')).rejects.toThrow(UnavailableError);
  await expectNothingLeft();
});

test('a missing or wrong browser is named', async () => {
  vi.stubEnv('ISOBIT_BROWSER', join(folder, 'absent'));
  await expect(createBrowserDevice('webgl2')).rejects.toThrow(/ISOBIT_BROWSER is ".*absent"/);
  vi.stubEnv('ISOBIT_BROWSER', process.execPath);
  await expect(createBrowserDevice('webgl2')).rejects.toThrow(
    /stopped as it started:\n.*bad option/,
  );
  await expectNothingLeft();
});

test('the page and the socket are refused without the token', async () => {
  const client = `
    import WebSocket from 'ws';
    const address = process.argv[1];
    const wrong = new URL('/0123/', address).href;
    for (const url of [address, wrong, wrong + 'page.js']) console.error((await fetch(url)).status);
    new WebSocket(wrong).on('error', ({ message }) => (console.error(message), process.exit()));`;
  const started = launch('the client', (address) => ({
    program: process.execPath,
    args: ['--input-type=module', '--eval', client, address],
  }));
  await expect(started).rejects.toThrow(/200\n404\n404\nUnexpected server response: 400/);
});
