import { partitionPoint, type DeviceBuffer, type Engine, type Operation } from '@isobit/engine';
import {
  input,
  kernel,
  loopWhile,
  output,
  range,
  storage,
  u32,
  variable,
  variants,
  when,
  type NumericType,
} from '@isobit/ir';
import { checkBuffer, checkSameLength } from './checks.ts';
import { nonZeroCount } from './fold/monoid.ts';
import { TASK_TILE } from './fold/steps.ts';
import { taskTiles } from './fold/tasks.ts';
import { kernelName } from './names.ts';
import { scan, scanWith } from './scan.ts';
import { asWords, fromWords } from './widening.ts';

export interface Compacted<T extends NumericType> {
  /** As long as the input: the kept elements in order, and then zeros. */
  readonly values: DeviceBuffer<T>;
  /**
   * One element: how many were kept. It stays on the device, and can be a later kernel's count: `{
   * buffer: count, max: values.length }`.
   */
  readonly count: DeviceBuffer<'u32'>;
}

/** With `numbered`, an element's index stands in for its value. */
type Compactor = (
  engine: Engine,
  buffers: { values: DeviceBuffer; keep: DeviceBuffer<'u32'> },
  numbered: boolean,
) => Compacted<NumericType>;

function lastOf(engine: Engine, ranks: DeviceBuffer<'u32'>): DeviceBuffer<'u32'> {
  if (ranks.length === 0) return engine.allocate(u32, 1);
  const last = engine.scratch(u32, 1);
  engine.copy(ranks, last, { from: ranks.length - 1 });
  return last;
}

const findKept = variants((type: NumericType, numbered: boolean) =>
  kernel(
    kernelName('findKept', numbered ? 'indices' : type),
    { values: input(type), ranks: input(u32), kept: output(type) },
    ({ values, ranks, kept }, place) => {
      const count = ranks.at(ranks.length.sub(1)).named('count');
      when(place.lt(count), () => {
        const latest = place.add(ranks.length).sub(count).named('latest');
        const source = partitionPoint(place, latest, (k) => ranks.at(k).le(place));
        kept.set(numbered ? source : values.at(source));
      });
    },
  ),
);

const bySearching: Compactor = (engine, { values, keep }, numbered) => {
  const ranks = scanWith(engine, nonZeroCount(), keep, false).as(u32);
  const { kept } = engine.run(findKept(values.type, numbered), keep.length, { values, ranks });
  return { values: kept, count: lastOf(engine, ranks) };
};

const storeKept = variants((type: NumericType, numbered: boolean) =>
  kernel(
    kernelName('storeKept', numbered ? 'indices' : type),
    { values: input(type), keep: input(u32), ranks: input(u32), kept: storage(type) },
    ({ values, keep, ranks, kept }, source) => {
      when(keep.at(source).ne(0), () =>
        kept.put(ranks.at(source).sub(1), numbered ? source : values.at(source)),
      );
      when(source.ge(ranks.at(ranks.length.sub(1))), () => kept.put(source, 0));
    },
    { anyOrder: true },
  ),
);

const byStores: Compactor = (engine, buffers, numbered) => {
  const { type, length } = buffers.values;
  const ranks = scanWith(engine, nonZeroCount(), buffers.keep, false).as(u32);
  const kept = engine.scratch(type, length);
  engine.run(storeKept(type, numbered), length, { ...buffers, ranks, kept });
  return { values: kept, count: lastOf(engine, ranks) };
};

const packTiles = variants((type: NumericType, numbered: boolean) =>
  kernel(
    kernelName('packTiles', numbered ? 'indices' : type),
    { values: input(type), keep: input(u32), ends: input(u32), kept: storage(type) },
    ({ values, keep, ends, kept }, tile) => {
      const first = tile.mul(TASK_TILE).named('first');
      const [source, place] = [variable(first, 'source'), variable(ends.at(tile.sub(1)), 'place')];
      const end = ends.at(tile).named('end');
      // Every element is stored, and the next overwrites it unless it is kept: no branch to miss.
      loopWhile(
        () => place.lt(end),
        () => {
          kept.put(place, numbered ? source.get() : values.at(source));
          place.set(place.add(u32(keep.at(source).ne(0))));
          source.set(source.add(1));
        },
      );
      const count = ends.at(ends.length.sub(1)).named('count');
      range(first.max(count), first.add(TASK_TILE).min(kept.length), (at) => kept.put(at, 0));
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

const byTasks: Compactor = (engine, buffers, numbered) => {
  const { type, length } = buffers.values;
  const ends = scan(engine, taskTiles.totals(engine, nonZeroCount(), buffers.keep).as(u32));
  const kept = engine.scratch(type, length);
  engine.run(packTiles(type, numbered), ends.length, { ...buffers, ends, kept });
  return { values: kept, count: lastOf(engine, ends) };
};

export const compactOperation: Operation<Compactor> = {
  name: 'compact',
  strategies: [
    { name: 'tasks', needs: ['tasks', 'workgroups', 'stores'], run: byTasks },
    { name: 'stores', needs: ['stores'], run: byStores },
    { name: 'search', needs: [], run: bySearching },
  ],
};

/** The elements whose word in `keep` is not zero, or with `'indices'` their indices. */
export function compact<T extends NumericType = 'u32'>(
  engine: Engine,
  values: DeviceBuffer<T> | 'indices',
  keep: DeviceBuffer<'u32'>,
): Compacted<T> {
  checkBuffer('compact: keep', keep, ['u32']);
  const source = values === 'indices' ? keep : values;
  checkBuffer('compact: values', source);
  checkSameLength('compact: values and keep', source, keep);
  const run = engine.choose(compactOperation);
  return engine.scope(() => {
    const kept = run(engine, { values: asWords(engine, source), keep }, values === 'indices');
    return { ...kept, values: fromWords(engine, kept.values, source.type as T) };
  });
}
