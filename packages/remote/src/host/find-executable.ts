import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve, basename } from 'node:path';
import { UnavailableError } from '@isobit/ir';

const BROWSER_COMMANDS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
  'chrome-headless-shell',
  'microsoft-edge',
];

/** The Chromium that `ISOBIT_BROWSER` names, or else one that is installed. */
export function findBrowser(): string {
  const chosen = process.env.ISOBIT_BROWSER;
  const found = findExecutable(chosen ? [chosen] : [...BROWSER_COMMANDS, ...usualPlaces()]);
  if (found) return found;
  throw new UnavailableError(
    chosen
      ? `ISOBIT_BROWSER is "${chosen}", which is not a program; set it to a Chromium or Chrome executable`
      : 'no Chromium or Chrome was found; install one (on Debian: apt install chromium), or set ISOBIT_BROWSER to its executable',
  );
}

/** The first of these paths, or commands on the `PATH`, that can be run. */
export function findExecutable(names: readonly string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return names
    .flatMap((name) =>
      basename(name) === name ? folders.map((folder) => resolve(folder, name)) : [resolve(name)],
    )
    .flatMap((path) => (process.platform === 'win32' ? [path, `${path}.exe`] : [path]))
    .find(isExecutable);
}

function usualPlaces(): string[] {
  const { HOME, LOCALAPPDATA, PROGRAMFILES, 'PROGRAMFILES(X86)': legacy } = process.env;
  if (process.platform === 'darwin') {
    return ['Google Chrome', 'Chromium', 'Microsoft Edge'].flatMap((app) =>
      ['/', HOME ?? '/'].map((root) => join(root, `Applications/${app}.app/Contents/MacOS`, app)),
    );
  }
  if (process.platform !== 'win32') return ['/opt/google/chrome/chrome'];
  const roots = [PROGRAMFILES, legacy, LOCALAPPDATA].filter((root) => root !== undefined);
  return [
    'Google/Chrome/Application/chrome.exe',
    'Chromium/Application/chrome.exe',
    'Microsoft/Edge/Application/msedge.exe',
  ].flatMap((path) => roots.map((root) => join(root, path)));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
