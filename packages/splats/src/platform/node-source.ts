import { InputError } from '@isobit/ir';
import { closeSync, fstatSync, openSync, read, type Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { ByteSource } from './types.ts';

const readAt = /* @__PURE__ */ promisify(read);

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  EACCES: 'no permission to read it',
};

async function readUnchanged(
  path: string,
  first: Stats,
  into: Uint8Array,
  position: number,
): Promise<void> {
  const descriptor = openSync(path, 'r');
  try {
    let done = 0;
    for (let more = true; more && done < into.length;) {
      const { bytesRead } = await readAt(
        descriptor,
        into,
        done,
        into.length - done,
        position + done,
      );
      done += bytesRead;
      more = bytesRead > 0;
    }
    const { size, mtimeMs } = fstatSync(descriptor);
    if (done < into.length || size !== first.size || mtimeMs !== first.mtimeMs)
      throw new Error('the file changed while it was being read');
  } finally {
    closeSync(descriptor);
  }
}

export function listFolder(path: string): Promise<string[]> {
  return readdir(path).catch(() => []);
}

export async function openPath(path: string): Promise<ByteSource> {
  const fail = ({ code = '', message }: { code?: string; message: string }): never => {
    throw new InputError(`${path}: ${REASONS[code] ?? message}`);
  };
  const stats = await stat(path).catch(fail);
  if (stats.isDirectory()) fail({ message: 'expected a file, found a folder' });
  if (!stats.isFile()) fail({ message: 'expected a file, since a pipe cannot be read twice' });
  return {
    name: path,
    size: stats.size,
    read: (into, position) => readUnchanged(path, stats, into, position).catch(fail),
  };
}
