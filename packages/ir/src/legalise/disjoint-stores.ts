/** What the packing of narrow buffers asks about a kernel's free stores. */
import { contentionOf } from '../analysis/contention.ts';
import { needsOf, usesWide } from '../analysis/needs.ts';
import type { Kernel } from '../nodes.ts';
import { hasOwnSlotsAlone, prepared } from './prepare.ts';
import { lowerStores } from './stores.ts';

/** The same kernel with slots for its storage, if each invocation keeps to its own. */
export function withStorageAsSlots(source: Kernel): Kernel {
  const kernel = prepared(source);
  if (usesWide(kernel) || !hasOwnSlotsAlone(kernel)) return source;
  const portable = lowerStores(kernel);
  return portable.aliases.size === 0 ? portable.kernel : source;
}

/** Whether no stores collide, so that any order of the invocations gives its result. */
export function hasDisjointStores(kernel: Kernel): boolean {
  const { ordered, scatters } = contentionOf(prepared(kernel));
  const isPlain = needsOf(kernel).every(({ feature }) => feature !== 'subgroups');
  return isPlain && ordered.length + scatters.length === 0;
}
