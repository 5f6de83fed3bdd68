/** NumPy's archives: a zip of `.npy` files. */
import { InputError } from '@isobit/ir';
import { unzipSync, zipSync, type UnzipFileFilter, type Unzipped } from 'fflate';
import type { NpyArray } from './array.ts';
import { readNpy } from './read.ts';
import { writeNpy } from './write.ts';

const MOST_ARRAY_BYTES = 0x80000000;
const EXTENSION = '.npy';

export interface Npz {
  readonly names: readonly string[];
  /** Only an array that is asked for is unpacked, so the others may be of any type. */
  read(name: string): NpyArray;
}

export const isNpz = (bytes: Uint8Array): boolean => bytes[0] === 0x50 && bytes[1] === 0x4b;

/** `file` starts each error message. */
export function openNpz(bytes: Uint8Array, file = 'the .npz file'): Npz {
  const unzip = (filter: UnzipFileFilter): Unzipped => {
    try {
      return unzipSync(bytes, { filter });
    } catch (error) {
      throw new InputError(
        `${file}: the archive is damaged or cut short: ${(error as Error).message}`,
      );
    }
  };
  const sizes = new Map<string, number>();
  unzip(({ name, originalSize }) => {
    // macOS adds a file of its own beside each one that it zips.
    if (name.endsWith(EXTENSION) && !name.startsWith('__MACOSX/'))
      sizes.set(name.slice(0, -EXTENSION.length), originalSize);
    return false;
  });
  const names = [...sizes.keys()];
  if (names.length === 0) throw new InputError(`${file}: the archive holds no .npy array`);
  return {
    names,
    read(name) {
      if (!sizes.has(name))
        throw new InputError(`${file} has no array "${name}": it holds ${names.join(', ')}`);
      if (sizes.get(name)! > MOST_ARRAY_BYTES)
        throw new InputError(`${file}:${name} is past the limit of 2 GiB`);
      const entry = name + EXTENSION;
      return readNpy(unzip((each) => each.name === entry)[entry], `${file}:${name}`);
    },
  };
}

/** As `numpy.savez` would, but with a fixed date, so that the bytes repeat. */
export function writeNpz(arrays: Readonly<Record<string, NpyArray>>): Uint8Array {
  const entries = Object.entries(arrays).map(([name, array]) => [
    name + EXTENSION,
    writeNpy(array),
  ]);
  return zipSync(Object.fromEntries(entries), { level: 0, mtime: new Date(1980, 0, 1, 12) });
}
