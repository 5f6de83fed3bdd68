import { findWorker, takeWorker } from './browser-workers.ts';
import type { Platform } from './platform.ts';

export const platform: Platform = {
  cores: () => globalThis.navigator?.hardwareConcurrency || 1,
  // WebKitGTK isolates a page, and still gives it no shared memory.
  canShareMemory: () => globalThis.crossOriginIsolated && 'SharedArrayBuffer' in globalThis,
  findObstacle: findWorker,
  spawn(listener) {
    const worker = takeWorker(listener);
    return {
      send: (request, transfer = []) => worker.postMessage(request, transfer),
      hold: () => {},
      end: async () => worker.terminate(),
    };
  },
};
