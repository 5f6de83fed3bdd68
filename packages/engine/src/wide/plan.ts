/** Plans a kernel that has 64-bit types, so that the other lowerings never meet one. */
import { installWideEmitter } from '@isobit/cpu/wide';
import {
  contentionOf,
  emulateSubgroups,
  isShared,
  KernelError,
  prepared,
  someStatement,
  splitWideVectors,
  usesSubgroups,
  type Kernel,
} from '@isobit/ir';
import { ALL_LOWERINGS } from '../plans/all-lowerings.ts';
import { planEmits } from '../plans/collectives.ts';
import { planNative } from '../plans/direct.ts';
import { legalise } from '../plans/legaliser.ts';
import { planLogged } from '../plans/messages.ts';
import { has, type Lowerings, type Setting } from '../plans/setting.ts';
import type { Plan } from '../runner.ts';

/** The kernel marked so that it is one dispatch, if the device can run it so with its own 64-bit types. */
function asOneDispatch(source: Kernel, setting: Setting): Kernel | undefined {
  const kernel = someStatement(source.body, usesSubgroups) ? emulateSubgroups(source) : source;
  if (!setting.hasWideTypes || !planNative(kernel, setting)) return undefined;
  if (kernel.anyOrder || kernel.sequence || !kernel.memories.some(isShared)) return kernel;
  const { ordered, scatters } = contentionOf(prepared(kernel));
  const contended = [...ordered, ...scatters];
  if (contended.length === 0) return { ...kernel, anyOrder: true };
  if (!has(setting, 'tasks')) return undefined;
  const isLocal = contended.every(({ memory }) => memory.space !== 'buffer');
  return { ...kernel, sequence: isLocal ? 'workgroups' : 'whole' };
}

function planWithoutEmits(source: Kernel, setting: Setting): Plan {
  const native = asOneDispatch(source, setting);
  if (!native) throw new KernelError(source.name, 'this device cannot run 64-bit types');
  installWideEmitter();
  const plan = legalise(splitWideVectors(native, 2), setting);
  const isSerial = native.sequence === 'whole' && !source.sequence;
  return isSerial ? { ...plan, lowerings: ['one thread', ...plan.lowerings] } : plan;
}

function planWide(source: Kernel, setting: Setting): Plan {
  return planLogged(source, (logging) =>
    planEmits(logging, setting, (kernel) => planWithoutEmits(kernel, setting)),
  );
}

export const WIDE_LOWERINGS: Lowerings = /* @__PURE__ */ Object.assign(
  { wide: planWide },
  ALL_LOWERINGS,
);
