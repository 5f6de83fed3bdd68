/** Data races: the places where a kernel's result is not promised. */
import { contentionOf, isShared, storeAlike, type Cluster } from './analysis/contention.ts';
import { isPrivate } from './analysis/ownership.ts';
import { canMeet, isWrite, sitesOf, wordKeys, type Site } from './analysis/sites.ts';
import type { Values } from './analysis/values.ts';
import { EXTENT_UNIFORM } from './builder/invocation.ts';
import { located } from './builder/locate.ts';
import { proveRaces, type Race, type RaceSetting } from './interpreter/prove-races.ts';
import { prepared } from './legalise/prepare.ts';
import type { Kernel } from './nodes.ts';
import { wordsOf } from './types.ts';

export type { RaceSetting };

/** A data race in a kernel. */
export interface Hazard {
  /** The `file:line:column` of one access, and of the one that it races with. */
  readonly at: string;
  readonly otherAt: string;
  /** Names the memory and the other place. */
  readonly problem: string;
  /** Whether two invocations were seen to race. Otherwise the indices come from data, and may. */
  readonly isProven: boolean;
}

/** Large enough that a check against a length or a uniform lets a workgroup through. */
const ASSUMED_SIZE = 1 << 24;

type Place = Pick<Site, 'statement'>;

function hazardOf(
  memory: string,
  own: Place,
  other: Place,
  isRead: boolean,
  isProven: boolean,
): Hazard {
  const [at, otherAt] = [own, other].map(({ statement }) => statement.at ?? 'an unknown place');
  const what = isRead
    ? `this may read what another invocation writes to "${memory}" at ${otherAt}`
    : `two invocations ${isProven ? '' : 'may '}write different values to one element of "${memory}", here and at ${otherAt}`;
  return {
    at,
    otherAt,
    problem: isProven ? `a data race: ${what}, with no barrier between` : what,
    isProven,
  };
}

function provenHazard({ memory, touches: [first, second] }: Race): Hazard {
  const [own, other] = first.writes ? [second, first] : [first, second];
  return hazardOf(memory, own, other, !own.writes, true);
}

const mayRace = (kernel: Kernel): boolean => !kernel.anyOrder && kernel.memories.some(isShared);

/** A builder's accesses have no places until they are asked for. */
const withLines = (kernel: Kernel): Kernel => (kernel.grid ? kernel : located(kernel).kernel);

/** The races that one dispatch is proven to have. */
export function racesAt(kernel: Kernel, setting: RaceSetting): Hazard[] {
  const racesOf = (each: Kernel): Race[] => [...proveRaces(prepared(each), setting).values()];
  if (!mayRace(kernel) || racesOf(kernel).length === 0) return [];
  return racesOf(withLines(kernel)).map(provenHazard);
}

/** The races proven for one workgroup, and those that some data would cause. */
export function hazardsOf(source: Kernel): Hazard[] {
  if (!mayRace(source)) return [];
  const kernel = prepared(withLines(source));
  const extent = kernel.grid?.workgroup ?? [kernel.workgroupSize ?? 64, 1, 1];
  const uniforms = kernel.uniforms.flatMap(({ name, type }) =>
    name === EXTENT_UNIFORM ? extent : Array<number>(wordsOf(type)).fill(ASSUMED_SIZE),
  );
  const count = extent[0] * extent[1] * extent[2];
  const races = proveRaces(kernel, {
    count,
    uniforms,
    lengthOf: () => ASSUMED_SIZE,
    isAssumed: true,
  });
  const hazards = [...races.values()].map(provenHazard);
  const named = new Set([...races.keys()].map(({ memory }) => memory));
  for (const cluster of contentionOf(kernel).exposed) {
    const suspicion = !named.has(cluster.memory) && suspicionOf(cluster, sitesOf(kernel).values);
    if (suspicion) named.add(cluster.memory);
    if (suspicion) hazards.push(suspicion);
  }
  return hazards;
}

/** Sites are compared in pairs, which past this many would be felt. */
const MOST_COMPARISONS = 250_000;

/** Arithmetic on ids is trusted to keep invocations apart, and so is a place that an atomic gave out. */
function suspicionOf({ memory, sites }: Cluster, values: Values): Hazard | undefined {
  const isBuffer = memory.space === 'buffer';
  const stores = sites.filter(isWrite);
  if (sites.length * stores.length > MOST_COMPARISONS) return undefined;
  const mayCollide = (store: Site): boolean => {
    const { atoms } = store.index;
    if (storeAlike([store], values) || isPrivate([store], values, !isBuffer)) return false;
    if (atoms.every((atom) => atom.isUniform)) return !store.isConditional;
    return atoms.some((atom) => atom.isScrambled) && !atoms.some((atom) => atom.role === 'ticket');
  };
  const colliding = stores.filter(mayCollide);
  const keysOf = (site: Site): string[] =>
    wordKeys(site).map((key) => `${site.phase.position} ${key}`);
  const ownWords = new Set(stores.filter((store) => !colliding.includes(store)).flatMap(keysOf));
  for (const load of sites.filter((site) => !isWrite(site))) {
    if (keysOf(load).every((key) => ownWords.has(key))) continue;
    const rival = stores.find(
      (store) =>
        store.phase === load.phase &&
        (isBuffer || store.order < load.order) &&
        canMeet(load, store),
    );
    if (rival) return hazardOf(memory.name, load, rival, true, false);
  }
  return colliding.length > 0
    ? hazardOf(memory.name, colliding[0], colliding.at(-1)!, false, false)
    : undefined;
}
