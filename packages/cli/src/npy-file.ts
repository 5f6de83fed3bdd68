import { InputError } from '@isobit/ir';
import { readNpy, type NpyArray } from '@isobit/npy';
import { readFile } from 'node:fs/promises';

export interface NamedArray extends NpyArray {
  /** For messages. */
  readonly name: string;
}

export async function loadArray(name: string): Promise<NamedArray> {
  const bytes = await readFile(name).catch((error: Error) => {
    throw new InputError(`cannot read ${name}: ${error.message}`);
  });
  return { name, ...readNpy(bytes, name) };
}
