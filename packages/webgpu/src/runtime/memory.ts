import type { Allocation } from '@isobit/ir';
import { COPY_DST, COPY_SRC, STORAGE } from './flags.ts';

/** Words in pages, each a `GPUBuffer` that fits one binding. All but the last are full. */
export interface Pages extends Allocation {
  /** No other allocation of its heap ever has the same. A range has that of its whole. */
  readonly id: number;
  readonly pages: readonly GPUBuffer[];
  readonly pageWords: number;
  /** Where it starts in its one page, if it is a range of another allocation. */
  readonly base?: number;
}

/** The id of pages that no caller's dispatch can bind. */
export const UNOWNED = -1;

/** The part of a range that lies in one page. `done` words of the range come before it. */
export interface Piece {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly words: number;
  readonly done: number;
}

export function* piecesOf(allocation: Allocation, offset: number, words: number): Generator<Piece> {
  const { pages, pageWords, base = 0 } = allocation as Pages;
  for (let done = 0; done < words;) {
    const start = (offset + done) % pageWords;
    const size = Math.min(words - done, pageWords - start);
    const buffer = pages[(offset + done - start) / pageWords];
    yield { buffer, offset: base + start, words: size, done };
    done += size;
  }
}

/** Owns every buffer that the back end creates, so that a borrowed device can be left clean. */
export class Heap {
  readonly pageWords: number;
  readonly #device: GPUDevice;
  readonly #live = new Set<GPUBuffer>();
  #retired: GPUBuffer[] = [];
  #allocations = 0;

  constructor(device: GPUDevice, bindingBytes: number) {
    this.#device = device;
    // Whole vectors, so that none straddles two pages.
    this.pageWords = Math.max(Math.floor(bindingBytes / 16), 1) * 4;
  }

  create(label: string, size: number, usage: number): GPUBuffer {
    const buffer = this.#device.createBuffer({ label, size, usage });
    this.#live.add(buffer);
    return buffer;
  }

  destroy(buffer: GPUBuffer): void {
    if (this.#live.delete(buffer)) buffer.destroy();
  }

  /** Marks buffers to be destroyed once the commands now being planned, which may use them, are submitted. */
  retire(buffers: readonly GPUBuffer[]): void {
    this.#retired.push(...buffers);
  }

  /** The buffers retired since it was last called. */
  takeRetired(): GPUBuffer[] {
    return this.#retired.splice(0);
  }

  allocate(words: number): Pages {
    const { pageWords } = this;
    const padded = Math.max(Math.ceil(words / 4), 1) * 4;
    const pages = Array.from({ length: Math.ceil(padded / pageWords) }, (_, page) => {
      const size = 4 * Math.min(pageWords, padded - page * pageWords);
      return this.create('isobit data', size, STORAGE | COPY_SRC | COPY_DST);
    });
    return { id: this.#allocations++, words, pages, pageWords };
  }

  dispose(): void {
    for (const buffer of this.#live) this.destroy(buffer);
  }
}
