/** A file that can be read anywhere. It holds nothing open between reads. */
export interface ByteSource {
  readonly name: string;
  readonly size: number;
  /** Fills `into`, which must not reach past the end. */
  read(into: Uint8Array, position: number): Promise<void>;
}

export type Piece = Uint8Array | Uint32Array;

/** A set of new files, which replace nothing until `commit`. */
export interface Draft {
  create(name: string, size: number): Promise<void>;
  /** Writes `pieces` end to end. They may be reused once this is done. */
  write(name: string, position: number, pieces: readonly Piece[]): Promise<void> | void;
  /** Ends the writing of a file, and gives it back for reading. */
  finish(name: string): Promise<ByteSource>;
  /** Puts the files in place in the order of their creation, and removes an earlier scene's. */
  commit(): Promise<void>;
  /** Removes whatever was not committed. */
  close(): Promise<void>;
}

export interface DraftOptions {
  /** Whether a name belongs to this kind of output, so that such a file may be replaced or removed. */
  readonly owns: (name: string) => boolean;
  /** The names of the files that are being read. */
  readonly inputs: readonly string[];
  /** Whether the folder is other files' home, and not made for this output. */
  readonly isGuest?: boolean;
}
