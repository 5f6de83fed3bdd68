import type { EngineOptions } from '@isobit/engine';

/** For a runtime that has none. */
export const newNavigator = (): object => ({ userAgent: '' });

/** The options of `isobit/webgpu/auto`, which a script tag gives as `data-backend`. */
export function ambientOptions(): EngineOptions {
  const backend = globalThis.document?.currentScript?.dataset.backend;
  return backend ? { backend: backend as EngineOptions['backend'] } : {};
}
