/**
 * Legalises a kernel for a device. Each stage makes kernels that need less and hands them to a later
 * one, or to itself: collectives, subgroups, colliding stores, the order of atomics, barriers, and last
 * free stores. What no stage can order goes to the CPU.
 */
import {
  checkNoHandOver,
  contentionOf,
  converge,
  emulateSubgroups,
  suitsNativeSubgroups,
  hasOwnSlotsAlone,
  holdsMeeting,
  isCounter,
  isLight,
  isShared,
  NeedsSequence,
  openCollectiveOf,
  prepared,
  someStatement,
  usesSubgroups,
  variesInWorkgroup,
  withAtomicMemories,
  type DeviceInfo,
  type Feature,
  type Kernel,
} from '@isobit/ir';
import type { Plan } from '../runner.ts';
import { planCollectives, planEmits } from './collectives.ts';
import { planNative } from './direct.ts';
import type { Planner } from './launch.ts';
import { planOnCpu } from './on-cpu.ts';
import { planOpenEmits } from './open-emits.ts';
import { planOrderedAtomics } from './ordered-atomics.ts';
import { planPasses } from './passes.ts';
import { planInRuns, planWithoutWorkgroups, suitsRuns } from './regrouped.ts';
import { has, type Setting } from './setting.ts';
import { planClaims, planPortableStores } from './stores.ts';

export function legalise(kernel: Kernel, setting: Setting): Plan {
  if (kernel.detour) return planOnCpu({ ...kernel, detour: undefined }, kernel.detour);
  return new Stages(setting).whole(kernel);
}

class Stages {
  readonly #setting: Setting;
  readonly #info: DeviceInfo;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#info = setting.info;
  }

  whole(source: Kernel): Plan {
    const open = openCollectiveOf(source);
    if (open) return planOpenEmits(source, open, (kernel) => this.whole(kernel));
    // Emits commute, so the atomics that they may become need no analysis.
    const isSettled = source.anyOrder || source.sequence || !source.memories.some(isShared);
    return planEmits(source, this.#setting, (kernel) => {
      const isNative = source.anyOrder && this.#has('subgroups') && suitsNativeSubgroups(kernel);
      const emulates = !isNative && someStatement(kernel.body, usesSubgroups);
      const plain = emulates ? emulateSubgroups(kernel) : kernel;
      const plan = (isSettled && this.#native(plain)) || this.#orOnCpu(plain);
      return emulates ? { ...plan, lowerings: ['emulated subgroups', ...plan.lowerings] } : plan;
    });
  }

  #has(...features: Feature[]): boolean {
    return has(this.#setting, ...features);
  }

  #native(source: Kernel, ...lowerings: string[]): Plan | undefined {
    if (!planNative(source, this.#setting)) return undefined;
    const kernel = withAtomicMemories(converge(source, variesInWorkgroup(source)));
    return planNative(kernel, this.#setting, lowerings);
  }

  #orOnCpu(source: Kernel): Plan {
    let kernel = prepared(
      someStatement(source.body, usesSubgroups) ? emulateSubgroups(source) : source,
    );
    if (
      this.#has('tasks') &&
      contentionOf(kernel).ordered.some(({ memory }) => memory.space !== 'buffer')
    )
      kernel = { ...kernel, sequence: 'workgroups' };
    const inSequence = (): Plan | undefined =>
      this.#has('tasks') ? this.#native({ ...kernel, sequence: 'whole' }, 'one thread') : undefined;
    const { ordered, scatters } = contentionOf(kernel);
    const isQuicker = this.#info.threads === 1 || isLight(kernel);
    const sequence = ordered.length + scatters.length > 0 && isQuicker && inSequence();
    if (sequence) return sequence;
    try {
      checkNoHandOver(kernel);
      const next: Planner = (each) => this.#ordering(each);
      if (scatters.length === 0)
        return this.#countsCheaply(kernel) ? planInRuns(kernel, next) : next(kernel);
      // Without these, stores become records, whose order is the defined one.
      if (!this.#has('stores', 'atomics')) return this.#ordering(kernel, false);
      return planClaims(kernel, scatters, next);
    } catch (error) {
      if (!(error instanceof NeedsSequence)) throw error;
      return (
        inSequence() ?? planOnCpu(kernel, `${error.message}${error.at ? `, at ${error.at}` : ''}`)
      );
    }
  }

  /** Whether it does little but take places from counters, so that ordering would be most of its time. */
  #countsCheaply(kernel: Kernel): boolean {
    const { ordered } = contentionOf(kernel);
    const isCounting = ordered.length > 0 && ordered.every((cluster) => isCounter(kernel, cluster));
    return isCounting && this.#has('stores', 'atomics') && suitsRuns(kernel) && isLight(kernel);
  }

  #ordering(kernel: Kernel, storesFreely = true): Plan {
    const next: Planner = (each) => this.#ordering(each, storesFreely);
    const { ordered, exposed } = contentionOf(kernel);
    if (ordered.length === 0) return this.#settled(kernel, storesFreely);
    const inBuffers = ordered.filter(({ memory }) => memory.space === 'buffer');
    const isLocal = inBuffers.length < ordered.length;
    // Within one workgroup it makes no odds which phase goes first, and within one phase none either.
    const spanning = inBuffers.filter(({ sites }) =>
      sites.some(({ phase }) => phase !== sites[0].phase || phase.repeats),
    );
    const splitsAnyway = isLocal || (hasPhases(kernel) && !this.#has('workgroups'));
    if (splitsAnyway && spanning.length === 0) return this.#passes(kernel, storesFreely, next);

    const isExposed = exposed.some(({ memory }) => memory.space === 'buffer');
    let refusal: unknown;
    for (const cluster of splitsAnyway ? spanning : inBuffers) {
      try {
        return planOrderedAtomics(kernel, cluster, isExposed, next);
      } catch (error) {
        if (!(error instanceof NeedsSequence)) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  }

  #passes(kernel: Kernel, storesFreely: boolean, next: Planner): Plan {
    return planPasses(kernel, { hasFreeStores: storesFreely && this.#has('stores') }, next);
  }

  /** For a kernel whose result no longer depends on order. */
  #settled(kernel: Kernel, storesFreely: boolean): Plan {
    // A back end makes more of slots than of stores that it knows nothing about.
    const native = storesFreely && !hasOwnSlotsAlone(kernel) && this.#native(kernel);
    if (native) return native;
    if (hasPhases(kernel))
      return this.#passes(kernel, storesFreely, (each) => this.#ordering(each, storesFreely));
    const ungrouped = storesFreely && kernel.workgroupSize && this.#has('stores', 'atomics');
    if (ungrouped) return planWithoutWorkgroups(kernel, (each) => this.#native(each)!);
    return planPortableStores(kernel, this.#info, (portable) =>
      planCollectives(
        portable,
        this.#setting,
        (each) => this.#native(each) ?? planWithoutWorkgroups(each, (last) => this.#native(last)!),
      ),
    );
  }
}

const hasPhases = ({ body, memories }: Kernel): boolean =>
  body.some(holdsMeeting) || memories.some(({ space }) => space === 'workgroup');
