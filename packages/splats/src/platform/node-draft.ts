import { InputError, IsobitError } from '@isobit/ir';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { commitDraft, makeDraftFolder, recoverFolder, removeIfEmpty } from './node-commit.ts';
import { listFolder, openPath } from './node-source.ts';
import type { ByteSource, Draft, Folder, Piece } from './types.ts';

const MOST_OPEN_FILES = 128;

function statIfPresent(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}

const refusal = (path: string, problem: string, cause?: unknown): InputError =>
  new InputError(`cannot write to "${path}": ${problem}`, { cause });

const identityOf = ({ dev, ino }: fs.Stats): string => `${dev} ${ino}`;

/** `inputs` are the paths of the files that are being read. */
export async function draftAtPath(path: string, inputs: readonly string[]): Promise<Draft> {
  try {
    if (path === '') throw new Error('expected the name of a folder');
    const folder = resolve(path);
    if (statIfPresent(folder)?.isDirectory() === false)
      throw new Error(`${path} is a file, not a folder`);
    const firstMade = fs.mkdirSync(folder, { recursive: true });
    await recoverFolder(folder);
    return new PathDraft(path, folder, firstMade, inputs);
  } catch (cause) {
    throw refusal(path, (cause as Error).message, cause);
  }
}

/** Writes are synchronous: they only reach the page cache, which costs less than a trip to a thread. */
class PathDraft implements Draft {
  readonly target: Folder;
  readonly #shown: string;
  readonly #folder: string;
  /** The outermost folder that was not there before. */
  readonly #firstMade: string | undefined;
  readonly #draft: string;
  readonly #inputs: ReadonlySet<string>;
  readonly #names: string[] = [];
  readonly #open = new Map<string, number>();

  constructor(
    shown: string,
    folder: string,
    firstMade: string | undefined,
    inputs: readonly string[],
  ) {
    this.target = {
      list: (subfolder) => listFolder(join(folder, subfolder)),
      open: (name) => openPath(join(folder, name)),
    };
    this.#shown = shown;
    this.#folder = folder;
    this.#firstMade = firstMade;
    this.#draft = makeDraftFolder(folder);
    this.#inputs = new Set(inputs.flatMap((path) => statIfPresent(path) ?? []).map(identityOf));
  }

  async create(name: string): Promise<void> {
    const mode = this.#checkReplaced(name)?.mode;
    this.#attempt(() => {
      fs.mkdirSync(dirname(this.#staged(name)), { recursive: true });
      fs.closeSync(fs.openSync(this.#staged(name), 'wx', mode && mode | 0o600));
    });
    this.#names.push(name);
  }

  write(name: string, position: number, pieces: readonly Piece[]): void {
    this.#attempt(() => {
      const descriptor = this.#descriptor(name);
      let done = fs.writevSync(descriptor, pieces, position);
      // A write that stops short gives its reason only when it is carried on.
      let start = 0;
      for (const piece of pieces) {
        const end = start + piece.byteLength;
        while (done < end)
          done += fs.writeSync(descriptor, piece, done - start, end - done, position + done);
        start = end;
      }
    });
  }

  async finish(name: string): Promise<ByteSource> {
    this.#attempt(() => this.#release(name));
    return openPath(this.#staged(name));
  }

  async commit(earlier: readonly string[]): Promise<void> {
    for (const name of earlier) this.#checkReplaced(name);
    this.#attempt(() => {
      for (const name of this.#open.keys()) this.#release(name);
      const [first] = this.#names;
      if (this.#names.length === 1 && earlier.length === 0)
        fs.renameSync(this.#staged(first), join(this.#folder, first));
      else commitDraft(this.#folder, this.#draft, earlier, this.#names);
    });
  }

  async close(): Promise<void> {
    for (const name of this.#open.keys()) this.#release(name);
    fs.rmSync(this.#draft, { recursive: true, force: true });
    const outermost = this.#firstMade;
    for (let made = this.#folder; outermost && made.startsWith(outermost); made = dirname(made))
      removeIfEmpty(made);
  }

  #staged(name: string): string {
    return join(this.#draft, 'new', name);
  }

  /** Refuses to replace a folder, a device or an input. */
  #checkReplaced(name: string): fs.Stats | undefined {
    const old = statIfPresent(join(this.#folder, name));
    if (old && !old.isFile()) throw refusal(this.#shown, `${name} is there, and is not a file`);
    if (old && this.#inputs.has(identityOf(old)))
      throw refusal(this.#shown, `${name} is also an input`);
    return old;
  }

  #descriptor(name: string): number {
    if (!this.#open.has(name)) {
      if (this.#open.size === MOST_OPEN_FILES) this.#release(this.#open.keys().next().value!);
      this.#open.set(name, fs.openSync(this.#staged(name), 'r+'));
    }
    return this.#open.get(name)!;
  }

  #release(name: string): void {
    const descriptor = this.#open.get(name);
    this.#open.delete(name);
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (cause) {
      const { code, message } = cause as NodeJS.ErrnoException;
      const reason = code === 'ENOSPC' ? 'the disk is full' : message;
      throw new IsobitError(`cannot write to "${this.#shown}": ${reason}`, { cause });
    }
  }
}
