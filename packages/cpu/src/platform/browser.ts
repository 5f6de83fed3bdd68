import type { Platform } from './platform.ts';

export const platform: Platform = {
  cores: () => navigator.hardwareConcurrency || 1,
  canShareMemory: () => globalThis.crossOriginIsolated === true,
  spawn(onReply, onDeath) {
    const worker = new Worker(new URL('../../dist/cpu-worker.js', import.meta.url), {
      type: 'module',
    });
    worker.addEventListener('message', ({ data }) => onReply(data));
    worker.addEventListener('error', ({ message }) =>
      onDeath(message ?? 'its script did not load'),
    );
    return {
      send: (request, transfer = []) => worker.postMessage(request, transfer),
      hold: () => {},
      end: async () => worker.terminate(),
    };
  },
};
