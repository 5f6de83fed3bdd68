import { openTile, wholeTile } from '@isobit/io/stitch/open-tile';
import {
  IMAGE_NAME,
  namesBeside,
  SERIES,
  seriesNames,
  spellingsOf,
  tileNames,
} from '@isobit/io/stitch/tile-names';
import { InputError } from '@isobit/ir';
import { type FileBytes, type ImageFile, type TileImage, type TileSource } from '@isobit/stitch';
import { closeSync, openSync, readSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { note } from '../terminal.ts';
import { unreadable } from './input.ts';

const MOST_KEPT_FILES = 10_000;

/** Keeps no descriptor, since a scan may have more files than a process may hold open. */
function bytesOf(path: string, size: number): FileBytes {
  return {
    size,
    read(start, length) {
      const bytes = new Uint8Array(Math.max(Math.min(length, size - start), 0));
      let descriptor: number | undefined;
      try {
        descriptor = openSync(path, 'r');
        return bytes.subarray(
          0,
          bytes.length && readSync(descriptor, bytes, 0, bytes.length, start),
        );
      } catch (error) {
        return unreadable(path)(error as NodeJS.ErrnoException);
      } finally {
        if (descriptor !== undefined) closeSync(descriptor);
      }
    },
  };
}

/** The images in a folder, by their paths within it. */
export class TileFolder implements TileSource {
  names: readonly string[] = [];
  /** The time spent on reading and decoding. */
  readingMs = 0;
  readonly #folder: string;
  readonly #opened = new Map<string, ImageFile>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  async list(pattern?: string): Promise<void> {
    this.names = await tileNames((depth) => this.#imagesIn('', depth), pattern, note);
    if (this.names.length > 0) return;
    const other = (await readdir(this.#folder)).find((name) => name[0] !== '.');
    const found = other === undefined ? 'nothing' : `only others, such as ${other}`;
    throw new InputError(
      `${this.#folder}: expected .tif, .png, .jpg or .bmp files, found ${found}`,
    );
  }

  namesBeside(listed: readonly string[]): Promise<string[]> {
    return namesBeside((depth) => this.#imagesIn('', depth), listed);
  }

  /** The tiles are the images of this one file. */
  async listSeries(name: string): Promise<void> {
    const { series = 1 } = await this.open(name);
    if (series === 1) {
      throw new InputError(
        `${this.pathOf(name)}: expected the folder that holds the tiles, an OME-TIFF of several, or a file of shifts or positions`,
      );
    }
    this.names = seriesNames(name, series);
  }

  /** Hidden files are left out, since macOS leaves one beside every file on a shared disk. */
  async #imagesIn(prefix: string, depth: number): Promise<string[]> {
    const folder = join(this.#folder, prefix);
    const lists: string[][] = [];
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(unreadable(folder))) {
      const [name, isImage] = [prefix + entry.name, IMAGE_NAME.test(entry.name)];
      if (entry.name[0] === '.' || entry.name === '__MACOSX') continue;
      const path = this.pathOf(name);
      const found =
        isImage && entry.isSymbolicLink() ? await stat(path).catch(unreadable(path)) : entry;
      if (isImage && found.isFile()) lists.push([name]);
      else if (depth > 0 && found.isDirectory())
        lists.push(await this.#imagesIn(`${name}/`, depth - 1));
    }
    return lists.flat();
  }

  pathOf(name: string): string {
    const path = name.replace(SERIES, '');
    return isAbsolute(path) ? path : join(this.#folder, path);
  }

  /** The name under which a listed file is found. */
  async find(listed: string): Promise<string | undefined> {
    for (const name of spellingsOf(listed))
      if (await stat(this.pathOf(name)).catch(() => undefined)) return name;
    return undefined;
  }

  async bytesIn(names: readonly string[]): Promise<number> {
    let bytes = 0;
    for (const path of new Set(names.map((name) => this.pathOf(name))))
      bytes += (await stat(path).catch(unreadable(path))).size;
    return bytes;
  }

  async open(name: string): Promise<ImageFile> {
    const file = this.#opened.get(name) ?? (await this.#timed(() => this.#openAnew(name)));
    if (this.#opened.size < MOST_KEPT_FILES) this.#opened.set(name, file);
    return { ...file, read: (plane) => this.#timed(() => file.read(plane)) };
  }

  async read(name: string): Promise<TileImage> {
    return wholeTile(await this.open(name));
  }

  async #openAnew(name: string): Promise<ImageFile> {
    const path = this.pathOf(name);
    const { size } = await stat(path).catch(unreadable(path));
    return openTile(bytesOf(path, size), name, path);
  }

  async #timed<R>(work: () => Promise<R>): Promise<R> {
    const start = performance.now();
    return work().finally(() => (this.readingMs += performance.now() - start));
  }
}
