import { openWebGl2, WEBGL2_IS_AT_HAND } from '#platform';
import { KernelError, UnavailableError, type BackendName, type Device } from '@isobit/ir';
import { formFor } from './compiler.ts';
import { Engine } from './engine.ts';
import { BACKENDS, checkOptions, type EngineOptions, type InternalOptions } from './options.ts';
import { findLoopCap } from './probe/loop-cap.ts';
import { selfTest, type Verdict } from './probe/self-test.ts';

/** Back ends load on first use, so that a program pays only for the one it gets. */
export async function openDevice(backend: BackendName, options: EngineOptions): Promise<Device> {
  switch (backend) {
    case 'webgpu':
      return (await import('@isobit/webgpu')).createWebGpuDevice(options);
    case 'webgl2':
      return openWebGl2(options);
    case 'cpu':
      return (await import('@isobit/cpu')).createCpuDevice(options);
  }
}

export interface Candidate {
  readonly backend: BackendName;
  readonly acceptsSoftware: boolean;
}

/** The back ends to try, best first. */
export function candidatesFor({ backend = 'auto', device, context }: EngineOptions): Candidate[] {
  const named = backend !== 'auto' ? backend : device ? 'webgpu' : context ? 'webgl2' : undefined;
  if (named) return [named].flat().map((name) => ({ backend: name, acceptsSoftware: true }));
  const gpus = BACKENDS.filter(
    (name) => name === 'webgpu' || (name === 'webgl2' && WEBGL2_IS_AT_HAND),
  );
  return [
    ...gpus.map((name) => ({ backend: name, acceptsSoftware: false })),
    ...(['cpu', ...gpus] as const).map((name) => ({ backend: name, acceptsSoftware: true })),
  ];
}

/** Few drivers cap their loops, so few pages fetch the code for it. */
async function watched(device: Device, loopCap: number | undefined): Promise<Device> {
  if (loopCap === undefined) return device;
  return (await import('./probe/watch-loops.ts')).watchLoops(device, loopCap);
}

/** An engine on a device that is already open. It takes the device over, even if it fails. */
export async function engineOn(device: Device, options: InternalOptions = {}): Promise<Engine> {
  try {
    for (const kernel of options.kernels ?? []) formFor(kernel, device.info);
    const isTrusted = options.trustsCpu && device.info.backend === 'cpu';
    if (options.selfTest === false || isTrusted) return new Engine(device, options);
    if (options.fast) return new Engine(await watched(device, await findLoopCap(device)), options);
    const verdict: Verdict = await selfTest(device, options);
    if (!verdict.exact)
      throw new UnavailableError(`it failed the self-test: ${verdict.findings.join('; ')}`);
    return new Engine(
      await watched(device, verdict.loopCap),
      { ...options, softFloat: verdict.softFloat },
      verdict.target,
    );
  } catch (error) {
    await device.dispose();
    throw error;
  }
}

/** An engine on the best back end that passes its self-test. */
export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  checkOptions(options);
  return firstEngineOf(candidatesFor(options), options);
}

export async function firstEngineOf(
  candidates: readonly Candidate[],
  options: InternalOptions,
): Promise<Engine> {
  const failures = new Map<BackendName, Error>();
  for (const { backend, acceptsSoftware } of candidates) {
    if (failures.has(backend)) continue;
    try {
      const device = await openDevice(backend, options);
      if (acceptsSoftware || !device.info.software) return await engineOn(device, options);
      await device.dispose();
    } catch (error) {
      failures.set(backend, error as Error);
    }
  }
  const errors = [...failures.values()];
  if (errors.length > 0 && errors.every((error) => error instanceof KernelError)) throw errors[0];
  const reasons = [...failures].map(
    ([backend, { message }]) => `${backend} is not available: ${message}`,
  );
  throw new UnavailableError(reasons.join('\n'), { cause: errors.at(-1) });
}
