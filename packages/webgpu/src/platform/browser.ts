import { UnavailableError } from '@isobit/ir';
import { nativeGpu } from './native.ts';

/** What to suggest when there is a WebGPU implementation but no adapter. */
export const adapterAdvice = (): string =>
  'the browser has turned WebGPU off for this GPU or driver';

/** The platform's WebGPU. Dawn's flags mean something in Node alone. */
export async function findGpu(_dawn?: readonly string[]): Promise<GPU> {
  const gpu = nativeGpu();
  if (gpu) return gpu;
  throw new UnavailableError(
    globalThis.isSecureContext === false
      ? 'WebGPU needs a page served over HTTPS or from localhost'
      : 'this browser has no WebGPU',
  );
}

/** A browser waits for unfinished work in a process of its own. */
export async function destroyDevice(device: GPUDevice): Promise<void> {
  device.destroy();
}

/** A browser chooses its own graphics API. */
export async function findGlesAdapter(): Promise<GPUAdapter | null> {
  return null;
}
