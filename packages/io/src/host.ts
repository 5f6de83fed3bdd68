/** What the command line and the playground each supply in their own way. */

/** Tells the user what was assumed, skipped or doubted. */
export type Note = (text: string) => void;

export interface Host {
  /** The contents of a file that the user named. */
  read(name: string): Promise<Uint8Array>;
  readonly note: Note;
}
