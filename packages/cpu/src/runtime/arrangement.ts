import { UnavailableError } from '@isobit/ir';
import type { Platform } from '../platform/platform.ts';
import { PAGE_BYTES } from '../worker/protocol.ts';

export const MOST_PAGES = 0x10000;
const LEAST_PAGES = 0x1000;

/** Who runs a device's kernels, and who holds its memory. */
export interface Arrangement {
  readonly threads: number;
  /** Without one, a single worker makes and owns the memory. */
  readonly memory?: WebAssembly.Memory;
  /** The memory's greatest size, if that has been fixed. */
  readonly pages?: number;
  /** Why no worker may start, in which case the caller's thread does everything. */
  readonly obstacle?: string;
}

/** A memory may reserve its greatest size at once, which a phone may refuse. */
function reserve(most: number, shared: boolean): { memory: WebAssembly.Memory; pages: number } {
  for (let pages = most; ; pages >>= 1) {
    try {
      return { memory: new WebAssembly.Memory({ initial: 1, maximum: pages, shared }), pages };
    } catch (cause) {
      if (pages <= LEAST_PAGES)
        throw new UnavailableError(`the CPU back end got no memory (${cause})`, { cause });
    }
  }
}

/** Workers that share a memory, or else one that owns it, or else the caller's thread. */
export async function arrange(host: Platform, threads: number): Promise<Arrangement> {
  const obstacle = await host.findObstacle();
  const most = Math.min(Math.floor((host.mostBytes?.() ?? Infinity) / PAGE_BYTES), MOST_PAGES);
  if (obstacle) return { threads: 1, ...reserve(most, false), obstacle };
  if (host.canShareMemory(threads)) return { threads, ...reserve(most, true) };
  return { threads: 1, pages: most < MOST_PAGES ? most : undefined };
}
