import { InputError, IsobitError } from '@isobit/ir';
import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { openPath } from './node-source.ts';
import type { ByteSource, Draft, DraftOptions, Piece } from './types.ts';

const MOST_OPEN_FILES = 128;

function statIfPresent(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}

function isWritable(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Refuses to replace a folder, a device or an input. */
function checkReplaced(folder: string, { owns, inputs }: DraftOptions): void {
  const read = inputs.map(statIfPresent);
  for (const name of fs.readdirSync(folder).filter(owns)) {
    const old = statIfPresent(join(folder, name));
    if (old && !old.isFile()) throw new Error(`${name} is there, and is not a file`);
    if (old && read.some((input) => input?.ino === old.ino && input.dev === old.dev))
      throw new Error(`${name} is also an input`);
  }
}

/** A folder from which files can be renamed into `folder`: outside it, if that can be. */
function stagingParent(folder: string, isGuest = false): string {
  const parent = dirname(folder);
  const own = statIfPresent(folder);
  if (!own) return stagingParent(parent, true);
  if (!own.isDirectory()) throw new Error(`${folder} is a file, not a folder`);
  fs.accessSync(folder, fs.constants.W_OK);
  return !isGuest && statIfPresent(parent)?.dev === own.dev && isWritable(parent) ? parent : folder;
}

export async function draftAtPath(path: string, options: DraftOptions): Promise<Draft> {
  try {
    if (path === '') throw new Error('expected the name of a folder');
    const exists = fs.existsSync(path);
    const folder = exists ? fs.realpathSync(path) : resolve(path);
    const parent = stagingParent(folder, options.isGuest);
    if (exists) checkReplaced(folder, options);
    const staging = fs.mkdtempSync(join(parent, `.${basename(folder).slice(0, 64)}.`));
    return new PathDraft(path, folder, staging, options.owns);
  } catch (cause) {
    throw new InputError(`cannot write to "${path}": ${(cause as Error).message}`, { cause });
  }
}

/** Writes are synchronous: they only reach the page cache, which costs less than a trip to a thread. */
class PathDraft implements Draft {
  readonly #shown: string;
  readonly #folder: string;
  readonly #staging: string;
  readonly #owns: DraftOptions['owns'];
  readonly #names: string[] = [];
  readonly #open = new Map<string, number>();
  /** Set while the staging folder has the only copy of earlier files. */
  #holdsEarlier = false;

  constructor(shown: string, folder: string, staging: string, owns: DraftOptions['owns']) {
    this.#shown = shown;
    this.#folder = folder;
    this.#staging = staging;
    this.#owns = owns;
  }

  async create(name: string): Promise<void> {
    const mode = statIfPresent(join(this.#folder, name))?.mode;
    this.#attempt(() =>
      fs.closeSync(fs.openSync(join(this.#staging, name), 'wx', mode && mode | 0o600)),
    );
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
    return openPath(join(this.#staging, name));
  }

  /** No signal handler runs in between. The manifest comes last, so it is the first to leave. */
  async commit(): Promise<void> {
    const [folder, staging] = [this.#folder, this.#staging];
    const moved: [from: string, to: string][] = [];
    const move = (from: string, to: string): void => {
      fs.renameSync(from, to);
      moved.push([from, to]);
    };
    this.#attempt(() => {
      for (const name of this.#open.keys()) this.#release(name);
      fs.mkdirSync(folder, { recursive: true });
      const isLast = (name: string): number => Number(name === this.#names.at(-1));
      const earlier = fs.readdirSync(folder).filter(this.#owns);
      this.#holdsEarlier = true;
      try {
        for (const [k, name] of earlier.sort((a, b) => isLast(b) - isLast(a)).entries())
          move(join(folder, name), join(staging, `earlier-${k}-${name.slice(0, 64)}`));
        for (const name of this.#names) move(join(staging, name), join(folder, name));
      } catch (error) {
        for (const [from, to] of moved.reverse()) fs.renameSync(to, from);
        this.#holdsEarlier = false;
        throw error;
      }
      this.#holdsEarlier = false;
    });
  }

  async close(): Promise<void> {
    for (const name of this.#open.keys()) this.#release(name);
    if (!this.#holdsEarlier) fs.rmSync(this.#staging, { recursive: true, force: true });
  }

  #descriptor(name: string): number {
    if (!this.#open.has(name)) {
      if (this.#open.size === MOST_OPEN_FILES) this.#release(this.#open.keys().next().value!);
      this.#open.set(name, fs.openSync(join(this.#staging, name), 'r+'));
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
