import { readNpy, type NpyArray } from '@isobit/npy';

export interface NamedArray extends NpyArray {
  /** For messages. */
  readonly name: string;
}

export const namedArray = (bytes: Uint8Array, name: string): NamedArray => ({
  name,
  ...readNpy(bytes, name),
});
