/**
 * Each task keeps its own share of the edges and its own table of the best edge per component, so
 * nothing is contended. It takes a block at a time through short loops, which select instead of
 * branching: which edge is kept or wins is a coin toss, and many cache misses should overlap.
 */
import { disposeBuffers, type DeviceBuffer, type Engine } from '@isobit/engine';
import {
  inout,
  input,
  kernel,
  output,
  range,
  select,
  storage,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  when,
  workgroupArray,
  type Handles,
  type OutputSlot,
  type Readable,
  type Value,
  type Variable,
} from '@isobit/ir';
import type { Choices } from './components.ts';
import { bandArguments, bandParameters, endsIn } from './device-graph.ts';
import {
  isUpTo,
  keyOf,
  NONE,
  orderParameters,
  precedes,
  significantWords,
  type Band,
  type Order,
  type WeightLayout,
} from './edge-order.ts';
import { flagGiant, isInGiant } from './giant.ts';
import type { JoinJob } from './join.ts';

type Word = Value<'u32'>;

/** Tasks take blocks in turn, which evens out their shares and keeps each share in input order. */
const BLOCK = 512;
/** Past this many, merging the tables costs more than further threads gain. */
const MOST_TASKS = 8;
const TASK = { workgroupSize: 1, anyOrder: true };

/**
 * A record is an edge's two components, the leading word of its key, and its index. Once the edge
 * is chosen, `NONE` replaces that word.
 */
const [A, B, LEAD, EDGE] = [0, 1, 2, 3];

const shareParameters = {
  ...orderParameters,
  capacity: uniform(u32),
  records: storage(u32),
  /** Even. An entry is the leading word of the best key so far, and where its record lies. */
  tableSize: uniform(u32),
  tables: storage(u32),
  sink: output(u32),
};
type Share = Handles<typeof shareParameters>;

const fieldOf = (records: Readable<'u32'>, position: Word, field: number): Word =>
  records.at(position.mul(4).add(field));

const leadOf = (layout: WeightLayout, order: Order, edge: Word): Word =>
  keyOf(layout, order, edge)[significantWords(layout)[0]];

/**
 * Loads some words for each of a block's places, only to bring them into the cache. The shorter a
 * loop, the more of its misses overlap, and WebAssembly has no instruction for this. The sink
 * keeps the loads from being optimised away.
 */
function prefetch(
  sink: OutputSlot<'u32'>,
  from: Word,
  to: Word,
  wordsAt: (place: Word) => readonly Word[],
): void {
  const mixed = variable(u32(0), 'mixed');
  range(from, to, (place) => mixed.set(wordsAt(place).reduce((a, b) => a.or(b), mixed.get())));
  sink.set(mixed);
}

/** Writes a record, which the next overwrites unless it joins two components. */
function append({ records }: Share, next: Variable<'u32'>, record: readonly Word[]): void {
  record.forEach((word, field) => records.put(next.mul(4).add(field), word));
  next.set(next.add(u32(record[A].ne(record[B]))));
}

function offer(layout: WeightLayout, share: Share, table: Word, position: Word): void {
  const { records, tables } = share;
  const [a, b, lead] = [A, B, LEAD].map((field) => fieldOf(records, position, field));
  const lowAt = (at: Word): Word => keyOf(layout, share, fieldOf(records, at, EDGE))[1];
  for (const component of [a, b]) {
    const entry = table.add(component.mul(2)).named('entry');
    const [best, holder] = [tables.at(entry).named('best'), tables.at(entry.add(1))];
    // Records come in input order, so of equal weights the earlier stays.
    tables.put(entry, best.min(lead));
    tables.put(entry.add(1), select(lead.lt(best), position, holder));
    if (layout !== 'f64') continue;
    when(lead.eq(best), () =>
      when(lowAt(position).lt(lowAt(holder)), () => tables.put(entry.add(1), position)),
    );
  }
}

/** Rewrites a task's share and table from what each block appends, and gives the share's size. */
function refill(
  layout: WeightLayout,
  share: Share,
  task: Word,
  blocks: Word,
  appendBlock: (block: Word, next: Variable<'u32'>) => void,
): Word {
  const { capacity, tableSize, tables } = share;
  const table = task.mul(tableSize).mul(2).named('table');
  range(0, tableSize.shr(1), (pair) => tables.put(table.add(pair.mul(4)), u32x4(NONE)));
  const first = task.mul(capacity).named('first');
  const next = variable(first, 'next');
  range(0, blocks, (block) => {
    const start = next.get();
    appendBlock(block, next);
    prefetch(share.sink, start, next.get(), (position) =>
      [A, B].map((end) => tables.at(table.add(fieldOf(share.records, position, end).mul(2)))),
    );
    range(start, next.get(), (position) => offer(layout, share, table, position));
  });
  return next.sub(first);
}

const loadShares = variants((layout: WeightLayout, band: Band) =>
  kernel(
    'forestLoadShares',
    {
      ...bandParameters,
      ...shareParameters,
      giant: input(u32),
      tasks: uniform(u32),
      sizes: output(u32),
    },
    (given, task) => {
      const { sources, targets, giant } = given;
      const pivot = keyOf(layout, given, given.pivot);
      const listed = workgroupArray(u32, BLOCK, 'listed');
      const mayBeLive = (edge: Word): Word =>
        band === 'light'
          ? u32(isUpTo(layout, given, edge, pivot))
          : isInGiant(giant, sources.at(edge))
              .and(isInGiant(giant, targets.at(edge)))
              .xor(1);
      const appendBlock = (block: Word, next: Variable<'u32'>): void => {
        const start = block.mul(given.tasks).add(task).mul(BLOCK).named('start');
        const end = start.add(BLOCK).min(sources.length);
        const appendEdge = (edge: Word): void =>
          append(given, next, [...endsIn(band, given, edge), leadOf(layout, given, edge), edge]);
        if (band === 'all') return range(start, end, appendEdge);
        const size = variable(u32(0), 'size');
        range(start, end, (edge) => {
          listed.put(size, edge);
          size.set(size.add(mayBeLive(edge)));
        });
        if (band === 'heavy')
          prefetch(given.sink, u32(0), size.get(), (place) =>
            endsIn(band, given, listed.at(place)),
          );
        range(0, size.get(), (place) => appendEdge(listed.at(place)));
      };
      return { sizes: refill(layout, given, task, given.capacity.div(BLOCK), appendBlock) };
    },
    TASK,
  ),
);

/** Flags the last round's chosen edges on its way, in order, which is cheaper than one by one. */
const renameShares = variants((layout: WeightLayout) =>
  kernel(
    'forestRenameShares',
    { ...shareParameters, renamed: input(u32), chosen: storage(u32), sizes: inout(u32) },
    (given, task) => {
      const { records, renamed, chosen, sizes } = given;
      const first = task.mul(given.capacity);
      const appendBlock = (block: Word, next: Variable<'u32'>): void => {
        const start = first.add(block.mul(BLOCK)).named('start');
        const end = start.add(BLOCK).min(first.add(sizes.get())).named('end');
        prefetch(given.sink, start, end, (position) =>
          [A, B].map((side) => renamed.at(fieldOf(records, position, side))),
        );
        range(start, end, (position) => {
          const [a, b, lead, edge] = [A, B, LEAD, EDGE].map((field) =>
            fieldOf(records, position, field),
          );
          chosen.put(edge, u32(lead.eq(NONE)));
          append(given, next, [renamed.at(a), renamed.at(b), lead, edge]);
        });
      };
      const blocks = sizes
        .get()
        .add(BLOCK - 1)
        .div(BLOCK);
      return { sizes: refill(layout, given, task, blocks, appendBlock) };
    },
    TASK,
  ),
);

/** Gives where the record of each component's cheapest edge lies, or `NONE`. */
const mergeTables = variants((layout: WeightLayout, tasks: number) =>
  kernel(
    'forestMergeTables',
    {
      ...orderParameters,
      records: input(u32),
      tableSize: uniform(u32),
      tables: input(u32),
      holders: output(u32),
    },
    (given, component) => {
      const { tableSize, tables, records } = given;
      const [best, holder] = [variable(u32(NONE), 'best'), variable(u32(NONE), 'holder')];
      const keyAt = (at: Word): readonly Word[] => keyOf(layout, given, fieldOf(records, at, EDGE));
      for (let task = 0; task < tasks; task++) {
        const entry = tableSize.mul(task).add(component).mul(2).named('entry');
        const [lead, position] = [tables.at(entry).named('lead'), tables.at(entry.add(1))];
        if (task > 0) {
          // One comparison, since two empty entries are common and would mislead a branch.
          when(lead.min(NONE - 1).eq(best), () =>
            holder.set(select(precedes(keyAt(position), keyAt(holder)), position, holder)),
          );
        }
        holder.set(select(lead.lt(best), position, holder));
        best.set(best.min(lead));
      }
      return { holders: holder };
    },
  ),
);

const followHolders = variants(() =>
  kernel(
    'forestFollowHolders',
    { holders: input(u32), records: storage(u32), choices: storage(u32), sink: output(u32) },
    ({ holders, records, choices, sink }, block) => {
      const start = block.mul(BLOCK).named('start');
      const end = start.add(BLOCK).min(holders.length).named('end');
      // With no edge, the record is out of range: its ends read as zero, and it takes no mark.
      prefetch(sink, start, end, (component) => [fieldOf(records, holders.at(component), A)]);
      range(start, end, (component) => {
        const holder = holders.at(component).named('holder');
        choices.put(
          component,
          fieldOf(records, holder, A)
            .xor(fieldOf(records, holder, B))
            .xor(component),
        );
        // Both ends may store the same mark.
        records.put(holder.mul(4).add(LEAD), NONE);
      });
    },
    TASK,
  ),
);

/** The edges of one band that may still join two components. */
export class EdgeShares {
  readonly #engine: Engine;
  readonly #job: JoinJob;
  readonly #capacity: number;
  readonly #held: Record<'records' | 'sizes' | 'tables', DeviceBuffer<'u32'>>;

  constructor(engine: Engine, job: JoinJob) {
    const blocks = Math.ceil(job.graph.ends.sources.length / BLOCK);
    const tasks = Math.min(engine.info.threads, MOST_TASKS, blocks);
    this.#engine = engine;
    this.#job = job;
    this.#capacity = Math.ceil(blocks / tasks) * BLOCK;
    this.#held = engine.scope(() => ({
      records: engine.scratch(u32, 4 * tasks * this.#capacity),
      sizes: engine.scratch(u32, tasks),
      tables: engine.scratch(u32, 2 * tasks * (job.count + 1)),
    }));
  }

  /** A choice is flagged in the next round, so the last round must be one that chooses nothing. */
  cheapest(count: number, renamed: DeviceBuffer<'u32'> | undefined): Choices {
    const [engine, { graph, band, componentOf, chosen }] = [this.#engine, this.#job];
    const { sizes, ...held } = this.#held;
    const [tasks, capacity, tableSize] = [sizes.length, this.#capacity, count + (count & 1)];
    const share = { ...graph.order, ...held, tableSize };
    if (renamed) {
      engine.run(renameShares(graph.layout), tasks, { ...share, capacity, renamed, chosen, sizes });
    } else {
      const giant = band === 'heavy' ? flagGiant(engine, componentOf) : componentOf;
      const given = {
        ...bandArguments(graph, componentOf),
        ...share,
        capacity,
        giant,
        tasks,
        sizes,
      };
      engine.run(loadShares(graph.layout, band), tasks, given);
    }
    const { holders } = engine.run(mergeTables(graph.layout, tasks), count, share);
    const choices = engine.scratch(u32, count);
    engine.run(followHolders(), Math.ceil(count / BLOCK), {
      holders,
      records: held.records,
      choices,
    });
    return choices;
  }

  dispose(): void {
    disposeBuffers(this.#held);
  }
}
