/** Combines records into a table, with a monoid in which no order can show. */
import { collective, type DeviceBuffer, type Engine, type Operation } from '@isobit/engine';
import {
  atomic,
  barrier,
  input,
  kernel,
  localIndex,
  output,
  range,
  storage,
  u32,
  uniform,
  variable,
  when,
  workgroupAtomics,
  workgroupIndex,
} from '@isobit/ir';
import { identityOf, perMonoid, type Monoid } from '../fold/monoid.ts';
import { kernelName } from '../names.ts';
import type { Word } from '../ordering.ts';
import { groupRecords, tallyGroups, type Grouping } from './sorted-tiles.ts';

/** Record `r` brings `values[r]` to entry `indices[r]`, if that is below `size`. */
export interface Records {
  readonly indices: DeviceBuffer<'u32'>;
  readonly values: DeviceBuffer;
  readonly size: number;
  readonly grouping?: Grouping;
}

/**
 * Gives the table of partial results, and runs in a scope. The monoid is an `integerOp` on one
 * word, or else addition on two. Its identity is the same in each word.
 */
type Tally = (engine: Engine, monoid: Monoid, records: Records) => DeviceBuffer;

function emptyTable(engine: Engine, { partial, identity }: Monoid, size: number): DeviceBuffer {
  return engine.allocate(partial, size, Number(identity[0]));
}

const emitRecords = perMonoid((monoid) =>
  kernel(
    kernelName('emitRecords', monoid.name),
    {
      indices: input(u32),
      values: input(monoid.element),
      table: collective(u32, monoid.integerOp!),
    },
    ({ indices, values, table }, record) =>
      table.emit(indices.at(record), monoid.enter(values.at(record), record) as Word),
  ),
);

const addWithCarry = perMonoid((monoid) =>
  kernel(
    kernelName('addWithCarry', monoid.name),
    { size: uniform(u32), indices: input(u32), values: input(monoid.element), table: atomic(u32) },
    ({ size, indices, values, table }, record) => {
      const index = indices.at(record).named('index');
      when(index.lt(size), () => {
        const [low, high] = monoid.enter(values.at(record), record).lanes() as Word[];
        const wrapped = table.update('add', index.mul(2), low).add(low).lt(low).named('wrapped');
        table.update('add', index.mul(2).add(1), high.add(u32(wrapped)));
      });
    },
    { anyOrder: true },
  ),
);

const byCollective: Tally = (engine, monoid, { indices, values, size }) => {
  const table = emptyTable(engine, monoid, size).as(u32);
  return engine.run(emitRecords(monoid), indices.length, { indices, values, table }).table;
};

/** A minimum or maximum on its own is left to the engine, which may draw it as points. */
const byGathers: Tally = (engine, monoid, records) => {
  const { indices, values, size, grouping } = records;
  const isSum = (monoid.integerOp ?? 'add') === 'add';
  if (!isSum && !grouping) return byCollective(engine, monoid, records);
  const groups = grouping ?? groupRecords(engine, indices, size, !monoid.isCount);
  return tallyGroups(engine, monoid, groups, values, size);
};

const byAtomics: Tally = (engine, monoid, records) => {
  if (monoid.integerOp) return byCollective(engine, monoid, records);
  const table = emptyTable(engine, monoid, records.size);
  engine.run(addWithCarry(monoid), records.indices.length, { ...records, table: table.as(u32) });
  return table;
};

const MEMBERS = 64;
const GROUP_RECORDS = 8192;
const MOST_GROUP_ENTRIES = 1024;

const tallyInGroups = perMonoid((monoid) =>
  kernel(
    kernelName('tallyInGroups', monoid.name),
    { indices: input(u32), values: input(monoid.element), table: atomic(u32) },
    ({ indices, values, table }) => {
      const own = workgroupAtomics(u32, MOST_GROUP_ENTRIES, 'own');
      // Workgroup memory starts as zero, so a minimum is kept as the maximum of complements.
      const isMin = monoid.integerOp === 'min';
      const flip = (word: Word): Word => (isMin ? word.not() : word);
      const first = workgroupIndex().mul(GROUP_RECORDS).named('first');
      const end = first.add(GROUP_RECORDS).min(indices.length).named('end');
      const take = (record: Word): void => {
        const word = flip(monoid.enter(values.at(record), record) as Word);
        own.update(isMin ? 'max' : monoid.integerOp!, indices.at(record), word);
      };
      range(first.add(localIndex()), end, take, { step: MEMBERS, name: 'record' });
      barrier();
      const publish = (entry: Word): void => {
        const word = own.at(entry).named('word');
        when(word.ne(0), () => table.update(monoid.integerOp!, entry, flip(word)));
      };
      range(localIndex(), table.length, publish, { step: MEMBERS, name: 'entry' });
    },
    { workgroupSize: MEMBERS, anyOrder: true },
  ),
);

/** A small table is where invocations collide, so each workgroup fills a copy first. */
const byWorkgroups: Tally = (engine, monoid, records) => {
  const { indices, values, size } = records;
  if (!monoid.integerOp || size > MOST_GROUP_ENTRIES) return byAtomics(engine, monoid, records);
  const table = emptyTable(engine, monoid, size).as(u32);
  const groups = Math.ceil(indices.length / GROUP_RECORDS);
  return engine.run(tallyInGroups(monoid), groups * MEMBERS, { indices, values, table }).table;
};

const tallyInTasks = perMonoid((monoid) =>
  kernel(
    kernelName('tallyInTasks', monoid.name),
    {
      size: uniform(u32),
      pitch: uniform(u32),
      share: uniform(u32),
      indices: input(u32),
      values: input(monoid.element),
      copies: storage(monoid.partial),
    },
    ({ size, pitch, share, indices, values, copies }, task) => {
      const [first, own] = [task.mul(share).named('first'), task.mul(pitch).named('own')];
      range(first, first.add(share).min(indices.length), (record) => {
        const entry = own.add(indices.at(record).min(size)).named('entry');
        copies.put(
          entry,
          monoid.combine(copies.at(entry), monoid.enter(values.at(record), record)),
        );
      });
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

const joinCopies = perMonoid((monoid) =>
  kernel(
    kernelName('joinCopies', monoid.name),
    {
      tasks: uniform(u32),
      pitch: uniform(u32),
      copies: input(monoid.partial),
      table: output(monoid.partial),
    },
    ({ tasks, pitch, copies }, entry) => {
      const total = variable(identityOf(monoid), 'total');
      range(0, tasks, (task) =>
        total.set(monoid.combine(total.get(), copies.at(task.mul(pitch).add(entry)))),
      );
      return { table: total };
    },
  ),
);

/** Takes the records that are out of range, and keeps the copies on separate cache lines. */
const SPARE_ENTRIES = 32;

/** Each thread fills a copy of the table with plain stores, unless the copies would outweigh the records. */
const byTasks: Tally = (engine, monoid, records) => {
  const [tasks, { length }] = [engine.info.threads, records.indices];
  const pitch = records.size + SPARE_ENTRIES;
  const fits = tasks * pitch <= Math.min(2 * length, engine.info.limits.bufferBytes / 32);
  if (!fits) return byAtomics(engine, monoid, records);
  const copies = emptyTable(engine, monoid, tasks * pitch);
  const share = Math.ceil(length / tasks);
  engine.run(tallyInTasks(monoid), tasks, { ...records, pitch, share, copies });
  return engine.run(joinCopies(monoid), records.size, { tasks, pitch, copies }).table;
};

export const tallyOperation: Operation<Tally> = {
  name: 'histogram, scatter',
  strategies: [
    { name: 'tasks', needs: ['tasks', 'workgroups', 'atomics', 'stores'], run: byTasks },
    {
      name: 'workgroups',
      needs: ['workgroups', 'atomics', 'stores'],
      limits: { workgroupSize: MEMBERS, workgroupBytes: 4096 },
      run: byWorkgroups,
    },
    { name: 'atomics', needs: ['atomics', 'stores'], run: byAtomics },
    { name: 'collective', needs: [], run: byGathers },
  ],
};

export const tally: Tally = (engine, monoid, records) =>
  engine.scope(() => engine.choose(tallyOperation)(engine, monoid, records));

/** Does the work that several tallies by the same indices can share. It runs in a scope. */
export function sharedBy(
  engine: Engine,
  indices: DeviceBuffer<'u32'>,
  size: number,
): Omit<Records, 'values'> {
  if (engine.choose(tallyOperation) !== byGathers) return { indices, size };
  return { indices, size, grouping: groupRecords(engine, indices, size) };
}
