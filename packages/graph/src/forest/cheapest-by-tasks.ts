/**
 * Each task keeps its own share of the edges and its own table of the best edge per component, so
 * nothing is contended. The inner loops select instead of branching: which edge wins is a coin toss.
 */
import { disposeBuffers } from '@isobit/engine';
import {
  inout,
  input,
  kernel,
  output,
  range,
  select,
  storage,
  u32,
  u32x2,
  uniform,
  variable,
  variants,
  when,
  type Value,
} from '@isobit/ir';
import { bandArguments, bandParameters, bandReader } from './device-graph.ts';
import {
  keyOf,
  NONE,
  orderParameters,
  precedes,
  type Band,
  type WeightLayout,
} from './edge-order.ts';
import type { LoadEdges } from './live-edges.ts';

/** Tasks take blocks in turn, which evens out their shares and keeps each share in input order. */
const BLOCK = 4096;
/** Past this many, merging the tables costs more than further threads gain. */
const MOST_TASKS = 8;

/** A record is an edge's two components, the high word of its key, and its index. */
const shareParameters = { capacity: uniform(u32), records: storage(u32) };
const TASK = { workgroupSize: 1 };

const loadShares = variants((layout: WeightLayout, band: Band) =>
  kernel(
    'forestLoadShares',
    { ...bandParameters, ...shareParameters, tasks: uniform(u32), sizes: output(u32) },
    ({ capacity, records, tasks, ...graph }, task) => {
      const read = bandReader(layout, band, graph);
      const first = task.mul(capacity).named('first');
      const next = variable(first, 'next');
      range(
        0,
        capacity.div(BLOCK),
        (turn) => {
          const start = turn.mul(tasks).add(task).mul(BLOCK).named('start');
          range(
            start,
            start.add(BLOCK).min(graph.sources.length),
            (edge) => {
              const { a, b, key, isLive } = read(edge);
              [a, b, key[0], edge].forEach((word, lane) =>
                records.put(next.mul(4).add(lane), word),
              );
              next.set(next.add(u32(isLive)));
            },
            { name: 'edge' },
          );
        },
        { name: 'turn' },
      );
      return { sizes: next.sub(first) };
    },
    TASK,
  ),
);

/** A table entry is the high word of the best key so far, and where its record lies. */
const scanShares = variants((layout: WeightLayout, renames: boolean) =>
  kernel(
    renames ? 'forestRenameAndScanShares' : 'forestScanShares',
    {
      ...orderParameters,
      ...shareParameters,
      count: input(u32),
      renamed: input(u32),
      tableSize: uniform(u32),
      tables: storage(u32),
      sizes: inout(u32),
    },
    ({ capacity, records, count, renamed, tableSize, tables, sizes, ...order }, task) => {
      const table = task.mul(tableSize).mul(2).named('table');
      range(table, table.add(count.at(0).mul(2)), (word) => tables.put(word, u32x2(NONE)), {
        step: 2,
        name: 'word',
      });

      const first = task.mul(capacity).named('first');
      const next = variable(first, 'next');
      range(
        first,
        first.add(sizes.get()),
        (position) => {
          const field = (lane: number, at: Value<'u32'> = position): Value<'u32'> =>
            records.at(at.mul(4).add(lane));
          const [a, b] = [0, 1].map((lane) => (renames ? renamed.at(field(lane)) : field(lane)));
          const [high, edge] = [field(2).named('high'), field(3).named('edge')];
          const isLive = a.ne(b).named('isLive');
          if (renames)
            [a, b, high, edge].forEach((word, lane) => records.put(next.mul(4).add(lane), word));
          const offered = select(isLive, high, NONE).named('offered');
          for (const component of [a, b]) {
            const entry = table.add(component.mul(2)).named('entry');
            const [best, holder] = [
              tables.at(entry).named('best'),
              tables.at(entry.add(1)).named('holder'),
            ];
            // Records come in input order, so of equal weights the earlier stays.
            tables.put(entry, best.min(offered));
            tables.put(entry.add(1), select(offered.lt(best), next, holder));
            if (layout !== 'f64') continue;
            when(high.eq(best), () => {
              const low = (of: Value<'u32'>): Value<'u32'> => keyOf(layout, order, of)[1];
              when(isLive.and(low(edge).lt(low(field(3, holder)))), () =>
                tables.put(entry.add(1), next),
              );
            });
          }
          next.set(next.add(u32(isLive)));
        },
        { name: 'position' },
      );
      return { sizes: next.sub(first) };
    },
    TASK,
  ),
);

const mergeTables = variants((layout: WeightLayout, tasks: number) =>
  kernel(
    'forestMergeTables',
    {
      ...orderParameters,
      tableSize: uniform(u32),
      tables: input(u32),
      records: input(u32),
      choices: output(u32x2),
    },
    ({ tableSize, tables, records, ...order }, component) => {
      const [best, holder] = [variable(u32(NONE), 'best'), variable(u32(NONE), 'holder')];
      const keyAt = (position: Value<'u32'>): readonly Value<'u32'>[] =>
        keyOf(layout, order, records.at(position.mul(4).add(3)));
      for (let task = 0; task < tasks; task++) {
        const entry = tableSize.mul(task).add(component).mul(2).named('entry');
        const [high, position] = [
          tables.at(entry).named('high'),
          tables.at(entry.add(1)).named('position'),
        ];
        if (task > 0) {
          when(high.eq(best).and(high.ne(NONE)), () =>
            holder.set(select(precedes(keyAt(position), keyAt(holder)), position, holder)),
          );
        }
        holder.set(select(high.lt(best), position, holder));
        best.set(best.min(high));
      }
      const field = (lane: number): Value<'u32'> =>
        records.at(select(holder.eq(NONE), 0, holder).mul(4).add(lane));
      return {
        choices: u32x2(
          select(holder.eq(NONE), NONE, field(3)),
          field(0).xor(field(1)).xor(component),
        ),
      };
    },
  ),
);

export const loadForTasks: LoadEdges = (engine, graph, band, { componentOf }) => {
  const blocks = Math.ceil(graph.ends.sources.length / BLOCK);
  const tasks = Math.min(engine.info.threads, MOST_TASKS, blocks);
  const capacity = Math.ceil(blocks / tasks) * BLOCK;
  const { records, sizes } = engine.scope(() =>
    engine.run(loadShares(graph.layout, band), tasks, {
      ...bandArguments(graph, componentOf),
      capacity,
      tasks,
      records: engine.scratch(u32, 4 * tasks * capacity),
    }),
  );
  let isFirstRound = true;

  return {
    cheapest: ({ count, renamed }) =>
      engine.scope(() => {
        const shared = {
          ...graph.order,
          records,
          tableSize: count.max,
          tables: engine.scratch(u32, 2 * tasks * count.max),
        };
        engine.run(scanShares(graph.layout, !isFirstRound), tasks, {
          ...shared,
          capacity,
          sizes,
          renamed,
          count: count.buffer,
        });
        isFirstRound = false;
        return engine.run(mergeTables(graph.layout, tasks), count, {
          ...shared,
          choices: engine.scratch(u32x2, count.max),
        }).choices;
      }),
    dispose: () => disposeBuffers(records, sizes),
  };
};
