/** Proves that no two invocations touch the same word. */
import { lanesOf } from '@isobit/ir';
import { Polynomial, type Atom } from './polynomial.ts';
import type { Site } from './sites.ts';
import type { Values } from './values.ts';

/** A site stays between `first` and `last` words past `base + slot * rank`, counted in elements. */
interface Claim {
  /** Differs for any two invocations. */
  readonly rank: Polynomial;
  readonly slot: number;
  readonly base: Polynomial;
  readonly first: number;
  readonly last: number;
}

/** The ways to number invocations that a site's surroundings allow, such as `x + width * y`. */
function ranksAt({ facts }: Site, { index, axes }: Values): Polynomial[] {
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
  return axes.length === 1 ? [index] : [index, ...ranksOver(axes)];
}

function claimOf(site: Site, rank: Polynomial, { stray }: Values): Claim | undefined {
  const { stride, access, type, facts } = site;
  const index = site.index.where((atoms) => !atoms.includes(stray));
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
  return { rank, slot, base, first, last: first + spread * stride + lanesOf(type) - 1 };
}

/** One claim that covers all the sites and no more than a slot, if there is one. */
export function sharedClaim(sites: readonly Site[], values: Values): Claim | undefined {
  const ranks = sites.map((site) => ranksAt(site, values));
  for (const rank of ranks[0]) {
    if (!ranks.every((allowed) => allowed.some(({ key }) => key === rank.key))) continue;
    const whole = sites
      .map((site) => claimOf(site, rank, values))
      .reduce((a, b) => {
        if (!a || !b || a.slot !== b.slot || a.base.key !== b.base.key) return undefined;
        return { ...a, first: Math.min(a.first, b.first), last: Math.max(a.last, b.last) };
      });
    if (whole && whole.last - whole.first < whole.slot * sites[0].stride) return whole;
  }
  return undefined;
}

/** The size of each invocation's slot, if these sites touch nothing else. */
export function ownSlot(sites: readonly Site[], values: Values): number | undefined {
  const claim = sharedClaim(sites, values);
  if (claim?.rank.key !== values.index.key || claim.base.constant !== 0) return undefined;
  return claim.first >= 0 && claim.last < claim.slot * sites[0].stride ? claim.slot : undefined;
}
