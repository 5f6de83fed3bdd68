import type { Context } from 'node:vm';
import { addressRoom, hasRoomFor, mostThreads } from './address-space.ts';
import { builtin } from './node-builtins.ts';
import { canSpawnProcess, spawnProcess, spawnThread } from './node-workers.ts';
import type { Platform } from './platform.ts';

let context: Context | undefined;

function runAtMost(timeout: number, work: () => void): boolean {
  const { createContext, runInContext } = builtin('vm');
  (context ??= createContext()).work = work;
  try {
    runInContext('work()', context, { timeout });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return false;
  } finally {
    context.work = undefined;
  }
}

type Permissions = { readonly permission?: { has(scope: string): boolean } };

export const platform: Platform = {
  // Only V8's timeouts are known to reach into WebAssembly.
  runAtMost: process.versions.bun || process.versions.deno ? undefined : runAtMost,
  cores: () => Math.min(builtin('os').availableParallelism(), mostThreads()),
  // The other half is left to the program.
  mostBytes: () => addressRoom() / 2,
  canShareMemory: (threads) => hasRoomFor(threads) || !canSpawnProcess(),
  findObstacle: async () =>
    (process as Permissions).permission?.has('worker') === false
      ? "Node's permission model allows no worker without --allow-worker"
      : undefined,
  spawn: (listener, ownsMemory) =>
    (ownsMemory && canSpawnProcess() ? spawnProcess : spawnThread)(listener),
};
