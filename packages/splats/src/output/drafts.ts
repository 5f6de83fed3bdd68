import { draftAtPath } from '#platform';
import { InputError } from '@isobit/ir';
import { bytesOf, openBytes } from '../files/bytes.ts';
import type { Draft, DraftOptions } from '../platform/types.ts';

/** A folder's path (in Node), a directory handle (in a browser), or a map to fill with the files. */
export type SceneOutput = string | FileSystemDirectoryHandle | Map<string, Uint8Array>;

function draftInMap(target: Map<string, Uint8Array>, { owns }: DraftOptions): Draft {
  const files = new Map<string, Uint8Array>();
  return {
    create: async (name, size) => void files.set(name, new Uint8Array(size)),
    write(name, position, pieces) {
      let at = position;
      for (const piece of pieces) {
        files.get(name)!.set(bytesOf(piece), at);
        at += piece.byteLength;
      }
    },
    finish: (name) => openBytes(files.get(name)!),
    async commit() {
      for (const name of target.keys()) if (owns(name)) target.delete(name);
      for (const [name, bytes] of files) target.set(name, bytes);
    },
    close: async () => {},
  };
}

async function draftInDirectory(
  target: FileSystemDirectoryHandle,
  { owns }: DraftOptions,
): Promise<Draft> {
  const stagingName = `isobit-${crypto.randomUUID()}`;
  const staging = await target.getDirectoryHandle(stagingName, { create: true });
  const names = new Set<string>();
  const open = new Map<string, FileSystemWritableFileStream>();
  const writable = async (
    folder: FileSystemDirectoryHandle,
    name: string,
  ): Promise<FileSystemWritableFileStream> =>
    (await folder.getFileHandle(name, { create: true })).createWritable();
  const finished = async (name: string): Promise<File> => {
    await open.get(name)?.close();
    open.delete(name);
    return (await staging.getFileHandle(name)).getFile();
  };
  return {
    async create(name, size) {
      names.add(name);
      open.set(name, await writable(staging, name));
      await open.get(name)!.truncate(size);
    },
    write: (name, position, pieces) =>
      open.get(name)!.write({
        type: 'write',
        position,
        data: new Blob([...pieces] as BlobPart[]),
      }),
    finish: async (name) => openBytes(await finished(name)),
    // A writable replaces its file only when it is closed, so all are filled before any is.
    async commit() {
      for (const name of names) {
        const file = await finished(name);
        open.set(name, await writable(target, name));
        await open.get(name)!.write(file);
      }
      for (const name of names) await open.get(name)!.close();
      open.clear();
      const stale = [];
      for await (const name of target.keys()) if (owns(name) && !names.has(name)) stale.push(name);
      for (const name of stale) await target.removeEntry(name);
    },
    async close() {
      await Promise.allSettled([...open.values()].map((stream) => stream.abort()));
      await target.removeEntry(stagingName, { recursive: true });
    },
  };
}

export async function openDraft(output: SceneOutput, options: DraftOptions): Promise<Draft> {
  if (typeof output === 'string') return draftAtPath(output, options);
  if (output instanceof Map) return draftInMap(output, options);
  if (output?.kind === 'directory') return draftInDirectory(output, options);
  throw new InputError('expected a path, a directory handle or a Map to write to');
}
