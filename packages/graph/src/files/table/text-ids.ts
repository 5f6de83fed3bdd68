import { decode, decodeExactly, mebibytes, Problem, quote } from '@isobit/tables';
import { MAX_ID_BYTES, MAX_NODES } from '../limits.ts';

/** A record is a number, a length in bytes, and the bytes in words that are padded with zeros. */
const HEAD_WORDS = 2;
const MULTIPLIER = 0x9e3779b1;

function withRoom(words: Int32Array, needed: number): Int32Array {
  if (needed <= words.length) return words;
  if (4 * needed > MAX_ID_BYTES)
    throw new Problem(`the ids take more than the limit of ${mebibytes(MAX_ID_BYTES)}`);
  const larger = new Int32Array(Math.min(2 * needed, MAX_ID_BYTES / 4));
  larger.set(words);
  return larger;
}

const bytesOf = (records: Int32Array, record: number): Uint8Array =>
  new Uint8Array(records.buffer, 4 * (record + HEAD_WORDS), records[record + 1]);

/** The distinct ids, as records whose number is their index. */
export class DistinctIds {
  count = 0;
  records: Int32Array = new Int32Array(4096);
  /** From 1, since 0 marks an empty slot. */
  private used = 1;
  private starts: Int32Array = new Int32Array(1024);

  /** Copies a record, and returns where it now starts. */
  add(source: Int32Array, from: number, words: number): number {
    const start = this.used;
    const records = (this.records = withRoom(this.records, (this.used += words)));
    for (let word = 1; word < words; word++) records[start + word] = source[from + word];
    records[start] = this.count;
    this.starts = withRoom(this.starts, this.count + 1);
    return (this.starts[this.count++] = start);
  }

  text(index: number): string {
    return decode(bytesOf(this.records, this.starts[index]));
  }
}

/**
 * Gives each distinct id an index. Look-ups are queued and resolved in batches, because with
 * millions of ids each costs two cache misses, and only a tight loop lets those overlap.
 */
export class TextIds {
  readonly distinct = new DistinctIds();
  /** Open addressing, with pairs of a record's start and its hash. */
  private slots = new Int32Array(2048);
  /** No file can be made to collide in advance. The indices do not depend on it. */
  private readonly seed = (Math.random() * 0x7fffffff) | 0;
  /** Records whose number is their line. */
  private queue: Int32Array = new Int32Array(4096);
  private queued = 0;
  private queuedWords = 0;
  private readonly hashes: Int32Array;
  private readonly indices: Int32Array;
  private source: Uint8Array = new Uint8Array(0);
  private view: DataView = new DataView(this.source.buffer);

  constructor(batchSize: number) {
    this.hashes = new Int32Array(batchSize);
    this.indices = new Int32Array(batchSize);
  }

  enqueue(source: Uint8Array, start: number, end: number, line: number): void {
    if (source !== this.source) {
      this.source = source;
      this.view = new DataView(source.buffer, source.byteOffset, source.length);
    }
    let next = this.queuedWords;
    const needed = next + HEAD_WORDS + ((end - start + 3) >> 2);
    if (needed > this.queue.length) this.queue = withRoom(this.queue, needed);
    const { queue, view } = this;
    queue[next++] = line;
    queue[next++] = end - start;
    let hash = this.seed;
    for (let at = start; at < end; at += 4) {
      let word = 0;
      if (at + 4 <= source.length) word = view.getInt32(at, true);
      else for (let byte = end - 1; byte >= at; byte--) word = (word << 8) | source[byte];
      if (end - at < 4) word &= ~(-1 << (8 * (end - at)));
      queue[next++] = word;
      hash = Math.imul(hash ^ word, MULTIPLIER);
      hash ^= hash >>> 15;
    }
    hash = Math.imul(hash, MULTIPLIER);
    this.hashes[this.queued++] = hash ^ (hash >>> 15);
    this.queuedWords = next;
  }

  /** The indices of the queued ids, valid until the next call. */
  resolve(): Int32Array {
    const { queue, queued, indices, hashes, slots } = this;
    const { records } = this.distinct;
    const mask = slots.length - 1;
    // These three loops only bring each id's likely slot and record into the cache.
    for (let i = 0; i < queued; i++) indices[i] = slots[(hashes[i] << 1) & mask];
    for (let i = 0; i < queued; i++) {
      let slot = (hashes[i] << 1) & mask;
      while (slots[slot] !== 0 && slots[slot + 1] !== hashes[i]) slot = (slot + 2) & mask;
      indices[i] = slots[slot];
    }
    for (let i = 0; i < queued; i++) indices[i] = records[indices[i]] + records[indices[i] + 3];
    for (let i = 0, record = 0; i < queued; i++) {
      const words = HEAD_WORDS + ((queue[record + 1] + 3) >> 2);
      indices[i] = this.indexOfQueued(record, words, hashes[i]);
      record += words;
    }
    this.queued = this.queuedWords = 0;
    return indices;
  }

  private indexOfQueued(record: number, words: number, hash: number): number {
    const { slots, distinct, queue } = this;
    const { records } = distinct;
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (; slots[slot] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot + 1] !== hash) continue;
      const stored = slots[slot];
      let word = 1;
      while (word < words && records[stored + word] === queue[record + word]) word++;
      if (word === words) return records[stored];
    }
    if (distinct.count === MAX_NODES)
      throw new Problem(`more nodes than the limit of ${MAX_NODES}`);
    requireReadable(queue, record);
    slots[slot] = distinct.add(queue, record, words);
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

function requireReadable(queue: Int32Array, record: number): void {
  let isPlain = true;
  for (let at = 0; at < queue[record + 1] && isPlain; at++) {
    const byte = (queue[record + HEAD_WORDS + (at >> 2)] >>> (8 * at)) & 255;
    isPlain = byte >= 32 && byte < 127;
  }
  if (isPlain) return;
  const line = queue[record];
  const id = decodeExactly(bytesOf(queue, record), line);
  if (/[^\P{Cc}\t\r\n]|\uFEFF/u.test(id)) {
    throw new Problem(`the id ${quote(id)} holds an invisible character`, line);
  }
}
