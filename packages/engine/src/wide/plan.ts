/** Plans a kernel that has 64-bit types, so that the other lowerings never meet one. */
import { installWideEmitter } from '@isobit/cpu/wide';
import {
  contentionOf,
  emulateSubgroups,
  isShared,
  lowerWideToNative,
  lowerWideToWords,
  mayTear,
  openCollectiveOf,
  prepared,
  someStatement,
  usesSubgroups,
  wideAtomicsAsEmits,
  wideAtomicsAsWords,
  type Cluster,
  type Kernel,
} from '@isobit/ir';
import { ALL_LOWERINGS } from '../plans/all-lowerings.ts';
import { planEmits } from '../plans/collectives.ts';
import { planNative } from '../plans/direct.ts';
import { legalise } from '../plans/legaliser.ts';
import { planLogged } from '../plans/messages.ts';
import { planOpenEmits } from '../plans/open-emits.ts';
import { has, type Lowerings, type Setting } from '../plans/setting.ts';
import type { Plan } from '../runner.ts';

function contendedIn(kernel: Kernel): Cluster[] {
  if (kernel.anyOrder || kernel.sequence || !kernel.memories.some(isShared)) return [];
  const { ordered, scatters } = contentionOf(prepared(kernel));
  return [...ordered, ...scatters];
}

/** An add's carry would look like a use of an atomic's result, so order is judged before it is written. */
function withWordAtomics(source: Kernel): Kernel {
  const kernel = wideAtomicsAsWords(source);
  if (kernel === source) return kernel;
  const isSettled = !mayTear(source) && contendedIn(source).length === 0;
  return { ...kernel, anyOrder: isSettled };
}

/** With a device's own 64-bit types, a kernel is one dispatch, in sequence where order would show. */
function planNatively(kernel: Kernel, setting: Setting): Plan | undefined {
  if (!setting.hasWideTypes || !planNative(kernel, setting)) return undefined;
  const contended = contendedIn(kernel);
  if (contended.length > 0 && !has(setting, 'tasks')) return undefined;
  const isSerial = contended.some(({ memory }) => memory.space === 'buffer');
  const sequence = isSerial ? 'whole' : contended.length > 0 ? 'workgroups' : kernel.sequence;
  installWideEmitter();
  const plan = legalise(lowerWideToNative({ ...kernel, sequence, anyOrder: true }), setting);
  return isSerial ? after('one thread', plan) : plan;
}

const after = (lowering: string, plan: Plan): Plan => ({
  ...plan,
  lowerings: [lowering, ...plan.lowerings],
});

function planWithoutEmits(source: Kernel, setting: Setting): Plan {
  if (someStatement(source.body, usesSubgroups))
    return after('emulated subgroups', planWithoutEmits(emulateSubgroups(source), setting));
  const kernel = withWordAtomics(source);
  return (
    planNatively(kernel, setting) ??
    after('64-bit types as words', legalise(lowerWideToWords(kernel, !setting.loopCap), setting))
  );
}

function planWithEmits(source: Kernel, setting: Setting): Plan {
  const open = openCollectiveOf(source);
  if (open) return planOpenEmits(source, open, (kernel) => planWithEmits(kernel, setting));
  return planEmits(source, setting, (kernel) => planWithoutEmits(kernel, setting));
}

function planWide(source: Kernel, setting: Setting): Plan {
  return planLogged(source, (logging) => planWithEmits(wideAtomicsAsEmits(logging), setting));
}

export const WIDE_LOWERINGS: Lowerings = /* @__PURE__ */ Object.assign(
  { wide: planWide },
  ALL_LOWERINGS,
);
