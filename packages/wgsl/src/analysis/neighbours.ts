/** Shows, from the local index and its bounds, that two invocations of a workgroup do meet. */
import { Polynomial } from './polynomial.ts';
import { canMeet, type Site } from './sites.ts';
import type { Inequality, Values } from './values.ts';

/** The local indices that a fact allows, from `first` to before `end`, if it fixes them. */
function rangeFrom(
  { low, high }: Inequality,
  { localIndex }: Values,
): { first: number; end: number } | undefined {
  if (low.key === localIndex.key && high.constant !== undefined)
    return { first: 0, end: high.constant };
  const below = low.minus(high.minus(localIndex)).constant;
  return below === undefined ? undefined : { first: below + 1, end: Infinity };
}

/** How many invocations of a workgroup lie within a site's constant bounds. */
function crowdAt({ facts }: Site, values: Values): number {
  const ranges = facts.flatMap((fact) => rangeFrom(fact, values) ?? []);
  const end = Math.min(values.workgroupSize, ...ranges.map((range) => range.end));
  return end - Math.max(0, ...ranges.map(({ first }) => first));
}

/** Whether several invocations of a workgroup surely reach a site, as under `if (l < 8)`. */
export function isCrowded(site: Site, values: Values): boolean {
  const isKnown = (fact: Inequality): boolean =>
    values.givens.includes(fact) || rangeFrom(fact, values) !== undefined;
  return !site.isSifted && site.facts.every(isKnown) && crowdAt(site, values) > 1;
}

/** Whether a site touches what a neighbour stores beside it, as in `w[l] += w[l - s]`. */
export function meetsNeighbour(site: Site, store: Site, values: Values): boolean {
  const { localIndex, index, workgroupSize } = values;
  if (site.facts !== store.facts || site.phase !== store.phase || site.isSifted) return false;
  const isLocal = (each: Site): boolean => each.index.minus(localIndex).constant !== undefined;
  if (![site, store].some(isLocal) || !canMeet(site, store)) return false;
  const gap = site.index.minus(store.index);
  if (gap.constant !== undefined)
    return gap.constant !== 0 && Math.abs(gap.constant) < crowdAt(site, values);
  // A bound such as a reduction's `l < s` is trusted to keep readers and writers apart.
  const isBounded = site.facts.some(({ low }) => low.key === localIndex.key);
  const isShift = gap.atoms.every(
    (atom) => !atom.isScrambled && Polynomial.of(atom).key !== index.key,
  );
  return isShift && !isBounded && gap.terms.some(({ factor }) => Math.abs(factor) < workgroupSize);
}
