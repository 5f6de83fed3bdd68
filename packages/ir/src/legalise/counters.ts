/**
 * Orders the atomic adds on a counter that all invocations share, or all of a workgroup: sum each
 * row's addends, scan the sums, and run the kernel again with each result known.
 */
import type { Cluster } from '../analysis/contention.ts';
import { sitesOf, type Site } from '../analysis/sites.ts';
import { u32 } from '../builder/constructors.ts';
import { define, select } from '../builder/value.ts';
import type { Kernel } from '../nodes.ts';
import { builtinWord, declareBuffer, lengthOf, loadWord, wordOf, type Word } from './derive.ts';
import { eventAt, Events } from './events.ts';
import type { Slice } from './slice.ts';

export interface SharedCounter {
  readonly events: Events;
  /** The counter's word, and how much further on each workgroup's is: zero if they share one. */
  readonly word: number;
  readonly step: number;
  readonly summing: Slice;
  /** Reads the exclusive scan of the sums as `starts`, and leaves the counter as it was. */
  readonly replaying: Kernel;
}

const addendAt =
  ({ args }: Site) =>
  (): Word =>
    args[0] ? wordOf(args[0]).bitcast('u32') : u32(0);

/** Where a cluster's counter is, if it is nothing but one. */
function placeOf(
  kernel: Kernel,
  { sites }: Cluster,
): Pick<SharedCounter, 'word' | 'step'> | undefined {
  const [{ index, access, stride }] = sites;
  const { group } = sitesOf(kernel).values;
  const isFixed = index.terms.every(
    ({ atoms, factor }) => factor > 0 && atoms.length <= 1 && atoms.every((atom) => atom === group),
  );
  const isCounting = (site: Site): boolean =>
    site.isAtomic &&
    (site.op === 'add' || site.op === 'load') &&
    site.index.key === index.key &&
    site.access.offset === access.offset;
  const [word, step] = [
    index.offset * stride + access.offset,
    (group ? index.factorOf([group]) : 0) * stride,
  ];
  return isFixed && sites.every(isCounting) && word + step <= 0xffffff ? { word, step } : undefined;
}

export const isCounter = (kernel: Kernel, cluster: Cluster): boolean =>
  placeOf(kernel, cluster) !== undefined;

export function counterFor(kernel: Kernel, cluster: Cluster): SharedCounter | undefined {
  const { sites, memory } = cluster;
  const place = placeOf(kernel, cluster);
  if (!place) return undefined;
  const events = new Events(
    kernel,
    cluster,
    sites.map((site) => eventAt(site, addendAt(site))),
  );
  const { starts } = events.names;
  const rowsInGroup = events.phases.length * (kernel.workgroupSize ?? 1);
  const replaying = events.replaced(
    () => declareBuffer(starts, { access: 'input' }),
    (event, running) => {
      const element = wordOf(event.access.index);
      const held = define('u32', { ...event.access, kind: 'load' });
      const others = place.step
        ? loadWord(starts, builtinWord('workgroupIndex').mul(rowsInGroup))
        : 0;
      const earlier = held
        .add(loadWord(starts, events.rowOf(event.phase)))
        .sub(others)
        .add(running);
      running.set(running.add(event.operands()[0]));
      return select(element.lt(lengthOf(memory.name)), earlier, 0);
    },
  );
  const summing = events.summing((event) => event.operands()[0]);
  return { events, ...place, summing, replaying };
}
