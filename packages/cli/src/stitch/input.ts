import { InputError } from '@isobit/ir';
import {
  decodeImage,
  MOST_SHIFT_BYTES,
  readShifts,
  type ReadShiftsOptions,
  type Shift,
  type TileImage,
  type TileSource,
} from '@isobit/stitch';
import { createReadStream } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';

export const IMAGE_NAME = /\.(tiff?|png)$/i;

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

/** The images in a folder. */
export class TileFolder implements TileSource {
  names: readonly string[] = [];
  bytes = 0;
  /** The time spent on reading and decoding. */
  readingMs = 0;
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Hidden files are left out, since macOS leaves one beside every file on a shared disk. */
  async list(): Promise<void> {
    const entries = (await readdir(this.#folder).catch(unreadable(this.#folder))).filter(
      (name) => name[0] !== '.',
    );
    const names = [];
    for (const name of entries.filter((entry) => IMAGE_NAME.test(entry))) {
      const found = await stat(this.pathOf(name)).catch(unreadable(this.pathOf(name)));
      if (!found.isFile()) continue;
      names.push(name);
      this.bytes += found.size;
    }
    this.names = names;
    if (names.length > 0) return;
    const found = entries.length === 0 ? 'nothing' : `only others, such as ${entries[0]}`;
    throw new InputError(`${this.#folder}: expected .tif, .tiff or .png files, found ${found}`);
  }

  pathOf(name: string): string {
    return join(this.#folder, name);
  }

  async read(name: string): Promise<TileImage> {
    const [path, start] = [this.pathOf(name), performance.now()];
    const image = await decodeImage(await readFile(path).catch(unreadable(path)), path);
    this.readingMs += performance.now() - start;
    return image;
  }
}

export async function readShiftFile(
  path: string,
  decimal: ReadShiftsOptions['decimal'],
): Promise<Shift[]> {
  if (IMAGE_NAME.test(path))
    throw new InputError(`${path}: expected the folder that holds the tiles, or a file of shifts`);
  const name = path === '-' ? 'standard input' : path;
  const collect = async (): Promise<Buffer> => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      if ((bytes += chunk.length) > MOST_SHIFT_BYTES)
        throw new InputError(`${name} is longer than the limit of ${MOST_SHIFT_BYTES} bytes`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
  return readShifts(await collect().catch(unreadable(path)), { name, decimal });
}
