/** Dawn and the drivers print to the process's stderr as they look for adapters, and have no switch for it. */
import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importInstalled } from './installed.ts';

const STDERR = 2;

/** Runs `work`, and gives its result with what native code printed meanwhile. */
export type Capture = <T>(work: () => T) => [T, string];

const NO_CAPTURE: Capture = (work) => [work(), ''];

function openNamelessFile(): number | undefined {
  const path = join(tmpdir(), `isobit-${crypto.randomUUID()}`);
  try {
    const file = openSync(path, 'wx+', 0o600);
    rmSync(path);
    return file;
  } catch {
    return undefined;
  }
}

/** Node cannot point a descriptor elsewhere, so this needs the C library, through an optional package. */
export async function loadCapture(): Promise<Capture> {
  if (process.platform === 'win32') return NO_CAPTURE;
  const koffi = await importInstalled<typeof import('koffi')>('koffi').catch(() => undefined);
  if (!koffi) return NO_CAPTURE;
  const own = koffi.load(null);
  const [dup, dup2, close] = ['dup(int)', 'dup2(int, int)', 'close(int)'].map((call) =>
    own.func(`int ${call}`),
  );
  return (work) => {
    const file = openNamelessFile();
    if (file === undefined) return NO_CAPTURE(work);
    const original = dup(STDERR);
    try {
      if (original >= 0) dup2(file, STDERR);
      const result = work();
      const printed = Buffer.alloc(fstatSync(file).size);
      readSync(file, printed, 0, printed.length, 0);
      return [result, printed.toString()];
    } finally {
      closeSync(file);
      if (original >= 0) {
        dup2(original, STDERR);
        close(original);
      }
    }
  };
}
