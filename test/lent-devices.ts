/** Opening a GPU device and compiling its self-test takes seconds, so tests take turns at one. */
import { openDevice } from '@isobit/engine';

const idle = new Map();

async function soundDevice(backend) {
  const device = idle.get(backend);
  idle.delete(backend);
  const isSound = await device?.finish().then(
    () => true,
    () => false,
  );
  if (isSound) return device;
  await device?.dispose();
  return openDevice(backend, {});
}

/** A device that nobody else is using. Disposing of it frees its memory, and keeps its shaders. */
export async function borrowDevice(backend) {
  const device = await soundDevice(backend);
  const live = new Set();
  let isReturned = false;
  const own = {
    allocate(words) {
      const allocation = device.allocate(words);
      live.add(allocation);
      return allocation;
    },
    free: (allocation) => void (live.delete(allocation) && device.free(allocation)),
    async dispose() {
      if (isReturned) return;
      isReturned = true;
      if (idle.has(backend)) return device.dispose();
      for (const allocation of live) own.free(allocation);
      idle.set(backend, device);
    },
  };
  return new Proxy(device, {
    get: (_, name) => own[name] ?? device[name]?.bind?.(device) ?? device[name],
  });
}
