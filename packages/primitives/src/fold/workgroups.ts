/** A workgroup takes a tile. Each member folds a share alone, so two barriers are enough. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  barrier,
  input,
  kernel,
  localIndex,
  storage,
  when,
  workgroupArray,
  workgroupIndex,
  type NumericType,
  type Readable,
  type Writable,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { perMonoid, type Item, type Monoid } from './monoid.ts';
import {
  carryAt,
  foldPairwise,
  foldRuns,
  loadElements,
  loadNodes,
  RUN,
  scanRuns,
  storeMany,
} from './order.ts';
import { FAN, totalsOfSteps, type Tiles } from './passes.ts';
import { totalsOfStretches } from './stretches.ts';

const TEAM = 8;
export const MEMBERS = 64;
const SHARE_RUNS = 4;
const SHARE = 32;
export const GROUP_TILE = 2048;

type Memory = Readable<NumericType>;

/** The runs of the share at `position`, counted across all tiles. */
export function loadShare(monoid: Monoid, values: Memory, position: Word): Item[][] {
  const first = position.mul(SHARE).named('first');
  return times(SHARE_RUNS, (run) => loadElements(monoid, values, first.add(run * RUN), RUN));
}

export function totalOfShare(monoid: Monoid, share: Item[][]): Item {
  return foldRuns(monoid, SHARE_RUNS, (run) => share[run]).named('total');
}

export function scanShare(
  monoid: Monoid,
  share: Item[][],
  { scanned, position, carry }: { scanned: Writable<NumericType>; position: Word; carry: Item },
  exclusive: boolean,
): void {
  const first = position.mul(SHARE);
  const store = (run: number, results: Item[]): void =>
    storeMany(results, (offset, stored) => scanned.put(first.add(run * RUN + offset), stored));
  scanRuns(monoid, { exclusive, load: (run) => share[run], store }, carry, SHARE_RUNS);
}

interface SharedTotals {
  ofMembers(team: Word): Item[];
  ofTeams(): Item[];
}

/** Publishes each member's total, and then each team's. */
function shareTotals(monoid: Monoid, total: Item): SharedTotals {
  const member = localIndex().named('member');
  const members = workgroupArray(monoid.partial, MEMBERS, 'memberTotals');
  const teams = workgroupArray(monoid.partial, MEMBERS / TEAM, 'teamTotals');
  const ofMembers = (team: Word): Item[] => times(TEAM, (k) => members.at(team.mul(TEAM).add(k)));
  members.put(member, total);
  barrier();
  when(member.lt(MEMBERS / TEAM), () => teams.put(member, foldPairwise(monoid, ofMembers(member))));
  barrier();
  return { ofMembers, ofTeams: () => times(MEMBERS / TEAM, (team) => teams.at(team)) };
}

const totalTiles = perMonoid((monoid, ofNodes: boolean) =>
  kernel(
    kernelName(ofNodes ? 'totalGroupNodes' : 'totalGroupTiles', monoid.name),
    { values: input(ofNodes ? monoid.partial : monoid.element), totals: storage(monoid.partial) },
    ({ values, totals }, position) => {
      const own = ofNodes
        ? foldPairwise(monoid, loadNodes(monoid, values, position.mul(SHARE).named('first'), SHARE))
        : totalOfShare(monoid, loadShare(monoid, values, position));
      const shared = shareTotals(monoid, own);
      when(localIndex().eq(0), () =>
        totals.put(workgroupIndex(), foldPairwise(monoid, shared.ofTeams())),
      );
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

const scanTiles = perMonoid((monoid, exclusive: boolean) =>
  kernel(
    kernelName('scanGroupTiles', exclusive && 'exclusive', monoid.name),
    {
      values: input(monoid.element),
      carries: input(monoid.partial),
      scanned: storage(monoid.result),
    },
    ({ values, carries, scanned }, position) => {
      const share = loadShare(monoid, values, position);
      const shared = shareTotals(monoid, totalOfShare(monoid, share));
      const team = localIndex().div(TEAM).named('team');
      const teamCarry = carryAt(monoid, shared.ofTeams(), team, carries.at(workgroupIndex()));
      const carry = carryAt(monoid, shared.ofMembers(team), localIndex(), teamCarry).named('carry');
      scanShare(monoid, share, { scanned, position, carry }, exclusive);
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

function totalsOfTiles(
  engine: Engine,
  monoid: Monoid,
  values: DeviceBuffer,
  ofNodes = false,
): DeviceBuffer {
  const totals = engine.scratch(monoid.partial, Math.ceil(values.length / GROUP_TILE));
  return engine.run(totalTiles(monoid, ofNodes), totals.length * MEMBERS, { values, totals })
    .totals;
}

export const workgroupTiles: Required<Tiles> = {
  totals: totalsOfTiles,
  summary(engine, monoid, values) {
    if (values.length <= FAN * GROUP_TILE) return totalsOfTiles(engine, monoid, values);
    // This takes no more passes, and the one that reads the elements never waits at a barrier.
    // Hardware wants neighbouring invocations to read neighbouring cache lines.
    const firstPass = engine.info.software ? totalsOfStretches : totalsOfSteps;
    return totalsOfTiles(engine, monoid, firstPass(engine, monoid, values), true);
  },
  scan(engine, monoid, buffers, exclusive) {
    engine.run(scanTiles(monoid, exclusive), buffers.carries.length * MEMBERS, buffers);
  },
};
