/**
 * The one order in which elements combine: runs of eight in sequence, then an aligned pairwise
 * tree over the runs. In a scan, a left child inherits its parent's carry, and a right child gets
 * that carry combined with its sibling's total.
 *
 * A missing node acts as the identity, so strategies may cut the tree into tiles of any power of two.
 */
import {
  lanesOf,
  select,
  shuffle,
  variable,
  when,
  type NumericType,
  type Readable,
} from '@isobit/ir';
import { times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { identityOf, type Item, type Monoid } from './monoid.ts';

export const RUN = 8;

/** `count` consecutive elements. Scalars come four to a load. */
function loadMany(source: Readable<NumericType>, first: Word, count: number): Item[] {
  if (lanesOf(source.type) > 1) return times(count, (k) => source.at(first.add(k)));
  return times(count / 4, (quad) => source.vectorAt(first.add(4 * quad), 4).lanes()).flat();
}

/** Hands consecutive elements to `store`. Scalars go four at a time. */
export function storeMany(items: Item[], store: (offset: number, stored: Item) => void): void {
  if (lanesOf(items[0].type) > 1) return items.forEach((item, offset) => store(offset, item));
  for (let offset = 0; offset < items.length; offset += 4)
    store(offset, shuffle(items.slice(offset, offset + 4), [0, 1, 2, 3]));
}

function padded(monoid: Monoid, items: Item[], first: Word, length: Word): Item[] {
  if (monoid.padsItself) return items;
  const left = length.sub(first.min(length)).named('left');
  return items.map((item, k) => select(left.gt(k), item, identityOf(monoid)));
}

/** Elements that are known to exist, as partial results. */
export function loadWhole(
  monoid: Monoid,
  values: Readable<NumericType>,
  first: Word,
  count: number,
): Item[] {
  return loadMany(values, first, count).map((item, k) => monoid.enter(item, first.add(k)));
}

/** Elements as partial results, with the identity for those past the end. */
export function loadElements(
  monoid: Monoid,
  values: Readable<NumericType>,
  first: Word,
  count: number,
): Item[] {
  return padded(monoid, loadWhole(monoid, values, first, count), first, values.length);
}

export function loadNodes(
  monoid: Monoid,
  nodes: Readable<NumericType>,
  first: Word,
  count: number,
): Item[] {
  return padded(monoid, loadMany(nodes, first, count), first, nodes.length);
}

export function foldRun({ combine }: Monoid, items: readonly Item[]): Item {
  return items.reduce((total, item) => combine(total, item));
}

export function foldPairwise(monoid: Monoid, nodes: readonly Item[]): Item {
  if (nodes.length === 1) return nodes[0];
  const half = nodes.length / 2;
  return monoid.combine(
    foldPairwise(monoid, nodes.slice(0, half)),
    foldPairwise(monoid, nodes.slice(half)),
  );
}

/** The total of a whole subtree of runs. */
export function foldRuns(monoid: Monoid, runs: number, load: (run: number) => Item[]): Item {
  return foldPairwise(
    monoid,
    times(runs, (run) => foldRun(monoid, load(run))),
  );
}

/** The carry of the node at `position` among `nodes`, given the carry of them all. */
export function carryAt(monoid: Monoid, nodes: readonly Item[], position: Word, carry: Item): Item {
  const levels = [nodes];
  while (levels[0].length > 2) {
    const [below] = levels;
    levels.unshift(times(below.length / 2, (k) => monoid.combine(below[2 * k], below[2 * k + 1])));
  }
  return levels.reduce((above, level) => {
    const width = nodes.length / level.length;
    const pair = position.and(nodes.length - 2 * width);
    const lefts = level.filter((_, k) => k % 2 === 0);
    const left = lefts.reduce((found, node, k) => select(pair.eq(2 * width * k), node, found));
    return select(position.and(width).ne(0), monoid.combine(above, left), above);
  }, carry);
}

/** The running totals within one run. */
export function prefixesOf({ combine }: Monoid, items: readonly Item[]): Item[] {
  const prefixes = items.slice(0, 1);
  for (const item of items.slice(1)) prefixes.push(combine(prefixes.at(-1)!, item));
  return prefixes;
}

export function resultsOf(
  { combine, leave }: Monoid,
  carry: Item,
  prefixes: readonly Item[],
  exclusive: boolean,
): Item[] {
  const results = prefixes.map((prefix) => combine(carry, prefix));
  return (exclusive ? [carry, ...results.slice(0, -1)] : results).map(leave);
}

/** Where a scan gets each run's elements, and leaves their results. */
export interface RunAccess {
  readonly exclusive: boolean;
  load(run: number): Item[];
  store(run: number, results: Item[]): void;
}

/** Scans a whole subtree of runs, and gives its total. */
export function scanRuns(
  monoid: Monoid,
  access: RunAccess,
  carry: Item,
  runs: number,
  first = 0,
): Item {
  const { combine } = monoid;
  if (runs > 1) {
    const half = runs / 2;
    const left = scanRuns(monoid, access, carry, half, first);
    return combine(left, scanRuns(monoid, access, combine(carry, left), half, first + half));
  }
  const prefixes = prefixesOf(monoid, access.load(first));
  access.store(first, resultsOf(monoid, carry, prefixes, access.exclusive));
  return prefixes.at(-1)!;
}

export interface GrowingTree {
  /** Adds the node at `position`. */
  push(node: Item, position: Word): void;
  /** The total of the `count` nodes pushed, followed by `rest`. */
  total(count: Word, rest: Item): Item;
}

/** A pairwise tree over fewer than 2^levels nodes that arrive in order, kept in variables. */
export function growingTree(monoid: Monoid, levels: number): GrowingTree {
  const waiting = times(levels, () => variable(identityOf(monoid), 'subtree'));
  return {
    push(node, position) {
      const climb = (level: number, total: Item): void => {
        const wait = (): void => waiting[level].set(total);
        if (level === levels - 1) return wait();
        when(position.and(1 << level).eq(0), wait, () =>
          climb(level + 1, monoid.combine(waiting[level].get(), total)),
        );
      };
      climb(0, node);
    },
    total: (count, rest) =>
      waiting.reduce(
        (later: Item, subtree, level) =>
          select(count.and(1 << level).ne(0), monoid.combine(subtree.get(), later), later),
        rest,
      ),
  };
}
