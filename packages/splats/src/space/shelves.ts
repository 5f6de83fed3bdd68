import { openScratch } from '#platform';
import { bytesOf } from '../files/bytes.ts';
import type { ScratchStore } from '../platform/types.ts';

const MOST_HELD_BYTES = 16 << 20;

function storeInMemory(size: number): ScratchStore {
  const held = new Uint8Array(size);
  return {
    write: (bytes, position) => held.set(bytes, position),
    read: async (into, position) => into.set(held.subarray(position, position + into.length)),
    close() {},
  };
}

/** Numbered runs of bytes, which wait outside memory unless they are few. */
export class Shelves {
  readonly #store: ScratchStore;
  /** For each shelf, the start and the end of each piece. */
  readonly #pieces: number[][] = [];
  readonly #sizes: number[] = [];
  #end = 0;

  constructor(mostBytes: number) {
    this.#store = mostBytes <= MOST_HELD_BYTES ? storeInMemory(mostBytes) : openScratch();
  }

  add(shelf: number, data: ArrayBufferView): void {
    if (data.byteLength === 0) return;
    this.#store.write(bytesOf(data), this.#end);
    (this.#pieces[shelf] ??= []).push(this.#end, (this.#end += data.byteLength));
    this.#sizes[shelf] = this.size(shelf) + data.byteLength;
  }

  size(shelf: number): number {
    return this.#sizes[shelf] ?? 0;
  }

  /** What a shelf holds, in order, as much at a time as fits in `buffer`. */
  async *read<T extends Float32Array | Uint8Array>(shelf: number, buffer: T): AsyncGenerator<T> {
    const [pieces, bytes] = [this.#pieces[shelf] ?? [], bytesOf(buffer)];
    let filled = 0;
    for (let k = 0; k < pieces.length; k += 2) {
      for (let at = pieces[k]; at < pieces[k + 1];) {
        const part = bytes.subarray(filled, filled + pieces[k + 1] - at);
        await this.#store.read(part, at);
        at += part.length;
        filled = (filled + part.length) % bytes.length;
        if (filled === 0) yield buffer;
      }
    }
    if (filled > 0) yield buffer.subarray(0, filled / buffer.BYTES_PER_ELEMENT) as T;
  }

  close(): void {
    this.#store.close();
  }
}
