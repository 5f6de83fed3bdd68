import type { DeviceBuffer, Engine } from '@isobit/engine';
import { u32 } from '@isobit/ir';

/** The least run of bytes that covers all those added. */
class Span {
  start = 0;
  end = 0;

  get isEmpty(): boolean {
    return this.start >= this.end;
  }

  meets(start: number, end: number): boolean {
    return !this.isEmpty && start < this.end && this.start < end;
  }

  add(start: number, end: number): void {
    if (!this.isEmpty) [start, end] = [Math.min(start, this.start), Math.max(end, this.end)];
    [this.start, this.end] = [start, end];
  }

  remove(start: number, end: number): void {
    if (start <= this.start) this.start = Math.max(this.start, end);
    else if (end >= this.end) this.end = Math.min(this.end, start);
  }
}

/**
 * The bytes of a buffer or texture, which start as zeros. Offsets and sizes are in bytes, and are
 * multiples of four.
 *
 * Kernels take uniforms and counts from the host, so memory that may hold them has a mirror there.
 * What the host writes then goes to the device only once something there needs it.
 */
export class Memory {
  readonly #engine: Engine;
  readonly #words: DeviceBuffer<'u32'>;
  readonly #mirror: Uint8Array | undefined;
  /** What the device has written, and what it has not been sent. One of the two is always empty. */
  readonly #stale = new Span();
  readonly #unsent = new Span();
  /** The device's memory is zeroed on first use, unless that overwrites all of it. */
  #isBlank = true;

  constructor(engine: Engine, size: number, isMirrored = false) {
    this.#engine = engine;
    const length = Math.ceil(size / 4);
    this.#words = engine.scratch(u32, length);
    this.#mirror = isMirrored ? new Uint8Array(4 * length) : undefined;
  }

  /** The contents, if the host has them. They change with the next write. */
  known(offset: number, size: number): Uint8Array | undefined {
    if (this.#stale.meets(offset, offset + size)) return undefined;
    if (this.#mirror) return this.#mirror.subarray(offset, offset + size);
    return this.#isBlank ? new Uint8Array(size) : undefined;
  }

  /** A copy of the contents, once the work so far is done. */
  async read(offset: number, size: number): Promise<ArrayBuffer> {
    const known = this.known(offset, size)?.slice();
    if (known) return known.buffer;
    const words = await this.forReading().read(offset / 4, size / 4);
    return words.buffer as ArrayBuffer;
  }

  write(offset: number, bytes: Uint8Array): void {
    const end = offset + bytes.length;
    if (end === offset) return;
    this.#mirror?.set(bytes, offset);
    if (this.#mirror && this.#stale.isEmpty) return this.#unsent.add(offset, end);
    this.#stale.remove(offset, end);
    this.#upload(offset, bytes);
  }

  clear(offset: number, size: number): void {
    if (size === 0 || (this.#isBlank && !this.#mirror)) return;
    this.#engine.fill(this.#forOverwriting(offset, size), 0, offset / 4, size / 4);
    this.#mirror?.fill(0, offset, offset + size);
    this.#stale.remove(offset, offset + size);
  }

  copyFrom(source: Memory, from: number, offset: number, size: number): void {
    if (size === 0) return;
    const range = { from: from / 4, to: offset / 4, length: size / 4 };
    this.#engine.copy(source.forReading(), this.#forOverwriting(offset, size), range);
    const known = this.#mirror && source.known(from, size);
    if (!known) return this.#stale.add(offset, offset + size);
    this.#mirror!.set(known, offset);
    this.#stale.remove(offset, offset + size);
  }

  /** Brings the device up to date. That ends the engine's batch, so a submit does it first. */
  send(): void {
    if (this.#unsent.isEmpty) return;
    const { start, end } = this.#unsent;
    this.#unsent.remove(start, end);
    this.#upload(start, this.#mirror!.subarray(start, end));
  }

  forReading(): DeviceBuffer<'u32'> {
    return this.#forOverwriting(0, 0);
  }

  /** For work that may change any of these bytes. */
  forWriting(offset: number, size: number): DeviceBuffer<'u32'> {
    const words = this.forReading();
    this.#stale.add(offset, offset + size);
    return words;
  }

  dispose(): void {
    this.#words.dispose();
  }

  #forOverwriting(offset: number, size: number): DeviceBuffer<'u32'> {
    this.send();
    this.#zeroAround(offset, size);
    return this.#words;
  }

  #zeroAround(offset: number, size: number): void {
    if (!this.#isBlank) return;
    this.#isBlank = false;
    this.#engine.fill(this.#words, 0, 0, offset / 4);
    this.#engine.fill(this.#words, 0, (offset + size) / 4);
  }

  #upload(offset: number, given: Uint8Array): void {
    const bytes = given.byteOffset % 4 === 0 ? given : given.slice();
    this.#zeroAround(offset, bytes.length);
    this.#words.write(
      new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4),
      offset / 4,
    );
  }
}
