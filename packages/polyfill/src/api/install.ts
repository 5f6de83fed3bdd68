import { ambientOptions, newNavigator } from '#platform';
import type { EngineOptions } from '@isobit/engine';
import { installCanvasContext } from './canvas.ts';
import { define, installGlobals, nameInterfaces } from './globals.ts';
import { Gpu } from './gpu.ts';

export interface InstallOptions extends EngineOptions {
  /** Takes the place of a WebGPU that works, too, so that results are the same on every machine. */
  readonly replace?: boolean;
}

/**
 * A `GPU` for compute, each of whose devices runs on an engine with these options. It changes no
 * global.
 */
export function createGpu(options: EngineOptions = {}): GPU {
  nameInterfaces();
  return new Gpu(options);
}

/**
 * Sets `navigator.gpu` and WebGPU's globals, unless there is a usable adapter already. Gives what
 * `navigator.gpu` is afterwards.
 */
export async function install({ replace, ...options }: InstallOptions = {}): Promise<GPU> {
  const gpu = createGpu(options) as Gpu;
  const present: GPU | undefined = globalThis.navigator?.gpu;
  if (present && !replace && (await hasAdapter(present))) return present;
  // What is there may be an earlier one of ours, perhaps from another copy of the package.
  gpu.isobitReplaces = (present as Gpu | undefined)?.isobitReplaces ?? present ?? false;
  if (!globalThis.navigator) define(globalThis, 'navigator', newNavigator());
  define(navigator, 'gpu', gpu);
  installGlobals();
  installCanvasContext();
  return gpu;
}

/** For a program that does not wait. If it asks for an adapter meanwhile, the request does. */
export function installAtOnce(): void {
  const options = ambientOptions();
  // A mistake in them is thrown here, and not as a rejection that nobody handles.
  createGpu(options);
  const present: GPU | undefined = globalThis.navigator?.gpu;
  const installed = install({ ...options, replace: options.backend !== undefined });
  if (!present || present !== navigator.gpu) return;
  const own = present.requestAdapter.bind(present);
  // A program may hold on to the object, so this stays for as long as that has no adapter.
  define(present, 'requestAdapter', async (wishes?: GPURequestAdapterOptions) =>
    (await installed).requestAdapter(wishes),
  );
  void installed.then((gpu) => {
    if (gpu === present) return define(present, 'requestAdapter', own);
    // The WebGPU back end may yet find an adapter for compatibility mode.
    (gpu as Gpu).isobitReplaces = { requestAdapter: own } as GPU;
  });
}

async function hasAdapter(gpu: GPU): Promise<boolean> {
  try {
    return Boolean(await gpu.requestAdapter());
  } catch {
    return false;
  }
}
