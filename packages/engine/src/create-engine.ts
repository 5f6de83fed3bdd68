import { lacksGpu, openWebGl2, WEBGL2_IS_AT_HAND } from '#platform';
import {
  InputError,
  UnavailableError,
  type BackendName,
  type Device,
  type Limits,
} from '@isobit/ir';
import { Engine, type Fallback } from './engine.ts';
import { abortable, checkSignal, type WaitOptions } from './job-controls.ts';
import { BACKENDS, checkOptions, type EngineOptions, type InternalOptions } from './options.ts';
import { installAll, installFor, plannerFor } from './plans/planner.ts';
import { loadTimeline } from './profiler.ts';
import type { FeatureVerdict } from './probe/features/index.ts';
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

/** A device with no driver runs only code of our own, and a page on it fetches none of this. */
export async function featuresOf(device: Device): Promise<FeatureVerdict> {
  if (device.info.target.ieee) return { usable: true, findings: [] };
  return (await import('./probe/features/index.ts')).testFeatures(device);
}

/** How a device was come by. */
export interface Provenance {
  readonly fallbacks?: readonly Fallback[];
  /** Opens the same device again with lower limits. Without it, one that needs them is refused. */
  readonly reopen?: (limits: Partial<Limits>) => Promise<Device>;
}

/** An engine on a device that is already open. It takes the device over, even if it fails. */
export async function engineOn(
  device: Device,
  options: InternalOptions & WaitOptions = {},
  provenance: Provenance = {},
): Promise<Engine> {
  try {
    return await abortable(options.signal, () => testedEngineOn(device, options, provenance));
  } catch (error) {
    await device.dispose();
    throw error;
  }
}

/** Each is found once in a process. A later one may have another driver under the same name. */
const verdicts = new Map<string | undefined, [Verdict, FeatureVerdict]>();

/** Some browsers give one name to every GPU, and a caller's own device may be anything. */
function verdictKeyOf({ info }: Device, options: InternalOptions): string | undefined {
  const { device, context, fast, flush, guard, softFloat } = options;
  if (device || context || /unnamed|Apple GPU|or similar/.test(info.adapter)) return undefined;
  return JSON.stringify([info, fast, flush, guard, softFloat]);
}

async function testedEngineOn(
  device: Device,
  options: InternalOptions,
  { fallbacks = [], reopen }: Provenance,
): Promise<Engine> {
  const { backend, target } = device.info;
  await installFor(target);
  if (options.profile) await loadTimeline();
  const isTrusted = options.trustsCpu && backend === 'cpu';
  if (options.selfTest === false || isTrusted)
    return new Engine(device, options, undefined, fallbacks);

  const key = reopen && verdictKeyOf(device, options);
  const [verdict, features] =
    verdicts.get(key) ??
    (await Promise.all([
      options.fast ? trustingArithmetic(device, options) : selfTest(device, options),
      featuresOf(device),
    ]));
  if (key) verdicts.set(key, [verdict, features]);
  await installFor(verdict.target);
  const findings = [...verdict.findings, ...features.findings];
  if (!verdict.exact || !features.usable || (features.limits && !reopen))
    throw new UnavailableError(`it failed the self-test: ${findings.join('; ')}`);
  const withFindings = (reasons: readonly string[]): Fallback[] => [
    ...fallbacks,
    ...reasons.map((reason) => ({ backend, reason })),
  ];
  const cured = { ...options, without: [...(options.without ?? []), ...(features.without ?? [])] };
  if (features.limits) {
    await device.dispose();
    return engineOn(await reopen!(features.limits), cured, {
      fallbacks: withFindings(features.findings),
    });
  }
  return new Engine(
    await watched(device, verdict.target.loopCap),
    { ...cured, softFloat: verdict.softFloat },
    verdict.target,
    withFindings(findings),
  );
}

/** Fast mode promises no bits, but a loop that is cut short is still an error. */
async function trustingArithmetic(device: Device, options: InternalOptions): Promise<Verdict> {
  const target = { ...device.info.target, loopCap: await findLoopCap(device) };
  return { exact: true, findings: [], softFloat: options.softFloat ?? false, target };
}

/** An engine on the best back end that passes its self-test. */
export function createEngine(options: EngineOptions & WaitOptions = {}): Promise<Engine> {
  const start = async (): Promise<Engine> => {
    checkOptions(options);
    return firstEngineOf(candidatesFor(options), options);
  };
  return demandingAwait(start());
}

/** Makes a promise say what is wrong when the caller, or any job, takes it for its engine. */
function demandingAwait(promise: Promise<Engine>): Promise<Engine> {
  const get = (): never => {
    throw new InputError('this engine is still a promise: write await createEngine()');
  };
  for (const name of ['info', 'queue', ...Object.getOwnPropertyNames(Engine.prototype)])
    if (name !== 'constructor') Object.defineProperty(promise, name, { get });
  return promise;
}

/** A device that comes after an abort is disposed of. */
export function openUnlessAborted(
  backend: BackendName,
  { signal, ...options }: EngineOptions & WaitOptions,
): Promise<Device> {
  let opening: Promise<Device> | undefined;
  return abortable(signal, () => (opening = openDevice(backend, options))).catch((error) => {
    void opening?.then(
      (device) => device.dispose(),
      () => {},
    );
    throw error;
  });
}

/** Why a device would hand one of the caller's kernels to the CPU, if it would. */
function detourOn({ info }: Device, options: InternalOptions): string | undefined {
  const planOf = plannerFor(info, info.target, options);
  const kernel = options.kernels?.find((each) => planOf(each).onCpu);
  return kernel && `kernel "${kernel.name}" would run on the CPU: ${planOf(kernel).onCpu}`;
}

/** `earlier` says why the candidates no longer include others. */
export async function firstEngineOf(
  candidates: readonly Candidate[],
  options: InternalOptions & WaitOptions,
  earlier: readonly Fallback[] = [],
): Promise<Engine> {
  checkSignal(options.signal);
  if (options.kernels) await installAll();
  const failures = new Map<BackendName, Error>();
  const passedOver = new Map<BackendName, string>();
  for (const [position, { backend, acceptsSoftware }] of candidates.entries()) {
    if (failures.has(backend)) continue;
    if (!acceptsSoftware && lacksGpu()) {
      passedOver.set(backend, 'this machine has no GPU');
      continue;
    }
    passedOver.delete(backend);
    const fallbacks = [
      ...earlier,
      ...[...passedOver].map(([name, reason]) => ({ backend: name, reason })),
    ];
    const reopen = (limits?: Partial<Limits>): Promise<Device> =>
      openUnlessAborted(backend, { ...options, limits: { ...options.limits, ...limits } });
    try {
      const device = await reopen();
      const hasCpuAfter = candidates.slice(position + 1).some((later) => later.backend === 'cpu');
      const drawback =
        device.info.software && !acceptsSoftware
          ? `${device.info.adapter} is emulated in software, which is slower than the CPU back end`
          : hasCpuAfter && detourOn(device, options);
      if (!drawback) return await engineOn(device, options, { fallbacks, reopen });
      passedOver.set(backend, drawback);
      await device.dispose();
    } catch (error) {
      if (options.signal?.aborted) throw options.signal.reason;
      failures.set(backend, error as Error);
      passedOver.set(backend, (error as Error).message);
    }
  }
  const errors = [...failures.values()];
  const reasons = [...failures].map(
    ([backend, { message }]) => `${backend} is not available: ${message}`,
  );
  throw new UnavailableError(reasons.join('\n'), { cause: errors.at(-1) });
}
