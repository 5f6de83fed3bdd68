/** Names plain data by its contents, quickly enough to do for each kernel of a cold start. */

/** Where a line was written differs between machines, and changes no code. */
const PLACE = 'at';

const [OPEN_LIST, OPEN_RECORD, CLOSE, TEXT, NUMBER, OTHER] = [1, 2, 3, 4, 5, 6];

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);
/** A routine stands in a kernel once for each call. */
const ofRoutines = new WeakMap<object, string>();

class Hasher {
  #low = 0x243f6a88;
  #high = 0x13198a2e;

  /** A round can be undone, so two inputs that differ in one word never collide. */
  word(word: number): void {
    const low = Math.imul(this.#low ^ word, 0x2c1b3c6d);
    const high = Math.imul(this.#high + (low ^ (low >>> 15)), 0x297a2d39);
    this.#high = high ^ (high >>> 13);
    this.#low = (((low << 11) | (low >>> 21)) + this.#high) | 0;
  }

  text(text: string): void {
    this.word((text.length << 3) | TEXT);
    for (let k = 0; k < text.length; k += 2)
      this.word(text.charCodeAt(k) | (text.charCodeAt(k + 1) << 16));
  }

  value(value: unknown): void {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') {
      double[0] = value;
      this.word(NUMBER);
      this.word(halves[0]);
      return this.word(halves[1]);
    }
    if (typeof value !== 'object' || value === null) {
      this.word(OTHER);
      return this.text(String(value));
    }
    if (Array.isArray(value)) {
      this.word(OPEN_LIST);
      for (let k = 0; k < value.length; k++) this.value(value[k]);
    } else this.#fields(value as Record<string, unknown>);
    this.word(CLOSE);
  }

  #fields(record: Record<string, unknown>): void {
    this.word(OPEN_RECORD);
    for (const key in record) {
      const field = record[key];
      if (field === undefined || key === PLACE) continue;
      this.text(key);
      this.value(key === 'routine' ? ofRoutine(field as object) : field);
    }
  }

  toString(): string {
    return `${(this.#low >>> 0).toString(36)}.${(this.#high >>> 0).toString(36)}`;
  }
}

function ofRoutine(routine: object): string {
  if (!ofRoutines.has(routine)) ofRoutines.set(routine, fingerprintOf(routine));
  return ofRoutines.get(routine)!;
}

/** Sixty-four bits, against accidents. Whoever can choose a program's kernels has no need of a collision. */
export function fingerprintOf(data: unknown): string {
  const hasher = new Hasher();
  hasher.value(data);
  return String(hasher);
}

export function checksumOf(bytes: Uint8Array): string {
  const hasher = new Hasher();
  for (let k = 0; k < bytes.length; k += 4)
    hasher.word(bytes[k] | (bytes[k + 1] << 8) | (bytes[k + 2] << 16) | (bytes[k + 3] << 24));
  hasher.word(bytes.length);
  return String(hasher);
}
