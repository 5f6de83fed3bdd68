import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly env?: Record<string, string>;
  /** For Chromium's `--remote-debugging-pipe`. */
  readonly devToolsCommand?: object;
}

export interface Supervised {
  /** Resolves once the program and its folder are gone, with the end of what it printed. */
  readonly ended: Promise<string>;
  /** Keeps this process alive until it has ended. */
  stop(): Promise<void>;
}

/**
 * No handler runs in a process that is killed outright, so the clearing up is left to a second
 * one, which notices the end of its input. Descriptors 3 and 4 serve Chromium's
 * `--remote-debugging-pipe`, whose closing ends the browser should both be killed at once.
 */
const SUPERVISOR = `
const { program, args, folder, cwd, devToolsCommand } = JSON.parse(process.env.ISOBIT_LAUNCH);
delete process.env.ISOBIT_LAUNCH;
const windows = process.platform === 'win32';
const child = require('node:child_process').spawn(program, args, {
  stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'],
  detached: !windows,
  windowsHide: true,
  cwd,
});
if (devToolsCommand) child.stdio?.[3]?.on('error', () => {}).write(JSON.stringify(devToolsCommand) + '\\0');
const stop = () => {
  try { process.kill(windows ? child.pid : -child.pid, 'SIGKILL'); } catch {}
};
const clear = () => {
  stop();
  require('node:fs').rm(folder, { recursive: true, force: true, maxRetries: 10 }, () => process.exit());
};
child.on('exit', clear).on('error', (error) => { console.error(error.message); clear(); });
// Deno reports the end of the input, but not its closing.
process.stdin.on('end', stop).on('close', stop).resume();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
`;

const KEPT_OUTPUT = 1500;
/** Chromium puts a socket 46 bytes below its `TMPDIR`, and a socket's path holds about 104. */
const LONGEST_TMPDIR = 56;

/** Runs a program, with a temporary folder, that neither outlives this process nor keeps it alive. */
export function supervise(plan: (folder: string) => Launch): Supervised {
  const folder = mkdtempSync(resolve(tmpdir(), 'isobit-'));
  const { env, ...launch } = plan(folder);
  const isTooLong = process.platform !== 'win32' && Buffer.byteLength(folder) > LONGEST_TMPDIR;
  const cwd = isTooLong ? folder : undefined;
  const child = spawn(process.execPath, ['--input-type=commonjs', '--eval', SUPERVISOR], {
    stdio: ['pipe', 'ignore', 'pipe'],
    detached: true,
    windowsHide: true,
    env: {
      ...process.env,
      ...env,
      NODE_OPTIONS: '',
      TMPDIR: isTooLong ? '.' : folder,
      ISOBIT_LAUNCH: JSON.stringify({ ...launch, folder, cwd }),
    },
  });
  let output = '';
  child.stderr.setEncoding('utf8');
  child.stderr.on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT)));
  const ended = new Promise<string>((settle) => {
    child.on('exit', () => setImmediate(() => settle(output.trim())));
    child.on('error', (error) => settle(error.message));
  });
  // In Bun a child's input has no `unref`, and holds nothing.
  for (const handle of [child, child.stdin as Socket, child.stderr as Socket]) handle.unref?.();
  return {
    ended,
    async stop() {
      child.ref();
      child.stdin.destroy();
      await ended;
    },
  };
}
