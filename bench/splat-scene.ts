import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { plyProperties, randomSplats } from '../conformance/src/oracles/splat-scenes.ts';
import type { Contender } from './harness.ts';
import { seededRandom } from '@isobit/engine';

const BLOCK = 20_000;
const SIDE = 300;
export const CLI = fileURLToPath(new URL('../dist/node/cli.js', import.meta.url));

export const PEER = fileURLToPath(
  new URL('peers/node_modules/@playcanvas/splat-transform/bin/cli.mjs', import.meta.url),
);

/** A whole process, which starts with no earlier output to remove. */
export function wholeProcess(name: string, output: string, run: () => unknown): Contender {
  return {
    name,
    run() {
      rmSync(output, { recursive: true, force: true });
      const start = performance.now();
      run();
      return performance.now() - start;
    },
  };
}

/** A standard PLY file of degree 3, with splats in random order over 100 cells of the default size. */
export function writeScene(path: string, count: number): void {
  const rows = randomSplats(BLOCK, 3).map(plyProperties);
  const names = Object.keys(rows[0]);
  const properties = names.map((name) => `property float ${name}\n`).join('');
  writeFileSync(
    path,
    `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties}end_header\n`,
  );
  const block = Float32Array.from(rows.flatMap(Object.values));
  const random = seededRandom(1);
  for (let left = count; left > 0; left -= BLOCK) {
    for (let at = 0; at < block.length; at += names.length)
      block.set([SIDE * random(), SIDE * random(), 20 * random()], at);
    appendFileSync(path, new Uint8Array(block.buffer, 0, 4 * names.length * Math.min(left, BLOCK)));
  }
}

export function runNode(...args: string[]): { stdout: string; stderr: string } {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  return { stdout, stderr };
}

/** Runs the built command on two CPU threads, and gives what it wrote to stderr. */
export function convert(
  input: string,
  count: number,
  out: string,
  { lods = 1, nodeFlags = [] as string[] } = {},
): string {
  assert.ok(existsSync(CLI), 'run `npm run build` first');
  const flags = ['--out', out, '--backend', 'cpu', '--threads', '2', '--lods', `${lods}`, '--json'];
  const { stdout, stderr } = runNode(...nodeFlags, CLI, 'splats', input, ...flags);
  assert.deepEqual(
    JSON.parse(stdout).lodSplats,
    Array.from({ length: lods }, (_, lod) => Math.ceil(count / 2 ** lod)),
  );
  return stderr;
}

export function inScratchFolder(
  work: (path: (name: string) => string) => Promise<void>,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'isobit-'));
  return work((name) => join(folder, name)).finally(() => rmSync(folder, { recursive: true }));
}

/** Writes a scene of `count` splats, and gives isobit's conversion of it and that of the peer at `peerPath`. */
export function conversions(
  path: (name: string) => string,
  count: number,
  peerPath: string,
): Contender[] {
  const [input, scene, compressed] = ['scene.ply', 'scene', 'out.compressed.ply'].map(path);
  writeScene(input, count);
  return [
    wholeProcess('isobit to LCC', scene, () => convert(input, count, scene)),
    wholeProcess('splat-transform to compressed PLY', compressed, () =>
      runNode(peerPath, input, compressed),
    ),
  ];
}
