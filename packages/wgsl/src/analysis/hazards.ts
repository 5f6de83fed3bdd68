/** Finds what can make a shader's result depend on the order in which its invocations run. */
import { statementsIn, type Kernel, type Memory } from '@isobit/ir';
import { isCrowded, meetsNeighbour } from './neighbours.ts';
import { sharedClaim } from './ownership.ts';
import { clashes, MOST_COMPARISONS, type Plan } from './plan.ts';
import { canMeet, wordKeys, type Site } from './sites.ts';
import type { Values } from './values.ts';

export interface Hazard {
  /** The shader's `file:line:column`. */
  readonly at: string;
  readonly problem: string;
}

export function subgroupHazards({ body }: Kernel): Hazard[] {
  const first = statementsIn(body).find((statement) => {
    const expression = statement.kind === 'let' ? statement.expression : undefined;
    return expression?.kind === 'subgroup' && statement.at;
  });
  return first
    ? [{ at: first.at!, problem: 'the size of a subgroup differs between devices' }]
    : [];
}

/** The first hazard of each kind on one buffer or workgroup variable. A buffer has a `plan`. */
export function hazardsOn(
  { name }: Memory,
  sites: readonly Site[],
  values: Values,
  plan?: Plan,
): Hazard[] {
  const writes = sites.filter(({ op }) => op !== 'load');
  if (writes.length === 0 || (plan?.isPrivate ?? sharedClaim(sites, values))) return [];
  const hazards: Hazard[] = [];
  const report = (site: Site | undefined, problem: string): void => {
    if (site) hazards.push({ at: site.statement.at!, problem });
  };
  report(
    writes.find(({ op, isUsed }) => isUsed || op === 'compareExchange'),
    `what an atomic on "${name}" returns depends on which invocation gets there first`,
  );
  if (sites.length * writes.length > MOST_COMPARISONS) {
    report(writes[0], `"${name}" is written in too many places to rule out a race`);
    return hazards;
  }

  // A barrier orders a workgroup's own memory, but not what other workgroups do to a buffer.
  const overlap = (a: Site, b: Site): boolean => plan !== undefined || a.phase === b.phase;
  report(
    sites.find((site) => writes.some((write) => overlap(site, write) && clashes(site, write))),
    `atomics on "${name}" are mixed with operations whose order matters`,
  );
  const stores = writes.filter(({ op }) => op === 'store');
  const ownWords = new Set(
    stores
      .filter((store) => !mayCollide(store, values, false))
      .flatMap((store) => wordKeys(store).map((key) => `${store.phase} ${key}`)),
  );
  const hasNeighbour = (site: Site): boolean =>
    !plan && stores.some((store) => meetsNeighbour(site, store, values));
  const meetsForeignStore = (load: Site): boolean =>
    !wordKeys(load).every((key) => ownWords.has(`${load.phase} ${key}`)) &&
    stores.some(
      (store) =>
        store.phase === load.phase && (plan || store.order < load.order) && canMeet(load, store),
    );
  report(
    sites.find((site) => site.op === 'load' && (meetsForeignStore(site) || hasNeighbour(site))),
    `this may read what another invocation writes to "${name}"`,
  );
  if (plan?.scheduled.kind === 'collectives') return hazards;
  report(
    stores.find(
      (store) =>
        mayCollide(store, values, plan !== undefined && writes.length > stores.length) ||
        hasNeighbour(store),
    ),
    `two invocations may write different values to one element of "${name}"`,
  );
  return hazards;
}

/** Arithmetic on ids is trusted to keep invocations apart, unless `isWary`. */
function mayCollide(store: Site, values: Values, isWary: boolean): boolean {
  const { statement, index, isConditional } = store;
  const stored = statement.kind === 'store' ? values.lanesOf(statement.value) : undefined;
  if (stored?.every(({ value }) => value.atoms.every((atom) => atom.isUniform))) return false;
  if (sharedClaim([store], values)) return false;
  const isShared = index.atoms.every((atom) => atom.isUniform);
  return isShared
    ? !isConditional || isWary || isCrowded(store, values)
    : index.atoms.some((atom) => atom.isScrambled);
}
