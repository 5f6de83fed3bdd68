import { COPY_DST, MAP_MODE_READ, MAP_READ } from './flags.ts';
import type { Heap, Piece } from './memory.ts';

const SMALLEST_BYTES = 256;
/** Larger reads take several staging buffers, as mappable memory is scarce in one piece. */
const LARGEST_BYTES = 0x2000000;
const MOST_IDLE_BYTES = 0x4000000;
const MOST_IDLE_BUFFERS = 32;

/** Reads device memory through a pool of staging buffers. */
export class Readback {
  readonly #device: GPUDevice;
  readonly #heap: Heap;
  readonly #idle: GPUBuffer[] = [];

  constructor(device: GPUDevice, heap: Heap) {
    this.#device = device;
    this.#heap = heap;
  }

  /** Submits the copies before it returns, so later commands cannot change what is read. */
  async read(pieces: Iterable<Piece>, words: number): Promise<Uint32Array<ArrayBuffer>> {
    const result = new Uint32Array(words);
    const encoder = this.#device.createCommandEncoder();
    const parts: { staging: GPUBuffer; into: Uint32Array }[] = [];
    for (const { buffer, offset, words: size, done } of pieces) {
      for (let at = 0; at < size; at += LARGEST_BYTES / 4) {
        const into = result.subarray(done + at, done + Math.min(at + LARGEST_BYTES / 4, size));
        const staging = this.#take(into.byteLength);
        encoder.copyBufferToBuffer(buffer, 4 * (offset + at), staging, 0, into.byteLength);
        parts.push({ staging, into });
      }
    }
    this.#device.queue.submit([encoder.finish()]);
    await Promise.all(parts.map(({ staging, into }) => this.#drain(staging, into)));
    return result;
  }

  async #drain(staging: GPUBuffer, into: Uint32Array): Promise<void> {
    try {
      await staging.mapAsync(MAP_MODE_READ, 0, into.byteLength);
      into.set(new Uint32Array(staging.getMappedRange(0, into.byteLength)));
      staging.unmap();
    } catch (error) {
      this.#heap.destroy(staging);
      throw error;
    }
    this.#idle.push(staging);
    while (this.#idle.length > MOST_IDLE_BUFFERS || this.#idleBytes() > MOST_IDLE_BYTES) {
      this.#heap.destroy(this.#idle.shift()!);
    }
  }

  #idleBytes(): number {
    return this.#idle.reduce((total, { size }) => total + size, 0);
  }

  #take(bytes: number): GPUBuffer {
    const size = Math.max(1 << (32 - Math.clz32(bytes - 1)), SMALLEST_BYTES);
    const position = this.#idle.findLastIndex((buffer) => buffer.size === size);
    if (position >= 0) return this.#idle.splice(position, 1)[0];
    return this.#heap.create('isobit staging', size, MAP_READ | COPY_DST);
  }
}
