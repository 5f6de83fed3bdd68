import { Problem } from './problem.ts';

export function openPath(_path: string): AsyncIterable<Uint8Array> {
  throw new Problem('a browser cannot open a path; pass a File, a Blob, bytes or a byte stream');
}
