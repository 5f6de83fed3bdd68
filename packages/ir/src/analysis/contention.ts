/** Finds the words on which invocations meet in a way that their order can show. */
import { memoryNamed, type Kernel, type Memory } from '../nodes.ts';
import { isPrivate, staysInWorkgroup } from './ownership.ts';
import { canMeet, clustersOf, isWrite, sitesOf, type Site } from './sites.ts';
import type { Values } from './values.ts';

/** Sites of one memory that may touch the same words, from different invocations. */
export interface Cluster {
  readonly memory: Memory;
  readonly sites: readonly Site[];
}

export interface Contention {
  /** With atomics whose order shows. */
  readonly ordered: readonly Cluster[];
  /** Of stores that may collide and are never read back, where the last invocation wins. */
  readonly scatters: readonly Cluster[];
  /** Of plain loads and stores, which race unless the indices or barriers keep them apart. */
  readonly exposed: readonly Cluster[];
}

export const isShared = (memory: Memory): boolean =>
  memory.space === 'buffer' ? memory.access === 'storage' : memory.space === 'workgroup';

const found = new WeakMap<Kernel, Contention>();

export function contentionOf(kernel: Kernel): Contention {
  if (found.has(kernel)) return found.get(kernel)!;
  const { values, written } = sitesOf(kernel);
  const [ordered, scatters, exposed]: Cluster[][] = [[], [], []];
  for (const [name, all] of written) {
    const memory = memoryNamed(kernel, name);
    const inWorkgroup = memory.space === 'workgroup';
    if (!isShared(memory) || (inWorkgroup && kernel.workgroupSize === 1)) continue;
    for (const sites of clustersOf(all)) {
      if (isPrivate(sites, values, inWorkgroup)) continue;
      const cluster = { memory, sites };
      const isScatter = memory.space === 'buffer' && sites.every(({ op }) => op === 'store');
      if (isScatter && sites.every(({ phase }) => phase === sites[0].phase && !phase.repeats)) {
        if (mayCollide(sites, values)) scatters.push(cluster);
      } else if (!sites.some(({ isAtomic }) => isAtomic)) exposed.push(cluster);
      else if (!(inWorkgroup && kernel.sequence) && showsOrder(cluster, values))
        ordered.push(cluster);
    }
  }
  found.set(kernel, { ordered, scatters, exposed });
  return found.get(kernel)!;
}

/** Whether all these stores write one value, whoever makes them. */
export function storeAlike(stores: readonly Site[], values: Values): boolean {
  const words = stores.flatMap(({ args }) => values.lanesOf(args[0]).map(({ value }) => value));
  const isFixed = words.every(({ atoms }) => atoms.every((atom) => atom.isUniform));
  return isFixed && (stores.length === 1 || words.every(({ key }) => key === words[0].key));
}

/** The places that an atomic add gives out are taken to differ. If they do not, that is a race. */
function mayCollide(stores: readonly Site[], values: Values): boolean {
  const isGivenOut = ({ index }: Site): boolean =>
    index.atoms.some((atom) => atom.role === 'ticket');
  return !storeAlike(stores, values) && !stores.every(isGivenOut);
}

function showsOrder({ memory, sites }: Cluster, values: Values): boolean {
  const isLocal = memory.space === 'workgroup' || staysInWorkgroup(sites, values);
  const overlap = (a: Site, b: Site): boolean => !isLocal || a.phase.unfenced.has(b.phase);
  const commute = (a: Site, b: Site): boolean => {
    if (a.op !== b.op || a.op === 'compareExchange' || a.isUsed || b.isUsed) return false;
    if (a.op === 'store') return storeAlike([a, b], values);
    return a.type === b.type || (a.op !== 'min' && a.op !== 'max');
  };
  const apart = (a: Site, b: Site): boolean => !canMeet(a, b) || isPrivate([a, b], values, isLocal);
  return sites
    .filter(isWrite)
    .some((write) =>
      sites.some((site) => overlap(site, write) && !commute(site, write) && !apart(site, write)),
    );
}
