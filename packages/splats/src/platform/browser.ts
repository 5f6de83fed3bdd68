import { InputError } from '@isobit/ir';
import type { ByteSource, Draft, ScratchStore } from './types.ts';

export async function openPath(path: string): Promise<ByteSource> {
  throw new InputError(`${path}: a browser cannot open a path; pass a File, a Blob or bytes`);
}

export async function listFolder(_path: string): Promise<string[]> {
  return [];
}

export async function draftAtPath(path: string, _inputs: readonly string[]): Promise<Draft> {
  throw new InputError(
    `${path}: a browser cannot write to a path; pass a directory handle or a Map`,
  );
}

/** A browser moves blobs to its disk when they are many. */
export function openScratch(): ScratchStore {
  const [blobs, starts]: [Blob[], number[]] = [[], []];
  return {
    write(bytes, position) {
      blobs.push(new Blob([bytes as BlobPart]));
      starts.push(position);
    },
    async read(into, position) {
      let k = 0;
      for (let step = 1 << 30; step > 0; step >>= 1) if (starts[k + step] <= position) k += step;
      const from = position - starts[k];
      into.set(new Uint8Array(await blobs[k].slice(from, from + into.length).arrayBuffer()));
    },
    close: () => void blobs.splice(0),
  };
}

/** The WebP library fetches its own WebAssembly. */
export async function webpModule(_file: string): Promise<WebAssembly.Module | undefined> {
  return undefined;
}

export async function* gunzip(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const iterator = blocks[Symbol.asyncIterator]();
  const packed = new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  // Safari's streams are not iterable.
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}
