import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';

/** Unpacks gzip beside the calling thread. A failure reaches the reader. */
export function inflate(pieces: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  return pipeline(pieces, createGunzip({ chunkSize: 1 << 17 }), () => {});
}
