import { UnavailableError } from '@isobit/ir';

export { draftAtPath } from './node-draft.ts';
export { openScratch } from './node-scratch.ts';
export { listFolder, openPath } from './node-source.ts';

/** Node's `DecompressionStream` would unpack hundreds of megabytes ahead of its reader. */
export async function* gunzip(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [{ pipeline }, { createGunzip }] = await Promise.all([
    import('node:stream'),
    import('node:zlib'),
  ]);
  yield* pipeline(blocks, createGunzip({ chunkSize: 1 << 17 }), () => {});
}

/** The WebP library ends the process if it gets no memory. */
function requireWasmMemory(): void {
  try {
    void new WebAssembly.Memory({ initial: 1, maximum: 1 });
  } catch (cause) {
    const advice = 'raise "ulimit -v", or set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new UnavailableError(`SOG's WebP codec got no memory: ${advice}`, { cause });
  }
}

/** The WebP library fetches its WebAssembly by URL, which Node cannot do for a file. */
export async function webpModule(file: string): Promise<WebAssembly.Module | undefined> {
  requireWasmMemory();
  const [{ readFile }, { createRequire }] = await Promise.all([
    import('node:fs/promises'),
    import('node:module'),
  ]);
  const path = createRequire(import.meta.url).resolve(`@jsquash/webp/codec/${file}`);
  return WebAssembly.compile(new Uint8Array(await readFile(path)));
}
