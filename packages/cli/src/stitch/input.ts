import { InputError } from '@isobit/ir';
import { MOST_TEXT_BYTES } from '@isobit/stitch';
import { createReadStream } from 'node:fs';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EACCES: 'no permission to read it',
  EISDIR: 'expected a file, found a folder',
};

export const unreadable =
  (path: string) =>
  (error: NodeJS.ErrnoException): never => {
    throw error.code ? new InputError(`${path}: ${REASONS[error.code] ?? error.message}`) : error;
  };

export const nameOf = (path: string): string => (path === '-' ? 'standard input' : path);

/** A file of shifts or of positions. */
export function readListFile(path: string): Promise<Uint8Array> {
  const collect = async (): Promise<Buffer> => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      if ((bytes += chunk.length) > MOST_TEXT_BYTES)
        throw new InputError(
          `${nameOf(path)} is longer than the limit of ${MOST_TEXT_BYTES} bytes`,
        );
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
  return collect().catch(unreadable(path));
}
