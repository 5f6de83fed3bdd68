import { decode, decodeExactly, doubled, mebibytes, Problem, type Fields } from '@isobit/tables';
import { MAX_ID_BYTES } from '../limits.ts';

/** The cells of one column, end to end. */
export class ByteStrings {
  count = 0;
  private bytes = new Uint8Array(256);
  private offsets: Int32Array = new Int32Array(64);

  /** A cell that the row lacks is empty. */
  push({ bytes: source, starts, ends, count, line }: Fields, field: number): void {
    const [start, end] = field < count ? [starts[field], ends[field]] : [0, 0];
    let length = this.offsets[this.count];
    if (length + end - start > this.bytes.length) this.reserve(length + end - start);
    if (++this.count === this.offsets.length) this.offsets = doubled(this.offsets);
    const { bytes } = this;
    let bits = 0;
    for (let at = start; at < end; at++) bits |= bytes[length++] = source[at];
    if (bits > 127) decodeExactly(source.subarray(start, end), line);
    this.offsets[this.count] = length;
  }

  get isBlank(): boolean {
    return this.offsets[this.count] === 0;
  }

  /** Undefined for an empty cell. */
  text(index: number): string | undefined {
    if (!(index < this.count)) return undefined;
    return decode(this.bytes.subarray(this.offsets[index], this.offsets[index + 1])) || undefined;
  }

  private reserve(needed: number): void {
    if (needed > MAX_ID_BYTES) {
      throw new Problem(
        `a column takes more than the limit of ${mebibytes(MAX_ID_BYTES)} (--no-attributes leaves it out)`,
      );
    }
    const larger = new Uint8Array(Math.min(2 * needed, MAX_ID_BYTES));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}
