import { decode, decodeExactly, doubled, mebibytes, Problem, quote } from '@isobit/tables';
import { MAX_ID_BYTES, MAX_NODES } from '../limits.ts';

/** A list of byte strings, end to end. */
class ByteStrings {
  count = 0;
  bytes = new Uint8Array(4096);
  offsets: Int32Array = new Int32Array(1024);

  push(source: Uint8Array, start: number, end: number): void {
    let length = this.offsets[this.count];
    const needed = length + end - start;
    if (needed > this.bytes.length) this.reserve(needed);
    if (++this.count === this.offsets.length) this.offsets = doubled(this.offsets);
    const { bytes } = this;
    for (let at = start; at < end; at++) bytes[length++] = source[at];
    this.offsets[this.count] = length;
  }

  equals(index: number, source: Uint8Array, start: number, end: number): boolean {
    const { bytes } = this;
    let stored = this.offsets[index];
    if (this.offsets[index + 1] - stored !== end - start) return false;
    for (let at = start; at < end; at++) if (bytes[stored++] !== source[at]) return false;
    return true;
  }

  text(index: number): string {
    return decode(this.bytes.subarray(this.offsets[index], this.offsets[index + 1]));
  }

  private reserve(needed: number): void {
    if (needed > MAX_ID_BYTES) {
      throw new Problem(`the ids take more than the limit of ${mebibytes(MAX_ID_BYTES)}`);
    }
    const larger = new Uint8Array(Math.min(2 * needed, MAX_ID_BYTES));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}

/**
 * Gives each distinct id an index. Look-ups are queued and resolved in batches, because with
 * millions of ids each costs three cache misses, and only a tight loop lets those overlap.
 */
export class TextIds {
  readonly distinct = new ByteStrings();
  /** Open addressing, with pairs of index + 1 and hash. */
  private slots = new Int32Array(2048);
  /** No file can be made to collide in advance. The indices do not depend on it. */
  private readonly seed = (Math.random() * 0x7fffffff) | 0;
  private readonly queue = new ByteStrings();
  private readonly hashes: Int32Array;
  private readonly lines: Float64Array;
  private readonly indices: Int32Array;

  constructor(batchSize: number) {
    this.hashes = new Int32Array(batchSize);
    this.lines = new Float64Array(batchSize);
    this.indices = new Int32Array(batchSize);
  }

  enqueue(source: Uint8Array, start: number, end: number, line: number): void {
    let hash = this.seed;
    for (let at = start; at < end; at++) {
      hash = Math.imul(hash ^ source[at], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    this.hashes[this.queue.count] = hash;
    this.lines[this.queue.count] = line;
    this.queue.push(source, start, end);
  }

  /** The indices of the queued ids, valid until the next call. */
  resolve(): Int32Array {
    const { queue, indices, hashes, slots } = this;
    const { bytes, offsets } = this.distinct;
    const { count } = queue;
    // These three loops only bring each id's likely slot, offset and bytes into the cache.
    for (let i = 0; i < count; i++) indices[i] = slots[(hashes[i] << 1) & (slots.length - 1)];
    for (let i = 0; i < count; i++) indices[i] = offsets[Math.max(indices[i] - 1, 0)];
    for (let i = 0; i < count; i++) indices[i] = bytes[indices[i]];
    for (let i = 0; i < count; i++) indices[i] = this.indexOfQueued(i);
    queue.count = 0;
    return indices;
  }

  private indexOfQueued(position: number): number {
    const { slots, distinct } = this;
    const { bytes, offsets } = this.queue;
    const hash = this.hashes[position];
    const start = offsets[position];
    const end = offsets[position + 1];
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (; slots[slot] !== 0; slot = (slot + 2) & mask) {
      const index = slots[slot] - 1;
      if (slots[slot + 1] === hash && distinct.equals(index, bytes, start, end)) return index;
    }
    if (distinct.count === MAX_NODES)
      throw new Problem(`more nodes than the limit of ${MAX_NODES}`);
    requireReadable(bytes, start, end, this.lines[position]);
    distinct.push(bytes, start, end);
    slots[slot] = distinct.count;
    slots[slot + 1] = hash;
    if (distinct.count * 4 > slots.length) this.growSlots();
    return distinct.count - 1;
  }

  private growSlots(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(old.length * 2));
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === 0) continue;
      let slot = (old[from + 1] << 1) & mask;
      while (slots[slot] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
  }
}

function requireReadable(bytes: Uint8Array, start: number, end: number, line: number): void {
  let at = start;
  while (at < end && bytes[at] >= 32 && bytes[at] < 127) at++;
  if (at === end) return;
  const id = decodeExactly(bytes.subarray(start, end), line);
  if (/[^\P{Cc}\t\r\n]|\uFEFF/u.test(id)) {
    throw new Problem(`the id ${quote(id)} holds an invisible character`, line);
  }
}
