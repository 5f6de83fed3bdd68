/** Decides which storage bindings hold a dispatch's buffers. */
import { accessOf, buffersOf, LimitError, statementsIn, type Kernel } from '@isobit/ir';

/**
 * A run of words that takes one binding per page. It is one of the kernel's buffers, or, when
 * bindings are short, a pool that several are copied into for the dispatch.
 */
export interface Region {
  /** Positions in `buffersOf(kernel)`. */
  readonly slots: readonly number[];
  readonly pages: number;
  readonly writable: boolean;
}

/** What the shader depends on besides its kernel. */
export interface Arrangement {
  /** For a kernel that leaves it open. */
  readonly workgroupSize: number;
  /** Whether the count is read from the device. */
  readonly deviceCount: boolean;
  /**
   * How workgroups lie: in a `grid` of any shape, in one `row`, in a `full` row with no invocation
   * to spare, or in a grid that is a `slice` of them all.
   */
  readonly launch: 'grid' | 'row' | 'full' | 'slice';
  /** The buffers, by name, that are long enough for every access that has an affine bound. */
  readonly fitting: readonly string[];
  readonly pageWords: number;
  readonly regions: readonly Region[];
}

/** A binding for each buffer, leaving out those whose contents the kernel never touches. */
export function plainRegions(kernel: Kernel): Region[] {
  const touched = new Set(statementsIn(kernel.body).map((each) => accessOf(each)?.memory));
  return buffersOf(kernel).flatMap(({ name, access }, slot) =>
    access === 'output' || touched.has(name)
      ? { slots: [slot], pages: 1, writable: access !== 'input' }
      : [],
  );
}

/**
 * Fits buffers of these sizes into the bindings, pooling as few of the smallest as it must. Inputs
 * get a pool of their own, since only loads from read-only memory may decide who meets a barrier.
 */
export function fitRegions(
  kernelName: string,
  plain: readonly Region[],
  words: readonly number[],
  { pageWords, bindings }: { pageWords: number; bindings: number },
): Region[] {
  const sized = (slots: readonly number[], writable: boolean): Region => {
    const total = slots.reduce((sum, slot) => sum + words[slot], 0);
    return { slots, pages: Math.max(Math.ceil(total / pageWords), 1), writable };
  };
  const bySize = plain.toSorted((a, b) => words[a.slots[0]] - words[b.slots[0]]);
  let needed = 0;
  for (let pooled = 0; pooled <= plain.length; pooled++) {
    const smallest = new Set(bySize.slice(0, pooled));
    const regions = plain.flatMap((each) =>
      smallest.has(each) ? [] : sized(each.slots, each.writable),
    );
    for (const writable of [false, true]) {
      const members = plain.filter((each) => smallest.has(each) && each.writable === writable);
      const slots = members.flatMap((each) => each.slots);
      if (slots.length > 0) regions.push(sized(slots, writable));
    }
    needed = regions.reduce((sum, { pages }) => sum + pages, 0);
    if (needed <= bindings) return regions;
  }
  throw new LimitError(
    `the buffers of kernel "${kernelName}" fill ${needed} bindings of ${pageWords * 4} bytes, and the device has ${bindings}`,
  );
}
