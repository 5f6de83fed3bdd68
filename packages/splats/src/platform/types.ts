/** A file that can be read anywhere. It holds nothing open between reads. */
export interface ByteSource {
  readonly name: string;
  readonly size: number;
  /** Fills `into`, which must not reach past the end. */
  read(into: Uint8Array, position: number): Promise<void>;
}

export type Piece = Uint8Array | Uint32Array;

/** The files in a folder. A name may have subfolders, with `/` after each. */
export interface Folder {
  /** What is directly in a subfolder (`'a/'`), or in the folder itself (`''`). */
  list(subfolder: string): Promise<string[]>;
  open(name: string): Promise<ByteSource>;
}

/** A set of new files, which replace nothing until `commit`. */
export interface Draft {
  /** Where the files will go, as it is now. */
  readonly target: Folder;
  create(name: string, size: number): Promise<void>;
  /** Writes `pieces` end to end. They may be reused once this is done. */
  write(name: string, position: number, pieces: readonly Piece[]): Promise<void> | void;
  /** Ends the writing of a file, and gives it back for reading. */
  finish(name: string): Promise<ByteSource>;
  /**
   * Removes `earlier` in order, and puts the new files in place in the order of their creation. A
   * manifest leaves first and comes last, so that no mixture of two scenes has one.
   */
  commit(earlier: readonly string[]): Promise<void>;
  /** Removes whatever was not committed. */
  close(): Promise<void>;
}

/** Bytes that wait outside memory. They go when this is closed or collected. */
export interface ScratchStore {
  /** Each write starts where the last one ended. A read stays within one write. */
  write(bytes: Uint8Array, position: number): void;
  read(into: Uint8Array, position: number): Promise<void>;
  close(): void;
}
