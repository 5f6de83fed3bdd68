import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const COMMIT = '2923c2b';
const ROOT = new URL('../../', import.meta.url);
const CHECKOUT = new URL('.tools/isobit-0.1.0/', ROOT);

export const FIRST_RELEASE = new URL('dist/node/', CHECKOUT);
export const THIS_BUILD = new URL('dist/node/', ROOT);

/** Builds this checkout, and release 0.1.0 from its history. */
export function buildBoth(): void {
  execFileSync('npm', ['run', 'build'], { cwd: ROOT, stdio: 'ignore' });
  if (existsSync(FIRST_RELEASE)) return;
  mkdirSync(CHECKOUT, { recursive: true });
  const input = execFileSync('git', ['archive', COMMIT], { cwd: ROOT, maxBuffer: Infinity });
  execFileSync('tar', ['-x', '-C', fileURLToPath(CHECKOUT)], { input });
  execFileSync('npm', ['ci'], { cwd: CHECKOUT, stdio: 'ignore' });
}
