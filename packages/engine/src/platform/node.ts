import type { Device } from '@isobit/ir';
import type { EngineOptions } from '../options.ts';

export { shippedArchive } from './node-archive.ts';
export { lacksGpu } from './node-gpus.ts';
export { collectGarbage } from './node-collection.ts';

/** In Node it takes a browser, which `auto` never starts. */
export const WEBGL2_IS_AT_HAND = false;

export async function openWebGl2(options: EngineOptions): Promise<Device> {
  if (options.context) return (await import('@isobit/webgl2')).createWebGl2Device(options);
  const { limits, without, workgroupSize, fast } = options;
  const { createBrowserDevice } = await import('@isobit/remote');
  return createBrowserDevice('webgl2', { limits, without, workgroupSize, fast });
}
