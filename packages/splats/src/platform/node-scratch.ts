import { IsobitError } from '@isobit/ir';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ScratchStore } from './types.ts';

const abandoned = /* @__PURE__ */ new FinalizationRegistry<number>(fs.closeSync);

function attempt<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason = code === 'ENOSPC' ? 'the disk is full' : message;
    const cure = 'set TMPDIR to another folder';
    throw new IsobitError(`cannot keep working data in ${tmpdir()}: ${reason}; ${cure}`, { cause });
  }
}

/** The file loses its name at once, so that nothing is left however the process ends. */
export function openScratch(): ScratchStore {
  const path = join(tmpdir(), `isobit-${crypto.randomUUID()}`);
  const descriptor = attempt(() => fs.openSync(path, 'wx+', 0o600));
  fs.unlinkSync(path);
  const transfer = (move: typeof fs.readSync, bytes: Uint8Array, position: number): void => {
    for (let done = 0; done < bytes.length;) {
      const moved = move(descriptor, bytes, done, bytes.length - done, position + done);
      if (moved === 0) throw new Error('it ended early');
      done += moved;
    }
  };
  const store: ScratchStore = {
    write: (bytes, position) =>
      attempt(() => transfer(fs.writeSync as typeof fs.readSync, bytes, position)),
    read: async (into, position) => attempt(() => transfer(fs.readSync, into, position)),
    close: () => void (abandoned.unregister(store) && fs.closeSync(descriptor)),
  };
  abandoned.register(store, descriptor, store);
  return store;
}
