/**
 * Writes api.txt from the built package. With --check, fails if that would change it. Either way it
 * fails if a public signature names a type that users cannot import.
 */
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import manifest from '../package.json' with { type: 'json' };
import { commandEntries } from './api/commands.ts';
import { readDeclarations } from './api/declarations.ts';

const SNAPSHOT = 'api.txt';
const HEADING =
  'The public API. `npm run api` rewrites this file, and `npm test` compares it with the build.';

const typeFiles = Object.entries(manifest.exports).flatMap(([path, files]) =>
  typeof files === 'string' ? [] : [[`${manifest.name}${path.slice(1)}`, files.types] as const],
);
const { sections, unexported } = readDeclarations(new Map(typeFiles));
sections.set('The command line', await commandEntries());
const parts = [...sections].flatMap(([title, entries]) => [`==== ${title} ====`, ...entries]);
const text = `${[HEADING, ...parts].join('\n\n')}\n`;

if (!process.argv.includes('--check')) {
  writeFileSync(SNAPSHOT, text);
} else if (text !== readFileSync(SNAPSHOT, 'utf8')) {
  const diff = ['--no-pager', 'diff', '--no-index', '--', SNAPSHOT, '-'];
  spawnSync('git', diff, { input: text, stdio: ['pipe', 'inherit', 'inherit'] });
  console.error(`The API differs from ${SNAPSHOT}. If that is meant, run "npm run api".`);
  process.exitCode = 1;
}

if (unexported.length > 0) {
  console.error('Export these types from a file in src/, or mark what names them @internal:');
  for (const line of unexported) console.error(`  ${line}`);
  process.exitCode = 1;
}
