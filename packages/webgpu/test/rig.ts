import { buffersOf, lower, referenceDevice } from '@isobit/ir';
import { expect, onTestFinished } from 'vitest';
import { createWebGpuDevice } from '../src/index.ts';
import { requestDevice } from '../src/runtime/adapter.ts';

export const wordsOf = (length, word) => Uint32Array.from({ length }, (_, index) => word(index));

export async function openDevice(options = {}) {
  const device = await createWebGpuDevice(options);
  onTestFinished(() => device.dispose());
  return device;
}

/** A device on a `GPUDevice` that the test can reach. */
export async function openBorrowed(options = {}) {
  const gpu = await requestDevice(undefined, undefined);
  onTestFinished(() => gpu.destroy());
  return { gpu, device: await openDevice({ ...options, device: gpu }) };
}

export function dispatchOf(device, kernel, count, contents, uniforms = [], options = {}) {
  const buffers = buffersOf(kernel).map(({ stride }, slot) => {
    const allocation = device.allocate(contents[slot].length);
    device.write(allocation, 0, Uint32Array.from(contents[slot]));
    return { allocation, length: contents[slot].length / stride };
  });
  const lowered = lower(kernel, device.info.target, options);
  return {
    kind: 'dispatch',
    kernel: lowered,
    count,
    buffers,
    uniforms: Uint32Array.from(uniforms),
  };
}

export function run(device, ...dispatch) {
  const command = dispatchOf(device, ...dispatch);
  device.submit([command]);
  return Promise.all(
    command.buffers.map(({ allocation }) => device.read(allocation, 0, allocation.words)),
  );
}

export async function expectReference(device, ...dispatch) {
  expect(await run(device, ...dispatch)).toEqual(await run(referenceDevice(), ...dispatch));
}
