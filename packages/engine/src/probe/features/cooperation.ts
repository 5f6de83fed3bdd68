/** Barriers, atomics and subgroups, in one kernel, since compiling is most of what a check costs. */
import {
  atomic,
  barrier,
  define,
  i32,
  input,
  kernel,
  localIndex,
  output,
  subgroupLane,
  subgroupSize,
  u32,
  workgroupArray,
  workgroupAtomics,
  type Atomic,
  type Feature,
  type SubgroupOp,
  type Value,
} from '@isobit/ir';
import { difference, pattern, patternWord, type Check } from './check.ts';

type Word = Value<'u32'>;

/** Several subgroups on any GPU, and within what compatibility mode allows. */
const MOST_MEMBERS = 128;
const GROUPS = 2;

/** What an invocation is given. `size` is that of its workgroup, or 0 if there are none. */
interface Invocation {
  readonly index: Word;
  readonly own: Word;
  readonly size: number;
  readonly cells: () => [Atomic<'u32'>, Atomic<'i32'>];
}

interface Outcome {
  /** For each value that `compute` gave, every invocation's. */
  readonly columns: readonly number[][];
  readonly buffers: Record<string, Uint32Array>;
  readonly size: number;
}

interface Part {
  readonly needs: readonly Feature[];
  /** What goes if it fails. */
  readonly without: readonly Feature[];
  readonly values: number;
  compute(invocation: Invocation): Word[];
  mark(outcome: Outcome): string | undefined;
}

const sum = (words: readonly number[]): number => words.reduce((a, b) => (a + b) >>> 0, 0);

const barriers: Part = {
  needs: ['workgroups'],
  without: ['workgroups', 'subgroups'],
  values: 2,
  compute({ own, size }) {
    const [tile, member] = [workgroupArray(u32, size), localIndex()];
    const fresh = tile.at(member);
    tile.put(member, own);
    barrier();
    const mirrored = tile.at(u32(size - 1).sub(member));
    barrier();
    tile.put(member, mirrored.add(member));
    barrier();
    return [fresh, tile.at(u32(size - 1).sub(member))];
  },
  mark: ({ columns: [fresh, passed], size }) =>
    difference('new workgroup memory', fresh, new Uint32Array(fresh.length)) ??
    difference(
      'passing words across barriers',
      passed,
      passed.map((_, k) => patternWord(k) + size - 1 - (k % size)),
    ),
};

const OPERATIONS = {
  min: Math.min,
  max: Math.max,
  and: (a: number, b: number) => a & b,
  or: (a: number, b: number) => a | b,
  xor: (a: number, b: number) => a ^ b,
} as const;
const NAMES = Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[];
/** A cell for each operation, and then those whose earlier values are used. */
const FIRST_CELLS = [~0, 0, ~0, 0, 0, 0, 0, 0];
const [TICKETS, SWAPPED, CLAIMED] = [5, 6, 7];
/** Leaves `and` and `or` something to find, over so many words. */
const [SET_BITS, KEPT_BITS] = [0x00410000, 0xffff7dff];

const atomics: Part = {
  needs: ['atomics', 'stores'],
  without: ['atomics'],
  values: 3,
  compute({ index, own, cells }) {
    const [unsigned, signed] = cells();
    const operand = own.or(SET_BITS).and(KEPT_BITS);
    NAMES.forEach((op, cell) => void unsigned.update(op, cell, operand));
    signed.update('min', 0, own.bitcast('i32'));
    return [
      unsigned.update('add', TICKETS, 1),
      unsigned.update('exchange', SWAPPED, index.add(1)),
      unsigned.compareExchange(CLAIMED, 0, index.add(1)),
    ];
  },
  mark({ columns: [tickets, swapped, claimed], buffers: { cells, signedCells } }) {
    const ascending = (words: readonly number[]): Uint32Array => Uint32Array.from(words).toSorted();
    const indices = tickets.map((_, k) => k);
    const operands = indices.map((k) => ((patternWord(k) | SET_BITS) & KEPT_BITS) >>> 0);
    const signed = indices.map((k) => patternWord(k) | 0);
    const totals = NAMES.map((op) => operands.reduce((a, b) => OPERATIONS[op](a, b) >>> 0));
    const winner = claimed.indexOf(0) + 1;
    return (
      difference(`atomic ${NAMES.join(', ')}`, cells, totals) ??
      difference('signed atomic min', signedCells, [Math.min(...signed)]) ??
      difference('counting by atomic add', ascending(tickets), indices) ??
      difference('atomic exchange', ascending([...swapped, cells[SWAPPED]]), [
        ...indices,
        indices.length,
      ]) ??
      difference(
        'atomic compareExchange',
        [...claimed, cells[CLAIMED]],
        [...indices.map((k) => (k + 1 === winner ? 0 : winner || 1)), winner || 1],
      )
    );
  },
};

const atomicsInWorkgroups: Part = {
  needs: ['atomics', 'workgroups'],
  without: ['atomics'],
  values: 1,
  compute({ own }) {
    const total = workgroupAtomics(u32, 1);
    total.update('add', 0, own);
    barrier();
    return [total.at(0)];
  },
  mark({ columns: [totals], size }) {
    const sums = Array.from({ length: GROUPS }, (_, group) =>
      sum([...pattern(size, group * size)]),
    );
    const expected = totals.map((_, k) => sums[Math.floor(k / size)]);
    return difference('an atomic add in workgroup memory', totals, expected);
  },
};

/** The device's own operation, with none of what the builder puts round it. */
const subgroup = (op: SubgroupOp, ...args: Word[]): Word =>
  define('u32', { kind: 'subgroup', op, args: args.map((arg) => arg.operand()) });

/** A driver chooses who shares a subgroup and in which lane, so each invocation reports that too. */
const subgroups: Part = {
  needs: ['subgroups', 'workgroups'],
  without: ['subgroups'],
  values: 7,
  compute: ({ index, own }) => [
    subgroup('min', index),
    subgroupLane(),
    subgroupSize(),
    subgroup('add', own),
    subgroup('max', own),
    subgroup('exclusiveAdd', own),
    subgroup('shuffle', own, subgroupLane().xor(1)),
  ],
  mark({ columns: [leaders, lanes, sizes, ...results], size }) {
    const teams = new Map<number, number[]>();
    leaders.forEach((leader, k) => teams.set(leader, [...(teams.get(leader) ?? []), k]));
    const isSound = ([leader, team]: [number, number[]]): boolean =>
      leader === team[0] &&
      new Set(team.map((k) => lanes[k])).size === team.length &&
      team.every((k) => lanes[k] < sizes[k]);
    if (![...teams].every(isSound) || (size > 1 && teams.size === leaders.length))
      return 'its subgroups disagree about their members';
    const expected = leaders.map((leader, k) => {
      const team = teams.get(leader)!;
      const words = team.map(patternWord);
      const partner = team.findIndex((other) => lanes[other] === (lanes[k] ^ 1));
      const before = words.filter((_, place) => lanes[team[place]] < lanes[k]);
      // A shuffle from an empty lane may give anything.
      return [sum(words), Math.max(...words), sum(before), words[partner] ?? results[3][k]];
    });
    return ['add', 'max', 'exclusiveAdd', 'shuffle']
      .map((op, at) =>
        difference(
          `subgroup ${op}`,
          results[at],
          expected.map((row) => row[at]),
        ),
      )
      .find(Boolean);
  },
};

export const checkCooperation: Check = async (bench) => {
  const { features, limits } = bench.info;
  const fitsTile = 4 * Math.floor(limits.workgroupBytes / 16) - 4;
  const size = features.includes('workgroups')
    ? Math.max(Math.min(MOST_MEMBERS, limits.workgroupSize, fitsTile), 0)
    : 0;
  // Later parts rest on barriers, so a fault is laid at the door of the first that shows it.
  const parts = [barriers, atomics, atomicsInWorkgroups, subgroups].filter(({ needs }) =>
    needs.every((need) => features.includes(need) && (need !== 'workgroups' || size > 0)),
  );
  if (parts.length === 0) return undefined;

  const slot = sum(parts.map(({ values }) => values));
  const count = GROUPS * (size || MOST_MEMBERS);
  const shared = { cells: atomic(u32), signedCells: atomic(i32) };
  const built = kernel(
    'selfTestCooperation',
    {
      words: input(u32),
      out: output(u32, { slot }),
      ...(parts.includes(atomics) ? shared : ({} as typeof shared)),
    },
    ({ words, out, cells, signedCells }, index) => {
      const invocation: Invocation = {
        index,
        own: words.at(index),
        size,
        cells: () => [cells, signedCells],
      };
      const values = parts.flatMap((part) => part.compute(invocation));
      values.forEach((value, position) => out.set(value, position));
    },
    size > 0 ? { workgroupSize: size } : {},
  );
  const buffers = await bench.run(built, count, {
    words: pattern(count),
    out: new Uint32Array(count * slot),
    cells: Uint32Array.from(FIRST_CELLS),
    signedCells: new Uint32Array(1),
  });
  const columns = Array.from({ length: slot }, (_, position) =>
    Array.from({ length: count }, (_row, k) => buffers.out[k * slot + position]),
  );
  for (const { values, mark, without } of parts) {
    const description = mark({ columns: columns.splice(0, values), buffers, size });
    if (description)
      return { description, cure: { without, outcome: `${without[0]} are not used` } };
  }
  return undefined;
};
