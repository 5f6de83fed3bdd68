import type { WaitOptions } from '@isobit/engine';

/** Carries on making a plan, and if that fails, releases what the plan already holds. */
export async function orRelease<R>(work: () => R | Promise<R>, release: () => void): Promise<R> {
  try {
    return await work();
  } catch (error) {
    release();
    throw error;
  }
}

type Hold = <T extends { dispose(): void }>(thing: T) => T;

/** Disposes of all that `work` holds, however it ends. */
export async function holding<R>(work: (hold: Hold) => Promise<R>): Promise<R> {
  const held: { dispose(): void }[] = [];
  try {
    return await work((thing) => (held.push(thing), thing));
  } finally {
    for (const each of held.toReversed()) each.dispose();
  }
}

/** Reads a buffer and disposes of it, however the wait ends. */
export function readOnce<R>(
  buffer: { read(options: WaitOptions): Promise<R>; dispose(): void },
  signal: AbortSignal | undefined,
): Promise<R> {
  return buffer.read({ signal }).finally(() => buffer.dispose());
}
