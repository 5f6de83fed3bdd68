/** Proves that no two invocations, or no two workgroups, touch the same word. */
import { wordsOf } from '../types.ts';
import { Polynomial, type Atom } from './polynomial.ts';
import type { Site } from './sites.ts';
import type { Values } from './values.ts';

/** A site stays between `first` and `last` words past `base + slot * rank`, counted in elements. */
interface Claim {
  /** Differs for any two owners. */
  readonly rank: Polynomial;
  readonly slot: number;
  readonly base: Polynomial;
  readonly first: number;
  readonly last: number;
}

/** The ways to number invocations that a site's surroundings allow, such as `x + width * y`. */
function ranksAt({ facts }: Site, { index, grids }: Values): Polynomial[] {
  const boundsOf = (axis: Polynomial): Polynomial[] =>
    facts
      .filter(({ low, high }) => low.key === axis.key && high.atoms.every((a) => a.isUniform))
      .map(({ high }) => high)
      .slice(0, 4);
  const ranksOver = (some: readonly Polynomial[]): Polynomial[] =>
    some.length === 1
      ? [some[0]]
      : some.flatMap((fastest, k) =>
          boundsOf(fastest).flatMap((bound) =>
            ranksOver(some.toSpliced(k, 1)).map((rest) => fastest.plus(bound.times(rest))),
          ),
        );
  return [index, ...grids.flatMap(ranksOver)];
}

function claimOf(site: Site, rank: Polynomial, values: Values): Claim | undefined {
  const { stride, access, type, facts } = site;
  const index = site.index.where((atoms) => !atoms.includes(values.stray));
  const [leading] = rank.terms;
  const slot = leading ? index.factorOf(leading.atoms) / leading.factor : 0;
  if (!Number.isInteger(slot) || slot < 1) return undefined;
  const rest = index.minus(rank.times(Polynomial.of(slot)));
  const base = rest.where((atoms) => atoms.length > 0 && atoms.every((atom) => atom.isUniform));
  const boundOf = (atom: Atom): number => {
    const { key } = Polynomial.of(atom);
    const limits = facts.filter(({ low, isSigned }) => low.key === key && !isSigned);
    return Math.min(atom.largest, ...limits.map(({ high }) => Math.max(high.largest() - 1, 0)));
  };
  const spread = rest.minus(base).minus(Polynomial.of(rest.offset)).largest(boundOf);
  const first = rest.offset * stride + access.offset;
  return { rank, slot, base, first, last: first + spread * stride + wordsOf(type) - 1 };
}

/** One claim that covers all the sites and no more than a slot, if there is one. */
function sharedClaim(sites: readonly Site[], rank: Polynomial, values: Values): Claim | undefined {
  let whole: Claim | undefined;
  for (const site of sites) {
    const own = claimOf(site, rank, values);
    const { slot, base, first, last } = whole ?? own ?? {};
    if (!own || own.slot !== slot || own.base.key !== base!.key) return undefined;
    whole = { ...own, first: Math.min(own.first, first!), last: Math.max(own.last, last!) };
    if (whole.last - whole.first >= whole.slot * site.stride) return undefined;
  }
  return whole;
}

/** Whether the sites keep to the owner's row of a matrix, whose width need not be a constant. */
function shareRow(sites: readonly Site[], rank: Polynomial): boolean {
  const isUniform = ({ atoms }: Polynomial): boolean => atoms.every((atom) => atom.isUniform);
  const [first, ...others] = sites.map(({ facts, index, access, type, stride }) =>
    facts.flatMap(({ low, high, isSigned }) => {
      if (isSigned || !isUniform(high) || access.offset + wordsOf(type) > stride) return [];
      const base = index.minus(low).minus(high.times(rank));
      return isUniform(base) ? `${high.key};${base.key}` : [];
    }),
  );
  return first.some((row) => others.every((rows) => rows.includes(row)));
}

/** Whether no word that one invocation touches is touched by another, or another of its workgroup. */
export function isPrivate(sites: readonly Site[], values: Values, inWorkgroup = false): boolean {
  const ranks = sites.map((site) => ranksAt(site, values));
  const common = ranks[0].filter((rank) =>
    ranks.every((allowed) => allowed.some(({ key }) => key === rank.key)),
  );
  if (inWorkgroup) common.push(values.localIndex);
  const isOneOwner = (id: Polynomial): boolean => {
    const [first, ...others] = sites.map(({ facts }) => values.fixedBy(facts, id));
    return first !== undefined && others.every((fixed) => fixed === first);
  };
  return (
    common.some((rank) => sharedClaim(sites, rank, values) || shareRow(sites, rank)) ||
    isOneOwner(values.index) ||
    (isOneOwner(values.localIndex) && (inWorkgroup || staysInWorkgroup(sites, values)))
  );
}

/** Whether no word that one workgroup touches is touched by another. */
export function staysInWorkgroup(sites: readonly Site[], values: Values): boolean {
  if (!values.group) return false;
  const regrouped = sites.map((site) => ({ ...site, index: values.byWorkgroup(site.index) }));
  return sharedClaim(regrouped, Polynomial.of(values.group), values) !== undefined;
}

/** The size of each invocation's slot, if these sites touch nothing else. */
export function ownSlot(sites: readonly Site[], values: Values): number | undefined {
  const claim = sharedClaim(sites, values.index, values);
  if (claim?.base.constant !== 0) return undefined;
  return claim.first >= 0 && claim.last < claim.slot * sites[0].stride ? claim.slot : undefined;
}
