/**
 * Describes what the tests depend on outside the checkout: programs, drivers and real files. Turbo
 * hashes the description, so that a cached pass does not outlive any of them.
 */
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { findBrowser } from '@isobit/remote';
import { condaFile, driverEnvironment } from './drivers.ts';

const SHARED_DATA = '../shared/data';
/** These change with every package that Debian or conda installs or upgrades. */
const PACKAGE_LISTS = ['/var/lib/dpkg/status', condaFile('conda-meta/history')];

function browser(): string[] {
  try {
    return [findBrowser()];
  } catch {
    return [];
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${path} ${stats ? `${stats.size} ${stats.mtimeMs}` : 'absent'}`;
}

const realFiles = existsSync(SHARED_DATA)
  ? readdirSync(SHARED_DATA, { recursive: true, encoding: 'utf8' }).map((path) =>
      join(SHARED_DATA, path),
    )
  : [];
const { VK_ICD_FILENAMES: manifest } = driverEnvironment();
const files = [
  ...browser(),
  ...(manifest ? [manifest] : []),
  ...PACKAGE_LISTS,
  ...realFiles.toSorted(),
];
const runtime = [process.version, process.platform, process.arch, availableParallelism()].join(' ');

mkdirSync('.tools', { recursive: true });
writeFileSync('.tools/machine.txt', [runtime, ...files.map(stampOf), ''].join('\n'));
