import { InputError } from '@isobit/ir';
import { readFile } from 'node:fs/promises';

export const readInput = (path: string): Promise<Uint8Array> =>
  readFile(path).catch((error: Error) => {
    throw new InputError(`cannot read ${path}: ${error.message}`);
  });
