import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Platform } from './platform.ts';

export const platform: Platform = {
  avoidsWorkers: true,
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
