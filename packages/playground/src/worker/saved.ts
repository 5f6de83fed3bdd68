import type { Note } from '@isobit/io/host';

type Piece = string | Uint8Array;
export type Contents = Piece | Iterable<Piece> | AsyncIterable<Piece>;

export interface Saved {
  readonly name: string;
  readonly contents: Blob;
  readonly notes: readonly string[];
}

/** Each piece becomes a blob at once, since a writer may use its memory again, and blobs can go to disk. */
export async function saved(
  name: string,
  write: (note: Note) => Contents | Promise<Contents>,
): Promise<Saved> {
  const [notes, parts]: [string[], Blob[]] = [[], []];
  const contents = await write((text) => void notes.push(text));
  const isWhole = typeof contents === 'string' || contents instanceof Uint8Array;
  for await (const piece of isWhole ? [contents] : contents)
    parts.push(new Blob([piece as BlobPart]));
  return { name, contents: new Blob(parts), notes };
}

/** A page can save only one file, so a folder's are zipped. */
export async function zipped(files: ReadonlyMap<string, Uint8Array>): Promise<Uint8Array> {
  const { zipSync } = await import('fflate');
  return zipSync(Object.fromEntries(files), { level: 0 });
}
