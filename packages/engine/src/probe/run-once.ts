import { buffersOf, type Device, type Kernel } from '@isobit/ir';

/** Runs a lowered kernel on copies of `contents`, one for each buffer, and reads the last back. */
export function runOnce(
  device: Device,
  kernel: Kernel,
  count: number,
  contents: readonly Uint32Array[],
): Promise<Uint32Array> {
  const buffers = buffersOf(kernel).map(({ stride }, slot) => {
    const allocation = device.allocate(contents[slot].length);
    device.write(allocation, 0, contents[slot]);
    return { allocation, length: contents[slot].length / stride };
  });
  device.submit([{ kind: 'dispatch', kernel, count, buffers, uniforms: new Uint32Array(0) }]);
  return device.read(buffers.at(-1)!.allocation, 0, contents.at(-1)!.length).finally(() => {
    for (const { allocation } of buffers) device.free(allocation);
  });
}
