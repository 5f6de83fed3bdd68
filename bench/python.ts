import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { condaFile } from '../scripts/drivers.ts';
import type { Contender } from './harness.ts';

export interface PythonPeer {
  readonly folder: string;
  /** Sends one line of JSON, and gives the line that answers it. */
  ask<Answer>(request: unknown): Promise<Answer>;
  /** Raw bytes, in the folder that the script gets as its argument. */
  save(name: string, data: NodeJS.ArrayBufferView): Promise<void>;
  load(name: string): Promise<ArrayBuffer>;
  close(): Promise<void>;
}

/** Starts a script from `peers/` that stays up between rounds and times its own work. */
export async function startPython(script: string): Promise<PythonPeer> {
  const python = process.env.ISOBIT_PYTHON ?? condaFile('bin/python');
  if (!process.env.ISOBIT_PYTHON && !existsSync(python))
    throw new Error('the Python peers are missing: run `scripts/setup --peers`');
  const folder = await mkdtemp(join(tmpdir(), 'isobit-bench-'));
  const child = spawn(
    python,
    [fileURLToPath(new URL(`peers/${script}`, import.meta.url)), folder],
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    folder,
    async ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`${script} ended without an answer`);
      return JSON.parse(value);
    },
    save: (name, data) => writeFile(join(folder, name), data),
    load: async (name) => new Uint8Array(await readFile(join(folder, name))).buffer,
    async close() {
      child.stdin.end();
      await rm(folder, { recursive: true });
    },
  };
}

/** A contender whose script answers `request` with its own milliseconds. */
export const timedBy = (peer: PythonPeer, name: string, request: object = {}): Contender => ({
  name,
  run: async () => (await peer.ask<{ milliseconds: number }>(request)).milliseconds,
});
