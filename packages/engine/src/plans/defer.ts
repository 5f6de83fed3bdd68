import { DeviceBuffer } from '../buffer.ts';
import type { Launch, Runner } from '../runner.ts';

/**
 * Queues work that reads results back before it goes on. It gets an engine of its own and the launch
 * as that sees it.
 */
export function defer(
  runner: Runner,
  launch: Launch,
  work: (ahead: Runner, launch: Launch) => Promise<void>,
): void {
  const { count } = launch;
  const given = [...launch.buffers.values(), ...(typeof count === 'number' ? [] : [count.buffer])];
  const names = [...launch.buffers.keys()];
  const lengths = given.map(({ byteLength }) => byteLength / 4);
  runner.queue.push({
    kind: 'deferred',
    allocations: given.map(({ lease }) => runner.queue.use(lease, 'a buffer')),
    uniforms: launch.uniforms,
    async run(allocations, uniforms) {
      const ahead = await runner.helper('device');
      const views = allocations.map((allocation, k) => {
        const lease = { owner: ahead.queue, allocation, words: lengths[k], disposed: false };
        return new DeviceBuffer(lease, 'u32', lengths[k]);
      });
      const buffers = new Map(names.map((name, k) => [name, views[k]]));
      const own = typeof count === 'number' ? count : { ...count, buffer: views.at(-1)! };
      await work(ahead, { count: own, buffers, uniforms, changes: false });
      await ahead.finish();
    },
  });
}
