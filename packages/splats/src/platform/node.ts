import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';

export { draftAtPath } from './node-draft.ts';
export { openPath } from './node-source.ts';

export function listFolder(path: string): Promise<string[]> {
  return readdir(path).catch(() => []);
}

/** Node's `DecompressionStream` would unpack hundreds of megabytes ahead of its reader. */
export function gunzip(blocks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  return pipeline(blocks, createGunzip({ chunkSize: 1 << 17 }), () => {});
}

/** Web Crypto would copy the bytes first. */
export async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  return createHash('sha256').update(bytes).digest();
}
