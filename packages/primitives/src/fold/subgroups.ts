/** Integers show no order, so subgroups can combine them. All else goes to the workgroup tree. */
import {
  atomic,
  barrier,
  input,
  kernel,
  range,
  storage,
  subgroup,
  u32,
  variable,
  when,
  workgroupArray,
  workgroupAtomics,
  workgroupIndex,
} from '@isobit/ir';
import { kernelName } from '../names.ts';
import type { Word } from '../ordering.ts';
import { perMonoid, type Monoid } from './monoid.ts';
import type { Tiles } from './passes.ts';
import {
  GROUP_TILE,
  loadShare,
  MEMBERS,
  scanShare,
  totalOfShare,
  workgroupTiles,
} from './workgroups.ts';

const rankInSubgroup = (): Word => subgroup('exclusiveAdd', u32(1)).named('rank');

const totalTiles = perMonoid((monoid) =>
  kernel(
    kernelName('totalBySubgroups', monoid.name),
    { values: input(monoid.element), totals: atomic(u32) },
    ({ values, totals }, position) => {
      const own = totalOfShare(monoid, loadShare(monoid, values, position)) as Word;
      const total = subgroup(monoid.integerOp!, own).named('subgroupTotal');
      when(rankInSubgroup().eq(0), () => totals.update(monoid.integerOp!, workgroupIndex(), total));
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

/**
 * Numbers the subgroups, and the members so that each subgroup's are consecutive. Nothing promises
 * that of `localIndex`, nor that subgroups are full.
 */
function takeSeats(rank: Word): { group: Word; member: Word } {
  const taken = workgroupAtomics(u32, 1, 'taken');
  const size = subgroup('add', u32(1)).named('size');
  const drawn = variable(u32(0), 'drawn');
  when(rank.eq(0), () => drawn.set(taken.update('add', 0, size.or(1 << 16))));
  const ticket = subgroup('max', drawn.get()).named('ticket');
  return { group: ticket.shr(16).named('group'), member: ticket.and(0xffff).add(rank) };
}

const scanTiles = perMonoid((monoid, exclusive: boolean) =>
  kernel(
    kernelName('scanBySubgroups', exclusive && 'exclusive', monoid.name),
    {
      values: input(monoid.element),
      carries: input(monoid.partial),
      scanned: storage(monoid.result),
    },
    ({ values, carries, scanned }) => {
      const groupTotals = workgroupArray(u32, MEMBERS, 'groupTotals');
      const rank = rankInSubgroup();
      const { group, member } = takeSeats(rank);
      const position = workgroupIndex().mul(MEMBERS).add(member).named('position');
      const share = loadShare(monoid, values, position);
      const own = totalOfShare(monoid, share) as Word;
      const total = subgroup('add', own).named('subgroupTotal');
      const inherited = carries.at(workgroupIndex()) as Word;
      const carry = variable(inherited.add(subgroup('exclusiveAdd', own)), 'carry');
      when(rank.eq(0), () => groupTotals.put(group, total));
      barrier();
      range(0, group, (earlier) => carry.set(carry.add(groupTotals.at(earlier))));
      scanShare(monoid, share, { scanned, position, carry: carry.get() }, exclusive);
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

const suitsSubgroups = ({ integerOp, partial }: Monoid): boolean =>
  integerOp !== undefined && partial === 'u32';

export const subgroupTiles: Tiles = {
  totals(engine, monoid, values) {
    if (!suitsSubgroups(monoid)) return workgroupTiles.totals(engine, monoid, values);
    const totals = engine.allocate(
      u32,
      Math.ceil(values.length / GROUP_TILE),
      Number(monoid.identity[0]),
    );
    return engine.run(totalTiles(monoid), totals.length * MEMBERS, { values, totals }).totals;
  },
  summary: (engine, monoid, values) =>
    (suitsSubgroups(monoid) ? subgroupTiles.totals : workgroupTiles.summary)(
      engine,
      monoid,
      values,
    ),
  scan(engine, monoid, buffers, exclusive) {
    if (monoid.integerOp !== 'add' || monoid.partial !== 'u32')
      return workgroupTiles.scan(engine, monoid, buffers, exclusive);
    engine.run(scanTiles(monoid, exclusive), buffers.carries.length * MEMBERS, buffers);
  },
};
