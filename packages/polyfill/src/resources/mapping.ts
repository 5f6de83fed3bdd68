import { operationError } from '../base/errors.ts';

/** The part of a buffer that the host holds, and the pieces of it that the program has been given. */
export class Mapping {
  readonly offset: number;
  readonly isWritable: boolean;
  readonly #size: number;
  readonly #data: ArrayBuffer;
  readonly #pieces: { start: number; end: number; piece: ArrayBuffer }[] = [];

  constructor(offset: number, data: ArrayBuffer, isWritable: boolean) {
    this.offset = offset;
    this.isWritable = isWritable;
    this.#size = data.byteLength;
    this.#data = data;
  }

  piece(offset: number, size: number): ArrayBuffer {
    const [start, end] = [offset - this.offset, offset - this.offset + size];
    if (offset % 8 !== 0) throw operationError(`offset must be a multiple of 8, not ${offset}`);
    if (size % 4 !== 0) throw operationError(`size must be a multiple of 4, not ${size}`);
    const range = `bytes ${offset} to ${offset + size}`;
    if (start < 0 || end > this.#size) throw operationError(`${range} are not all mapped`);
    if (this.#pieces.some((other) => start < other.end && other.start < end))
      throw operationError(`${range} overlap a range that was already given out`);
    const piece = size > 0 && size === this.#size ? this.#data : this.#data.slice(start, end);
    this.#pieces.push({ start, end, piece });
    return piece;
  }

  /** Takes the pieces away from the program, and gives what each held with its place in the buffer. */
  close(): [offset: number, bytes: Uint8Array][] {
    return this.#pieces.flatMap(({ start, end, piece }) => {
      // The program may have sent it to a worker, which we cannot forbid as a browser does.
      if (piece.byteLength < end - start) return [];
      return [[this.offset + start, new Uint8Array(structuredClone(piece, { transfer: [piece] }))]];
    });
  }
}
