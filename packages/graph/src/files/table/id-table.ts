import { doubled, type Fields } from '../fields.ts';
import { MAX_ID_BYTES, MAX_NODES, mebibytes } from '../limits.ts';
import { nodesWithIds, type Nodes } from '../node-ids.ts';
import { Problem, quote } from '../problem.ts';
import { decode, decodeExactly } from '../text.ts';

/** Numbers below this index a table of at most 64 MiB. All other ids are hashed. */
const DIRECT_LIMIT = 1 << 24;
const ZERO = 48;

/** Numbers nodes in the order of their first appearance. Ids are equal when their bytes are. */
export class IdTable {
  count = 0;
  /** Node + 1 by number, or 0. */
  private direct: Int32Array = new Int32Array(1024);
  /** Open addressing, with pairs of node + 1 and hash. */
  private slots = new Int32Array(2048);
  private hashed = 0;
  /** No file can be made to collide in advance. The numbering does not depend on it. */
  private readonly seed = (Math.random() * 0x7fffffff) | 0;
  private bytes = new Uint8Array(4096);
  private offsets: Int32Array = new Int32Array(1024);

  nodeOf(fields: Fields, field: number): number {
    const number = fields.integers[field];
    const start = fields.starts[field];
    if (
      number < 0 ||
      number >= DIRECT_LIMIT ||
      (fields.bytes[start] === ZERO && fields.ends[field] > start + 1)
    ) {
      return this.hashedNodeOf(fields, start, fields.ends[field]);
    }
    if (number >= this.direct.length)
      this.direct = doubled(this.direct, 1 << (32 - Math.clz32(number)));
    const known = this.direct[number];
    if (known !== 0) return known - 1;
    this.direct[number] = this.count + 1;
    return this.add(fields, start, fields.ends[field]);
  }

  get allAreSmallNumbers(): boolean {
    return this.hashed === 0;
  }

  finish(): Nodes {
    const offsets = this.offsets.slice(0, this.count + 1);
    return storedIds(this.bytes.slice(0, offsets[this.count]), offsets);
  }

  private hashedNodeOf(fields: Fields, start: number, end: number): number {
    const source = fields.bytes;
    let hash = this.seed;
    for (let at = start; at < end; at++) {
      hash = Math.imul(hash ^ source[at], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (; slots[slot] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot + 1] === hash && this.equals(slots[slot] - 1, source, start, end))
        return slots[slot] - 1;
    }
    requireReadable(fields, start, end);
    slots[slot] = this.count + 1;
    slots[slot + 1] = hash;
    if (++this.hashed * 4 > slots.length) this.growSlots();
    return this.add(fields, start, end);
  }

  private equals(node: number, source: Uint8Array, start: number, end: number): boolean {
    const { bytes } = this;
    let stored = this.offsets[node];
    if (this.offsets[node + 1] - stored !== end - start) return false;
    for (let at = start; at < end; at++) if (bytes[stored++] !== source[at]) return false;
    return true;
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

  private add({ bytes: source, line }: Fields, start: number, end: number): number {
    let length = this.offsets[this.count];
    const needed = length + end - start;
    if (this.count === MAX_NODES)
      throw new Problem(`more nodes than the limit of ${MAX_NODES}`, line);
    if (needed > MAX_ID_BYTES)
      throw new Problem(`the ids take more than the limit of ${mebibytes(MAX_ID_BYTES)}`, line);
    if (needed > this.bytes.length) {
      const larger = new Uint8Array(Math.min(2 * needed, MAX_ID_BYTES));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    if (this.count + 1 === this.offsets.length) this.offsets = doubled(this.offsets);
    const { bytes } = this;
    for (let at = start; at < end; at++) bytes[length++] = source[at];
    this.offsets[this.count + 1] = length;
    return this.count++;
  }
}

function storedIds(bytes: Uint8Array, offsets: Int32Array): Nodes {
  return nodesWithIds(offsets.length - 1, (node) =>
    decode(bytes.subarray(offsets[node], offsets[node + 1])),
  );
}

function requireReadable(fields: Fields, start: number, end: number): void {
  const { bytes, line } = fields;
  if (start === end) throw fields.unexpected('both a source and a target');
  let at = start;
  while (at < end && bytes[at] >= 32 && bytes[at] < 127) at++;
  if (at === end) return;
  const id = decodeExactly(bytes.subarray(start, end), line);
  if (/[^\P{Cc}\t\r\n]|\uFEFF/u.test(id))
    throw new Problem(`the id ${quote(id)} holds an invisible character`, line);
}
