import { availableParallelism } from 'node:os';
import { createContext, runInContext, type Context } from 'node:vm';
import { Worker } from 'node:worker_threads';
import type { Platform } from './platform.ts';

let context: Context | undefined;

function runAtMost(timeout: number, work: () => void): boolean {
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

export const platform: Platform = {
  // Only V8's timeouts are known to reach into WebAssembly.
  runAtMost: process.versions.bun || process.versions.deno ? undefined : runAtMost,
  cores: () => availableParallelism(),
  canShareMemory: () => true,
  spawn(onReply, onDeath) {
    // The host's own flags, such as loaders and --input-type, would slow or break a worker.
    const worker = new Worker(new URL('../../dist/cpu-worker-node.js', import.meta.url), {
      execArgv: [],
    });
    worker.on('message', onReply);
    worker.on('error', (error) => onDeath(error.message));
    worker.on('exit', (code) => onDeath(`it exited with code ${code}`));
    return {
      send: (request, transfer) => worker.postMessage(request, transfer),
      hold: (isHeld) => (isHeld ? worker.ref() : worker.unref()),
      end: () => worker.terminate(),
    };
  },
};
