/**
 * Chooses how a device runs a kernel. Most kernels need no lowering, and a page that has only those
 * should not fetch any. So the lowerings are installed by the builder functions that call for them,
 * and a bundler leaves them out with those functions.
 */
import { PRELOADED } from '#preloaded';
import {
  buffersOf,
  lowerIeee,
  named,
  needsOf,
  routinesIn,
  usesWide,
  type DeviceInfo,
  type Kernel,
  type LowerOptions,
  type Target,
} from '@isobit/ir';
import type { InternalOptions } from '../options.ts';
import type { Plan } from '../runner.ts';
import { planNative } from './direct.ts';
import { defer } from './defer.ts';
import type { Planner } from './launch.ts';
import type { Lowerings, Packer, Setting } from './setting.ts';

const installed: Lowerings = { ...PRELOADED };

export function install(lowerings: Lowerings): void {
  Object.assign(installed, lowerings);
}

/** The same function, which also installs some lowerings. */
export function installing<F>(lowerings: Lowerings, build: F): F {
  return ((...args: unknown[]) => {
    install(lowerings);
    return (build as (...given: unknown[]) => unknown)(...args);
  }) as F;
}

export const installedLegaliser = (): Lowerings['legaliser'] => installed.legaliser;

export const isUntraced = (kernel: Kernel): boolean => !!installed.precompiled?.isUntraced(kernel);

export const packer = (): Packer => named(installed.packer);

export async function installAll(): Promise<void> {
  if (!installed.wide) install((await import('../wide/plan.ts')).WIDE_LOWERINGS);
}

const isFlawless = ({ ieee, lacks }: Target): boolean => ieee && lacks.length === 0;

export async function installFor(target: Target): Promise<void> {
  if (!isFlawless(target) && !installed.lower)
    install((await import('./gpu-lowering.ts')).GPU_LOWERING);
}

/** What each kernel that was lowered for the CPU was made from. */
export const sources: WeakMap<Kernel, Kernel> = new WeakMap();

/** `installFor` must have been given the target. */
export function lowerFor(kernel: Kernel, target: Target, options: LowerOptions): Kernel {
  if (!isFlawless(target)) return installed.lower!(kernel, target, options);
  const lower = (): Kernel => lowerIeee(kernel, target, options);
  const lowered = installed.precompiled?.lowered(kernel, options, lower) ?? lower();
  sources.set(lowered, kernel);
  return lowered;
}

/** Shared by all engines, and keyed by everything that planning depends on. */
const cache = new WeakMap<Kernel, Map<string, Plan>>();

export function settingFor(info: DeviceInfo, target: Target, options: InternalOptions): Setting {
  const { fast, flush, softFloat, guard, strategies, dropsMessages } = options;
  const floats = { fast, flush, softFloat, guard };
  return {
    info,
    floats,
    strategies,
    dropsMessages,
    hasWideTypes: target.hasWideTypes && !softFloat,
    loopCap: target.loopCap,
    lower: (kernel) => lowerFor(kernel, target, floats),
  };
}

export function plannerFor(info: DeviceInfo, target: Target, options: InternalOptions): Planner {
  const setting = settingFor(info, target, options);
  const traits = [info.features, info.limits, info.threads > 1, info.readsOldContents, target];
  const key = JSON.stringify({ ...setting, info: traits });
  const planAnew = (kernel: Kernel): Plan | undefined =>
    kernel.host?.buffers?.some(({ packed }) => packed)
      ? packer().plan(kernel, setting, planner)
      : planWithInstalled(kernel, setting);
  function planner(kernel: Kernel): Plan {
    const known = cache.get(kernel) ?? new Map<string, Plan>();
    const plan =
      known.get(key) ??
      installed.precompiled?.plan(kernel, setting, () => planAnew(kernel)!) ??
      planAnew(kernel);
    if (plan) cache.set(kernel, known.set(key, plan));
    return plan ?? planOnceInstalled(kernel);
  }
  return planner;
}

function planWithInstalled(kernel: Kernel, setting: Setting): Plan | undefined {
  const { legaliser, collectives, wide } = installed;
  if (usesWide(kernel)) return wide?.(kernel, setting);
  if (legaliser) return legaliser.plan(kernel, setting);
  const isPlain = kernel.anyOrder || needsOf(kernel).length === 0;
  const hasMessages = routinesIn(kernel.body).some(({ message }) => message);
  const plan = isPlain && !hasMessages && planNative(kernel, setting);
  if (!plan) return undefined;
  const bounds = buffersOf(kernel).flatMap((memory) => ('emits' in memory ? memory.emits : []));
  if (bounds.length === 0) return plan;
  if (bounds.includes(Infinity)) return undefined;
  return collectives?.(kernel, setting, (each) => planNative(each, setting)!);
}

/** For a kernel that was built elsewhere, as in another worker, or that emits with no bound. */
function planOnceInstalled(kernel: Kernel): Plan {
  return {
    lowerings: [],
    kernels: () => [],
    run: (runner, given) =>
      defer(runner, given, async (ahead, launch) => {
        await installAll();
        ahead.scope(() => ahead.planOf(kernel).run(ahead, launch));
      }),
  };
}
