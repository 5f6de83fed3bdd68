import { InputError } from '@isobit/ir';
import { randomUUID } from 'node:crypto';
import { constants, rmSync, type Stats } from 'node:fs';
import { access, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

const statIfPresent = (path: string): Promise<Stats | undefined> =>
  stat(path).catch(() => undefined);

/** Refuses, before any work is done, an output that cannot be written or would replace an input. */
export async function checkOutput(path: string | undefined, ...inputs: string[]): Promise<void> {
  if (path === undefined) return;
  const existing = await statIfPresent(path);
  if (path === '' || existing?.isDirectory() || /[/\\]$/.test(path)) {
    throw new InputError(`cannot write "${path}": expected the name of a file, not of a folder`);
  }
  for (const input of await Promise.all(inputs.map(statIfPresent))) {
    if (existing?.isFile() && input?.ino === existing.ino && input.dev === existing.dev) {
      throw new InputError(`cannot write ${path}: it is also the input`);
    }
  }
  if (existing && !existing.isFile()) return;
  await access(join(dirname(path), '/'), constants.W_OK).catch(() => {
    throw new InputError(
      `cannot write ${path}: the folder ${dirname(path)} is missing or not writable`,
    );
  });
}

/** Writes beside `path` and then renames, so that a failure or an interrupt leaves an earlier file whole. */
export async function writeOutput(
  path: string,
  content: string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  const existing = await statIfPresent(path);
  // A pipe or a device must be written to, not replaced.
  if (existing && !existing.isFile()) return writeFile(path, content);

  const destination = existing ? await realpath(path) : path;
  const aside = join(
    dirname(destination),
    `.${basename(destination).slice(0, 64)}.${randomUUID()}`,
  );
  const interrupt = (signal: NodeJS.Signals): void => {
    rmSync(aside, { force: true });
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    await writeFile(aside, content, { flag: 'wx', mode: existing?.mode });
    await rename(aside, destination);
  } catch (cause) {
    await rm(aside, { force: true });
    throw new Error(`cannot write ${path}: ${(cause as Error).message}`, { cause });
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

/** A header and `count` lines, in pieces large enough to write efficiently. */
export function* textLines(
  header: string,
  count: number,
  line: (index: number) => string,
): Generator<string> {
  let piece = `${header}\n`;
  for (let index = 0; index < count; index++) {
    piece += `${line(index)}\n`;
    if (piece.length < 0x10000) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
