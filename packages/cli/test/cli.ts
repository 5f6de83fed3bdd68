import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';

export const BUILT_CLI = fileURLToPath(new URL('../../../dist/node/cli.js', import.meta.url));

/** The built command, run in a folder of its own that holds `files`. */
export function commandLine(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'isobit-cli-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);

  const run = (args, { env, input } = {}) =>
    spawnSync(process.execPath, [BUILT_CLI, ...args], {
      cwd: folder,
      encoding: 'utf8',
      env: { ...process.env, ...env },
      input,
      timeout: 170_000,
    });
  const json = (args, options) => {
    const { status, stdout, stderr } = run([...args, '--json'], options);
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  return { run, json, path: (name) => join(folder, name) };
}
