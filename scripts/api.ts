/**
 * Writes docs/reference from the built package. With --check, fails if that would change it. Either
 * way it fails if a public signature names a type that users cannot import.
 */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { commandsPage } from './api/commands.ts';
import { readDeclarations } from './api/declarations.ts';
import { libraryPages } from './api/pages.ts';

const REFERENCE = 'docs/reference';

const typeFiles = Object.entries(manifest.exports).flatMap(([path, files]) => {
  if (typeof files === 'string') return [];
  const file = typeof files.types === 'string' ? files.types : files.types.default;
  return [[`${manifest.name}${path.slice(1)}`, file] as const];
});
const { subpaths, unexported } = readDeclarations(new Map(typeFiles));
const pages = libraryPages(subpaths).set('commands.md', await commandsPage());

function writePages(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [name, text] of pages) writeFileSync(join(folder, name), text);
}

if (process.argv.includes('--check')) {
  const current = mkdtempSync(join(tmpdir(), 'isobit-reference-'));
  writePages(current);
  const diff = ['--no-pager', 'diff', '--no-index', '--', REFERENCE, current];
  if (spawnSync('git', diff, { stdio: 'inherit' }).status !== 0) {
    console.error(`The API differs from ${REFERENCE}. If that is meant, run "npm run api".`);
    process.exitCode = 1;
  }
  rmSync(current, { recursive: true });
} else writePages(REFERENCE);

if (unexported.length > 0) {
  console.error('Export these types from a file in src/, or mark what names them @internal:');
  for (const line of unexported) console.error(`  ${line}`);
  process.exitCode = 1;
}
