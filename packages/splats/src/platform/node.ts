export { draftAtPath } from './node-draft.ts';
export { listFolder, openPath } from './node-source.ts';

/** Node's `DecompressionStream` would unpack hundreds of megabytes ahead of its reader. */
export async function* gunzip(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [{ pipeline }, { createGunzip }] = await Promise.all([
    import('node:stream'),
    import('node:zlib'),
  ]);
  yield* pipeline(blocks, createGunzip({ chunkSize: 1 << 17 }), () => {});
}
