import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/**
 * The path of a file or folder under `../shared/data`, beside the checkout. That data is not ours
 * to publish, so where it is absent this says so and returns undefined, for `describe.skipIf`.
 */
export function sharedData(relativePath: string): string | undefined {
  const path = fileURLToPath(new URL(`../../shared/data/${relativePath}`, import.meta.url));
  if (existsSync(path)) return path;
  // Not console.warn, which test runners hold back when every test in the file is skipped.
  process.stderr.write(`${path} is absent, so the tests that read it are skipped.\n`);
  return undefined;
}
