import { InputError } from '@isobit/ir';
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  rmSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs';
import { access, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';

type Piece = string | Uint8Array;
type Content = Piece | Iterable<Piece> | AsyncIterable<Piece>;

const [STDOUT, STDERR] = [1, 2];
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** In BigInt, since NTFS's file ids have 64 bits and collide as doubles. */
const statIfPresent = (path: string): Promise<BigIntStats | undefined> =>
  stat(path, { bigint: true }).catch(() => undefined);

const isSameFile = (a: BigIntStats, b?: BigIntStats): boolean =>
  a.ino === b?.ino && a.dev === b.dev;

const reasonOf = ({ code, message }: NodeJS.ErrnoException): string =>
  code === 'ENOSPC' ? 'the disk is full' : message;

/** Makes a failed write to stdout end the run with a message. */
export function guardStandardStreams(): void {
  // Node ignores a write to a file that stops short, as the one that fills the disk does.
  if (fstatSync(STDOUT).isFile()) {
    // oxlint-disable-next-line no-underscore-dangle
    process.stdout._write = (chunk, _, done) => {
      try {
        writeFileSync(STDOUT, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
  }
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early, which is no failure of ours.
    if (error.code === 'EPIPE') return;
    console.error(`isobit: cannot write to standard output: ${reasonOf(error)}`);
    process.exit(1);
  });
  // A message that cannot be shown is no reason to lose the result.
  process.stderr.on('error', () => {});
}

/** Refuses, before any work is done, an output that cannot be written or would replace an input. */
export async function checkOutput(path: string | undefined, ...inputs: string[]): Promise<void> {
  if (path === undefined) return;
  const existing = await statIfPresent(path);
  if (path === '' || existing?.isDirectory() || /[/\\]$/.test(path)) {
    throw new InputError(`cannot write "${path}": expected the name of a file, not of a folder`);
  }
  if (existing && !existing.isFile()) return;
  if (existing) {
    for (const input of await Promise.all(inputs.map(statIfPresent))) {
      if (isSameFile(existing, input))
        throw new InputError(`cannot write ${path}: it is also the input`);
    }
    if (descriptorOf(path, existing) !== undefined) return;
  }
  await access(join(dirname(path), '/'), constants.W_OK).catch(() => {
    throw new InputError(
      `cannot write ${path}: the folder ${dirname(path)} is missing or not writable`,
    );
  });
}

/** The descriptor on which the shell has already opened this file for us, if it has. */
function descriptorOf(path: string, file: BigIntStats): number | undefined {
  const named = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(resolve(path));
  if (named && file.isFile()) return Number(named[1]);
  // Windows gives every pipe and device the id zero.
  if (file.ino === 0n) return undefined;
  return [STDOUT, STDERR].find((open) => isSameFile(file, fstatSync(open, { bigint: true })));
}

/** Replaces a file only once the new one is whole. A pipe, a device or an open stream is written to. */
export async function writeOutput(path: string, content: Content): Promise<void> {
  const pieces = typeof content === 'string' || content instanceof Uint8Array ? [content] : content;
  const existing = await statIfPresent(path);
  const descriptor = existing && descriptorOf(path, existing);
  try {
    if (descriptor !== undefined) await writeTo(descriptor, pieces);
    else if (existing && !existing.isFile()) await writeFile(path, pieces);
    else await replace(existing ? await realpath(path) : path, pieces, existing?.mode);
  } catch (cause) {
    // What the content itself throws is not about this file.
    if (!(cause instanceof Error && 'syscall' in cause)) throw cause;
    throw new Error(`cannot write ${path}: ${reasonOf(cause as NodeJS.ErrnoException)}`, { cause });
  }
}

async function writeTo(descriptor: number, pieces: Exclude<Content, Piece>): Promise<void> {
  const stream = { [STDOUT]: process.stdout, [STDERR]: process.stderr }[descriptor];
  for await (const piece of pieces) {
    if (stream) {
      const error = await new Promise((done) => stream.write(piece, done));
      if ((error as NodeJS.ErrnoException | null)?.code === 'EPIPE') return;
      if (error) throw error;
    } else {
      writeFileSync(descriptor, piece);
      // Signals are handled only between turns of the event loop.
      await new Promise(setImmediate);
    }
  }
}

/** Writes beside `path` and then renames, so that a failure or an interrupt leaves an earlier file whole. */
async function replace(
  path: string,
  pieces: Exclude<Content, Piece>,
  mode?: bigint,
): Promise<void> {
  const aside = join(dirname(path), `.${basename(path).slice(0, 64)}.${crypto.randomUUID()}`);
  const discard = (): void => rmSync(aside, { force: true });
  const interrupt = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  process.once('exit', discard);
  for (const signal of INTERRUPTS) process.once(signal, interrupt);
  try {
    const descriptor = openSync(aside, 'wx', mode === undefined ? mode : Number(mode));
    await writeTo(descriptor, pieces).finally(() => closeSync(descriptor));
    await rename(aside, path);
  } finally {
    discard();
    process.off('exit', discard);
    for (const signal of INTERRUPTS) process.off(signal, interrupt);
  }
}

/** Waits for the reader after each piece, so that a long result is never all in memory. */
export const printPieces = (pieces: Iterable<string>): Promise<void> => writeTo(STDOUT, pieces);
