import { draftAtPath } from '#platform';
import { InputError } from '@isobit/ir';
import { bytesOf, openBytes } from '../files/bytes.ts';
import { folderOfMap } from '../files/folders.ts';
import type { Draft } from '../platform/types.ts';
import { draftInDirectory } from './directory-draft.ts';

/**
 * A folder's path (in Node), a directory handle (in a browser), or a map to fill with the files.
 * Files are written aside, and moved into place once all are complete. With a directory handle they
 * are then copied, and replace the old ones one by one.
 */
export type SceneOutput = string | FileSystemDirectoryHandle | Map<string, Uint8Array>;

function draftInMap(target: Map<string, Uint8Array>): Draft {
  const files = new Map<string, Uint8Array>();
  return {
    target: folderOfMap(target),
    create: async (name, size) => void files.set(name, new Uint8Array(size)),
    write(name, position, pieces) {
      let at = position;
      for (const piece of pieces) {
        files.get(name)!.set(bytesOf(piece), at);
        at += piece.byteLength;
      }
    },
    finish: (name) => openBytes(files.get(name)!),
    async commit(earlier) {
      for (const name of earlier) target.delete(name);
      for (const [name, bytes] of files) target.set(name, bytes);
    },
    close: async () => {},
  };
}

export async function openDraft(output: SceneOutput, inputs: readonly string[]): Promise<Draft> {
  if (typeof output === 'string') return draftAtPath(output, inputs);
  if (output instanceof Map) return draftInMap(output);
  if (output?.kind === 'directory') return draftInDirectory(output);
  throw new InputError('expected a path, a directory handle or a Map to write to');
}
