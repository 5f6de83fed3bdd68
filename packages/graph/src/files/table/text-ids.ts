import { decode, decodeExactly, mebibytes, Problem, quote } from '@isobit/tables';
import { MAX_ID_BYTES, MAX_NODES } from '../limits.ts';
import type { WordView } from './word-view.ts';

/** A record is an index, a length in bytes, and the bytes in words that are padded with zeros. */
const HEAD_WORDS = 2;
const SLOT_WORDS = 4;
const SHORT_BYTES = 11;
const SHORT_RECORD_WORDS = HEAD_WORDS + 3;
const MULTIPLIER = 0x9e3779b1;

const recordWords = (bytes: number): number => HEAD_WORDS + ((bytes + 3) >> 2);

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

/** The distinct ids, as records. */
class DistinctIds {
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
 * Gives each distinct id an index. With millions of ids, cache misses set the pace. So look-ups are
 * resolved in batches, whose misses overlap, and a short id is held in its slot, which saves one.
 *
 * A slot is the index plus one, and a key of three words. A short id's key is its bytes, with its
 * length in the last byte. A long id's is its hash, its length, and the start of its record, negated.
 */
export class TextIds {
  readonly distinct = new DistinctIds();
  /** Open addressing. */
  private slots = new Int32Array(1024 * SLOT_WORDS);
  /** No file can be made to collide in advance. The indices do not depend on it. */
  private readonly seed = (Math.random() * 0x7fffffff) | 0;
  /** The records of the queued long ids, after room for that of a short one. */
  private queue: Int32Array = new Int32Array(4096);
  private queued = 0;
  private queuedWords = SHORT_RECORD_WORDS;
  /** As slots, but each starts with its hash, and a long id's record is in the queue. */
  private readonly keys: Int32Array;
  private readonly lines: Int32Array;
  private readonly indices: Int32Array;

  constructor(batchSize: number) {
    this.keys = new Int32Array(batchSize * SLOT_WORDS);
    this.lines = new Int32Array(batchSize);
    this.indices = new Int32Array(batchSize);
  }

  enqueue(source: WordView, start: number, end: number, line: number): void {
    const length = end - start;
    const { keys } = this;
    const key = SLOT_WORDS * this.queued;
    this.lines[this.queued++] = line;
    if (length > SHORT_BYTES) return this.enqueueLong(source, start, end, key);
    const a = source.wordAt(start, end);
    const b = length > 4 ? source.wordAt(start + 4, end) : 0;
    const c = (length > 8 ? source.wordAt(start + 8, end) : 0) | (length << 24);
    keys[key] = this.hashOf(a, b, c);
    keys[key + 1] = a;
    keys[key + 2] = b;
    keys[key + 3] = c;
  }

  /** The indices of the queued ids, valid until the next call. */
  resolve(): Int32Array {
    const { queued, indices, keys } = this;
    this.prefetch();
    let { slots } = this;
    for (let i = 0; i < queued; i++) {
      const key = SLOT_WORDS * i;
      const a = keys[key + 1];
      const b = keys[key + 2];
      const c = keys[key + 3];
      const mask = slots.length - 1;
      let slot = keys[key] & mask;
      while (slots[slot] !== 0) {
        if (slots[slot + 1] === a && slots[slot + 2] === b) {
          const last = slots[slot + 3];
          if (c > 0 ? last === c : last < 0 && this.isSameRecord(-last, -c)) break;
        }
        slot = (slot + SLOT_WORDS) & mask;
      }
      indices[i] = slots[slot] - 1;
      if (slots[slot] !== 0) continue;
      indices[i] = this.insert(slot, a, b, c, this.lines[i]);
      slots = this.slots;
    }
    this.queued = 0;
    this.queuedWords = SHORT_RECORD_WORDS;
    return indices;
  }

  private enqueueLong(source: WordView, start: number, end: number, key: number): void {
    const record = this.queuedWords;
    const length = end - start;
    this.queuedWords += recordWords(length);
    if (this.queuedWords > this.queue.length) this.queue = withRoom(this.queue, this.queuedWords);
    const { queue, keys } = this;
    let hash = this.seed;
    queue[record + 1] = length;
    for (let at = start, next = record + HEAD_WORDS; at < end; at += 4)
      hash = mixed(hash, (queue[next++] = source.wordAt(at, end)));
    keys[key] = this.hashOf(hash, length, 0);
    keys[key + 1] = hash;
    keys[key + 2] = length;
    keys[key + 3] = -record;
  }

  private hashOf(a: number, b: number, c: number): number {
    return mixed(mixed(mixed(mixed(this.seed, a), b), c), 0) << 2;
  }

  /** Brings each id's likely slot and record into the cache. Only loops this tight keep many loads in flight. */
  private prefetch(): void {
    const { queued, indices, keys, slots } = this;
    const { records } = this.distinct;
    const mask = slots.length - 1;
    for (let i = 0; i < queued; i++) indices[i] = slots[keys[i << 2] & mask];
    if (this.queuedWords === SHORT_RECORD_WORDS) return;
    for (let i = 0; i < queued; i++) {
      const key = SLOT_WORDS * i;
      let slot = keys[key] & mask;
      while (slots[slot] !== 0 && slots[slot + 1] !== keys[key + 1])
        slot = (slot + SLOT_WORDS) & mask;
      indices[i] = slots[slot + 3] < 0 ? -slots[slot + 3] : 0;
    }
    for (let i = 0; i < queued; i++) indices[i] = records[indices[i]] ^ records[indices[i] + 5];
  }

  private isSameRecord(stored: number, queued: number): boolean {
    const { queue } = this;
    const { records } = this.distinct;
    const words = recordWords(queue[queued + 1]);
    let word = HEAD_WORDS;
    while (word < words && records[stored + word] === queue[queued + word]) word++;
    return word === words;
  }

  private insert(slot: number, a: number, b: number, c: number, line: number): number {
    const { slots, distinct, queue } = this;
    if (distinct.count === MAX_NODES)
      throw new Problem(`more nodes than the limit of ${MAX_NODES}`);
    const record = Math.max(-c, 0);
    if (c > 0) {
      queue[1] = c >> 24;
      queue[2] = a;
      queue[3] = b;
      queue[4] = c & 0xffffff;
    }
    requireReadable(queue, record, line);
    const start = distinct.add(queue, record, recordWords(queue[record + 1]));
    slots[slot] = distinct.count;
    slots[slot + 1] = a;
    slots[slot + 2] = b;
    slots[slot + 3] = c > 0 ? c : -start;
    if (2 * SLOT_WORDS * distinct.count > slots.length) this.growSlots();
    return distinct.count - 1;
  }

  private growSlots(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(old.length * 2));
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (old[from] === 0) continue;
      let slot = this.hashOf(old[from + 1], old[from + 2], Math.max(old[from + 3], 0)) & mask;
      while (slots[slot] !== 0) slot = (slot + SLOT_WORDS) & mask;
      for (let word = 0; word < SLOT_WORDS; word++) slots[slot + word] = old[from + word];
    }
  }
}

function mixed(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, MULTIPLIER);
  return product ^ (product >>> 15);
}

function requireReadable(queue: Int32Array, record: number, line: number): void {
  let isPlain = true;
  for (let at = 0; at < queue[record + 1] && isPlain; at++) {
    const byte = (queue[record + HEAD_WORDS + (at >> 2)] >>> (8 * at)) & 255;
    isPlain = byte >= 32 && byte < 127;
  }
  if (isPlain) return;
  const id = decodeExactly(bytesOf(queue, record), line);
  if (/[^\P{Cc}\t\r\n]|\uFEFF/u.test(id)) {
    throw new Problem(`the id ${quote(id)} holds an invisible character`, line);
  }
}
