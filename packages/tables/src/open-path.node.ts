import { createReadStream } from 'node:fs';
import { Problem } from './problem.ts';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  EISDIR: 'expected a file, found a folder',
  EACCES: 'no permission to read it',
};

export async function* openPath(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* path === '-' ? process.stdin : createReadStream(path, { highWaterMark: 1 << 20 });
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Problem(REASONS[code] ?? message);
  }
}
