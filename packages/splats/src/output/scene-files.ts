import { digest } from '@isobit/engine';
import type { SplatFile, SplatTags } from '../files/splat-file.ts';
import type { PassOptions } from '../grid/passes.ts';
import type { ByteSource, Draft } from '../platform/types.ts';
import { openDraft, type SceneOutput } from './drafts.ts';
import { Losses, type Clamped } from './losses.ts';
import { Ownership, type SceneKind } from './ownership.ts';

export interface WriteOptions extends PassOptions {
  /** False leaves out the spherical harmonics, and keeps the plain colour. */
  readonly sh?: boolean;
}

export interface WrittenScene {
  /**
   * The SHA-256 of the SHA-256s of each MiB of each file, in the order of `files`. A scene's id
   * comes likewise from the other files and the rest of the manifest.
   */
  readonly digest: string;
  readonly files: readonly { readonly name: string; readonly size: number }[];
  readonly clamped: Readonly<Clamped>;
  /** What a user should be told about what the format could not hold. */
  readonly warnings: readonly string[];
}

/** Web Crypto hashes only what is in memory whole, and several such pieces at a time. */
const PIECE_BYTES = 1 << 20;
const PIECES_AT_ONCE = 4;

export const textBytes = (text: string): Uint8Array => new TextEncoder().encode(text);

export const jsonBytes = (value: object): Uint8Array =>
  textBytes(`${JSON.stringify(value, null, 2)}\n`);

/** The files of one output while they are being written. */
export class SceneFiles {
  readonly draft: Draft;
  readonly losses = new Losses();
  readonly #ownership: Ownership | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #files: { name: string; size: number }[] = [];
  readonly #pieceHashes: Uint8Array[] = [];
  #sealed = 0;

  constructor(draft: Draft, ownership?: Ownership, signal?: AbortSignal) {
    this.#ownership = ownership;
    this.draft = draft;
    this.#signal = signal;
  }

  get files(): WrittenScene['files'] {
    return this.#files;
  }

  /** For a format whose viewers know of no offset. */
  noteOffset({ offset }: SplatTags, where: string): void {
    if (offset)
      this.losses.note(
        `positions are written from (${offset.join(', ')}), which the format keeps ${where}`,
      );
  }

  /** Makes a file that starts with `head` and has room for `more` bytes. */
  async add(name: string, head: Uint8Array | undefined, more = 0): Promise<void> {
    const size = (head?.length ?? 0) + more;
    await this.#ownership?.claim(name);
    this.#files.push({ name, size });
    await this.draft.create(name, size);
    if (head) await this.draft.write(name, 0, [head]);
  }

  /** Ends the files added so far. Gives the SHA-256 of their pieces' SHA-256s, followed by `extra`. */
  async seal(extra: Uint8Array = new Uint8Array(0)): Promise<string> {
    const pieces: [ByteSource, number][] = [];
    for (; this.#sealed < this.#files.length; this.#sealed++) {
      const source = await this.draft.finish(this.#files[this.#sealed].name);
      for (let at = 0; at < source.size; at += PIECE_BYTES) pieces.push([source, at]);
    }
    const hashes = new Uint8Array(32 * pieces.length);
    const queue = pieces.entries();
    const hashSome = async (): Promise<void> => {
      const buffer = new Uint8Array(PIECE_BYTES);
      for (const [index, [source, at]] of queue) {
        this.#signal?.throwIfAborted();
        const piece = buffer.subarray(0, Math.min(PIECE_BYTES, source.size - at));
        await source.read(piece, at);
        const pairs = (await digest(piece)).match(/../g)!;
        hashes.set(
          pairs.map((pair) => parseInt(pair, 16)),
          32 * index,
        );
      }
    };
    await Promise.all(Array.from({ length: Math.min(PIECES_AT_ONCE, pieces.length) }, hashSome));
    this.#pieceHashes.push(hashes);
    return digest(...this.#pieceHashes, extra);
  }
}

/**
 * Runs `fill`, and only if all of it succeeds replaces what the output held. With no `kind` it is
 * to add one file, which the user has named.
 */
export async function writeFiles(
  output: SceneOutput,
  inputs: readonly SplatFile[],
  { kind, signal }: { readonly kind?: SceneKind; readonly signal?: AbortSignal },
  fill: (files: SceneFiles) => Promise<void>,
): Promise<WrittenScene> {
  const draft = await openDraft(
    output,
    inputs.flatMap(({ name, parts = [] }) => [name, ...parts]),
  );
  const shown = typeof output === 'string' ? `"${output}"` : 'the folder';
  const inspect = async (): Promise<Ownership | undefined> =>
    kind && Ownership.of(draft.target, kind, shown);
  try {
    const files = new SceneFiles(draft, await inspect(), signal);
    await fill(files);
    const written = { digest: await files.seal(), files: files.files };
    const { clamped, warnings } = files.losses;
    // The folder may have changed in the meantime.
    const ownership = await inspect();
    for (const { name } of written.files) await ownership?.claim(name);
    signal?.throwIfAborted();
    await draft.commit(ownership?.earlier ?? []);
    return { ...written, clamped, warnings };
  } finally {
    await draft.close();
  }
}
