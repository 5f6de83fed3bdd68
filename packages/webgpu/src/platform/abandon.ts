/**
 * Dawn waits on the calling thread for a device's work when the device is destroyed or collected,
 * and when Node exits. A dispatch cannot be stopped, so a busy device is set aside until it is idle.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { COPY_DST, MAP_MODE_READ, MAP_READ } from '../runtime/flags.ts';

const PATIENCE_MS = 50;
const RETRY_MS = 2000;

const abandoned = new Set<GPUDevice>();

/** Unlike `onSubmittedWorkDone`, which would keep the process alive, a mapping can be called off. */
async function becomesIdle(device: GPUDevice): Promise<boolean> {
  const marker = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.clearBuffer(marker);
  device.queue.submit([encoder.finish()]);
  // Mapping fails on a lost device, which has nothing left to wait for.
  const mapped = Promise.allSettled([marker.mapAsync(MAP_MODE_READ)]).then(() => true);
  const isIdle = await Promise.race([mapped, sleep(PATIENCE_MS, false, { ref: false })]);
  marker.destroy();
  return isIdle;
}

/** `process.exit` skips the destructors. The program's own listeners come first. */
function exitAtOnce(): void {
  process.off('exit', exitIfBusy).on('exit', exitIfBusy);
}

function exitIfBusy(): void {
  if (abandoned.size > 0) process.exit();
}

/** Settles promptly, whatever the device is doing. */
export async function destroyDevice(device: GPUDevice): Promise<void> {
  if (await becomesIdle(device)) {
    abandoned.delete(device);
    return device.destroy();
  }
  abandoned.add(device);
  process.off('beforeExit', exitAtOnce).on('beforeExit', exitAtOnce);
  setTimeout(() => void destroyDevice(device), RETRY_MS).unref();
}
