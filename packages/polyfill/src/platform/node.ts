import { availableParallelism } from 'node:os';
import type { EngineOptions } from '@isobit/engine';

/** Node 20 has none. Libraries that find one expect what later versions put in it. */
export const newNavigator = (): object => ({
  userAgent: `Node.js/${parseInt(process.versions.node)}`,
  platform: process.platform,
  hardwareConcurrency: availableParallelism(),
  language: 'en-US',
  languages: ['en-US'],
});

/** The options of `isobit/webgpu/auto`. */
export function ambientOptions(): EngineOptions {
  const backend = process.env.ISOBIT_BACKEND;
  return backend ? { backend: backend as EngineOptions['backend'] } : {};
}
