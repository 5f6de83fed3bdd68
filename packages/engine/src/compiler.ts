import {
  backendsFor,
  formsOf,
  KernelError,
  lower,
  needsOf,
  workgroupBytesOf,
  type DeviceInfo,
  type Kernel,
  type CollectiveOp,
  type Target,
} from '@isobit/ir';
import { operationFor } from './collectives/combine-records.ts';
import type { InternalOptions } from './options.ts';
import { chooseStrategy } from './strategy.ts';
import { lowerCollectives, type RecordedCollective } from './collectives/lower-collectives.ts';

export interface Compiled {
  /** The form of the user's kernel that it comes from. */
  readonly source: Kernel;
  /** What the device runs. */
  readonly kernel: Kernel;
  /** The collectives that it leaves as records, for further passes to combine. */
  readonly recorded: readonly RecordedCollective[];
}

/** Shared by all engines, and keyed by everything that lowering depends on. */
const cache = new WeakMap<Kernel, Map<string, Compiled>>();

/** Turns a user's kernel into what one device runs, or says why that device cannot. */
export function compilerFor(
  info: DeviceInfo,
  target: Target,
  { fast, flush, softFloat, guard, strategies }: InternalOptions,
): (kernel: Kernel) => Compiled {
  const options = { fast, flush, softFloat, guard };
  const key = JSON.stringify([info.features, info.limits, target, options, strategies]);
  const byAtomics = (op: CollectiveOp): boolean => {
    const operation = operationFor(op);
    return !chooseStrategy(operation, info, strategies?.[operation.name]).strategy.run;
  };
  return (kernel) => {
    const known = cache.get(kernel) ?? new Map<string, Compiled>();
    if (!known.has(key)) {
      const form = formFor(kernel, info);
      const { kernel: withoutEmits, recorded } = lowerCollectives(form, byAtomics);
      const lowered = lower(withoutEmits, target, options);
      cache.set(kernel, known.set(key, { source: form, kernel: lowered, recorded }));
    }
    return known.get(key)!;
  };
}

/** The fastest form of a kernel that a device can run. Throws a `KernelError` if there is none. */
export function formFor(kernel: Kernel, info: DeviceInfo): Kernel {
  const forms = formsOf(kernel);
  const fits = (form: Kernel): boolean =>
    needsOf(form).every(({ feature }) => info.features.includes(feature));
  const form = forms.find(fits) ?? forms.at(-1)!;
  checkFits(form, info);
  return form;
}

function checkFits(kernel: Kernel, { backend, features, limits }: DeviceInfo): void {
  const unmet = needsOf(kernel).filter(({ feature }) => !features.includes(feature));
  const problems = unmet.map(({ construct, feature }) => `${construct} needs ${feature}`);
  const sizes = {
    workgroupSize: kernel.workgroupSize ?? 0,
    workgroupBytes: workgroupBytesOf(kernel),
  };
  for (const name of ['workgroupSize', 'workgroupBytes'] as const) {
    const isOver = features.includes('workgroups') && sizes[name] > limits[name];
    if (isOver) problems.push(`its ${name} of ${sizes[name]} is over the limit of ${limits[name]}`);
  }
  if (problems.length === 0) return;
  const others = backendsFor(needsOf(kernel)).filter((name) => name !== backend);
  if (unmet.length > 0 && others.length > 0) problems.push(`it can run on ${others.join(' or ')}`);
  throw new KernelError(
    kernel.name,
    `this ${backend} device cannot run it: ${problems.join('; ')}`,
    unmet[0]?.at,
  );
}
