import type { Engine } from '@isobit/engine';

/** The back end with its driver, short enough for a row, and marked if it only emulates a GPU. */
export function deviceName({ info: { backend, adapter, software } }: Engine): string {
  if (!software) return backend === 'cpu' ? backend : `${backend} on ${adapter}`;
  return `${backend} on ${/SwiftShader|llvmpipe|WARP/i.exec(adapter)?.[0] ?? adapter} (software)`;
}
