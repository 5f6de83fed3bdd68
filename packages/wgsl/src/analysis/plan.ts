/** Decides how each buffer's accesses are to run, where there are free stores and where not. */
import { lanesOf, type CollectiveOp } from '@isobit/ir';
import { ownSlot, sharedClaim } from './ownership.ts';
import { canFollow, canMeet, isSteady, wordKeys, type Site } from './sites.ts';
import type { Values } from './values.ts';

/** The writes to a buffer that one collective takes. */
export interface Part {
  readonly op: CollectiveOp;
  readonly sites: readonly Site[];
  /** Words in each emit. */
  readonly width: number;
  readonly emits: number;
  /**
   * An emit lands only after the dispatch, so an invocation that reads what it wrote remembers it:
   * in variables if its indices are steady, and otherwise in a log.
   */
  readonly recall?: 'variables' | 'log';
}

export type Treatment =
  | { readonly kind: 'input' }
  | { readonly kind: 'slots'; readonly slot: number }
  | { readonly kind: 'collectives'; readonly parts: readonly Part[] }
  | { readonly kind: 'storage'; readonly why?: string };

export interface Plan {
  readonly scheduled: Treatment;
  readonly portable: Treatment;
  /** Whether no word that one invocation writes is touched by another. */
  readonly isPrivate: boolean;
}

export interface Circumstances {
  readonly values: Values;
  readonly usesWorkgroups: boolean;
  /** The user's bound on loops that have none of their own. */
  readonly maxRounds: number;
}

const MOST_SLOT_WORDS = 1024;
const MOST_EMITS = 256;
const MOST_REMEMBERED = 64;
/** Sites are compared in pairs, and past this many the buffer is left as it was written. */
export const MOST_COMPARISONS = 250_000;

export function planFor(sites: readonly Site[], circumstances: Circumstances): Plan {
  const { values, usesWorkgroups, maxRounds } = circumstances;
  const both = (treatment: Treatment, isPrivate: boolean): Plan => ({
    scheduled: treatment,
    portable: treatment,
    isPrivate,
  });
  const writes = sites.filter(({ op }) => op !== 'load');
  if (writes.length === 0) return both({ kind: 'input' }, true);
  const isPlain = writes.every(({ op }) => op === 'store');
  const slot = isPlain && ownSlot(sites, values);
  if (slot && slot * sites[0].stride <= MOST_SLOT_WORDS) return both({ kind: 'slots', slot }, true);
  if (sites.length * writes.length > MOST_COMPARISONS) {
    return both({ kind: 'storage', why: `writing in ${writes.length} places` }, false);
  }

  const contested = sites.filter((site) => writes.some((write) => canMeet(site, write)));
  const isPrivate = sharedClaim(contested, values) !== undefined;
  const sure = collectivesFor(sites, writes, Infinity);
  // Collectives settle which of two stores wins, where free stores would leave it to chance.
  const scatters = writes.some(({ index }) => index.atoms.some((atom) => atom.isScrambled));
  const isIsolated = !usesWorkgroups || (scatters && sites.length === writes.length);
  if (isPlain && !isPrivate && isIsolated && sure.kind === 'collectives') return both(sure, false);
  const scheduled = { kind: 'storage' } as const;
  const portable = usesWorkgroups ? scheduled : collectivesFor(sites, writes, maxRounds);
  return { scheduled, portable, isPrivate };
}

function collectivesFor(
  sites: readonly Site[],
  writes: readonly Site[],
  maxRounds: number,
): Treatment {
  const refuse = (why: string): Treatment => ({ kind: 'storage', why });
  if (writes.some(({ op, isUsed }) => isUsed || op === 'compareExchange')) {
    return refuse("using an atomic's result");
  }
  if (writes.some((write) => sites.some((other) => clashes(write, other)))) {
    return refuse('mixing operations on one atomic');
  }
  const groups = new Map<string, Site[]>();
  for (const write of writes)
    groups.set(kindOf(write), [...(groups.get(kindOf(write)) ?? []), write]);
  const loads = sites.filter(({ op }) => op === 'load');
  const parts = [...groups.values()].map((group) => partFor(group, loads, maxRounds));
  for (const { emits, recall } of parts) {
    if (emits === Infinity) return refuse('writing in a loop of unknown length');
    if (emits > (recall ? MOST_REMEMBERED : MOST_EMITS)) return refuse(`writing ${emits} times`);
  }
  return { kind: 'collectives', parts };
}

const isPlainSite = ({ op }: Site): boolean => op === 'load' || op === 'store';
const kindOf = (site: Site): string => (isPlainSite(site) ? 'plain' : `${site.op} ${site.type}`);

/** Whether two sites treat one word in ways whose order matters, one of them as an atomic. */
export function clashes(a: Site, b: Site): boolean {
  return kindOf(a) !== kindOf(b) && canMeet(a, b);
}

function partFor(sites: readonly Site[], loads: readonly Site[], maxRounds: number): Part {
  const [{ op, stride }] = sites;
  const divides = (words: number): boolean =>
    stride % words === 0 &&
    sites.every(({ access, type }) => access.offset % words === 0 && lanesOf(type) % words === 0);
  const part = { op: op as CollectiveOp, sites, width: [4, 3, 2, 1].find(divides)! };
  const places = new Set(sites.flatMap(wordKeys)).size / part.width;
  if (op === 'store' && sites.every(isSteady) && places <= MOST_REMEMBERED) {
    return { ...part, emits: places, recall: 'variables' };
  }
  const timesOf = ({ loops, type }: Site): number =>
    loops.reduce(
      (times, { rounds }) => times * Math.max(rounds === Infinity ? maxRounds : rounds, 1),
      lanesOf(type) / part.width,
    );
  const isReadBack = loads.some((load) => sites.some((store) => canSee(load, store)));
  const emits = sites.reduce((total, site) => total + timesOf(site), 0);
  return { ...part, emits, recall: isReadBack ? 'log' : undefined };
}

/** Whether a load can give what its own invocation stored. */
export function canSee(load: Site, store: Site): boolean {
  return canFollow(load, store) && canMeet(load, store, true);
}
