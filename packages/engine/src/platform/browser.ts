import type { Device } from '@isobit/ir';
import type { EngineOptions } from '../options.ts';

export { urgeCollection as collectGarbage } from './urge-collection.ts';

/** Whether `auto` may try WebGL2. */
export const WEBGL2_IS_AT_HAND = true;

export async function openWebGl2(options: EngineOptions): Promise<Device> {
  return (await import('@isobit/webgl2')).createWebGl2Device(options);
}

/** A page fetches no compiled code unless its author says so. */
export const shippedArchive = (): Uint8Array<ArrayBuffer> | undefined => undefined;

export const lacksGpu = (): boolean => false;
