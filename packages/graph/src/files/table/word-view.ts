const EACH_BYTE = 0x01010101;

/** Reads a block of text four bytes at a time. */
export class WordView {
  private bytes: Uint8Array = new Uint8Array(0);
  private view: DataView = new DataView(this.bytes.buffer);
  /** The last place at which a whole word starts. */
  private lastWord = -4;

  over(bytes: Uint8Array): this {
    if (bytes === this.bytes) return this;
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.lastWord = bytes.length - 4;
    return this;
  }

  /** Up to four bytes from `at`, with zeros from `end` on. */
  wordAt(at: number, end: number): number {
    const word = at <= this.lastWord ? this.view.getInt32(at, true) : this.tailAt(at);
    return end - at < 4 ? word & ~(-1 << (8 * (end - at))) : word;
  }

  /** The first blank, control byte or delimiter. Gives `start` if the whole words end first. */
  endOfCell(start: number, delimiter: number): number {
    const { view, lastWord } = this;
    const delimiters = Math.imul(delimiter, EACH_BYTE);
    for (let at = start; at <= lastWord; at += 4) {
      const word = view.getInt32(at, true);
      const unlike = word ^ delimiters;
      const found = (((word - 0x21212121) & ~word) | ((unlike - EACH_BYTE) & ~unlike)) & 0x80808080;
      if (found !== 0) return at + ((31 - Math.clz32(found ^ (found - 1))) >> 3);
    }
    return start;
  }

  private tailAt(at: number): number {
    return this.bytes.subarray(at).reduceRight((word, byte) => (word << 8) | byte, 0);
  }
}
