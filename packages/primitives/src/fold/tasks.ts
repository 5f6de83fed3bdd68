/** Each task streams through whole tiles, and keeps the tree in variables. */
import {
  construct,
  input,
  kernel,
  lanesOf,
  range,
  scalarOf,
  select,
  shuffle,
  storage,
  u32x4,
  variable,
  vectorOf,
  type NumericType,
  type Readable,
  type Writable,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { identityOf, perMonoid, type Item, type Monoid } from './monoid.ts';
import { foldRuns, growingTree, loadElements, RUN, scanRuns, storeMany } from './order.ts';
import type { Tiles } from './passes.ts';

/** A step is one cache line of scalars. */
const STEP_RUNS = 2;
const STEP = STEP_RUNS * RUN;
/** Doublings from a step to a tile. */
const TILE_LEVELS = 8;
export const TASK_TILE = 4096;

type Memory = Readable<NumericType>;

/** How a task sees its tiles. `first` is a run's place in the first of them. */
interface View {
  readonly tiles: number;
  readonly monoid: Monoid;
  loadRun(values: Memory, first: Word): Item[];
  storeRun(target: Writable<NumericType>, first: Word, results: Item[]): void;
  loadCarry(carries: Memory, task: Word): Item;
}

function oneTile(monoid: Monoid): View {
  return {
    tiles: 1,
    monoid,
    loadRun: (values, first) => loadElements(monoid, values, first, RUN),
    storeRun: (target, first, results) =>
      storeMany(results, (offset, stored) => target.put(first.add(offset), stored)),
    loadCarry: (carries, task) => carries.at(task),
  };
}

function transposed([a, b, c, d]: Item[]): Item[] {
  const [low0, low1] = [shuffle([a, b], [0, 4, 1, 5]), shuffle([c, d], [0, 4, 1, 5])];
  const [high0, high1] = [shuffle([a, b], [2, 6, 3, 7]), shuffle([c, d], [2, 6, 3, 7])];
  return [
    shuffle([low0, low1], [0, 1, 4, 5]),
    shuffle([low0, low1], [2, 3, 6, 7]),
    shuffle([high0, high1], [0, 1, 4, 5]),
    shuffle([high0, high1], [2, 3, 6, 7]),
  ];
}

/** Four tiles of scalars, one in each lane, so that the order within a tile costs no shuffles. */
function fourTiles(scalar: Monoid): View {
  const monoid = { ...scalar, partial: vectorOf(scalarOf(scalar.partial), 4) };
  const loadQuad = (values: Memory, first: Word): Item => {
    const entered = monoid.enter(values.vectorAt(first, 4), first);
    if (monoid.padsItself) return entered;
    const exists = construct('u32x4', [first])
      .add(u32x4(0, 1, 2, 3))
      .lt(values.length);
    return select(exists, entered, identityOf(monoid));
  };
  const quads = times(RUN / 4, (quad) => 4 * quad);
  return {
    tiles: 4,
    monoid,
    loadRun: (values, first) =>
      quads.flatMap((offset) =>
        transposed(times(4, (tile) => loadQuad(values, first.add(tile * TASK_TILE + offset)))),
      ),
    storeRun(target, first, results) {
      for (const offset of quads) {
        transposed(results.slice(offset, offset + 4)).forEach((quad, tile) =>
          target.put(first.add(tile * TASK_TILE + offset), quad),
        );
      }
    },
    loadCarry: (carries, task) => carries.vectorAt(task.mul(4), 4),
  };
}

function viewFor(monoid: Monoid): View {
  return monoid.laneWise && lanesOf(monoid.element) === 1 ? fourTiles(monoid) : oneTile(monoid);
}

/** Calls `body` for each step of the task's tiles, and gives their number. */
function eachStep(
  { tiles }: View,
  values: Memory,
  task: Word,
  body: (runStart: (run: number) => Word, step: Word) => void,
): Word {
  const start = task.mul(tiles * TASK_TILE).named('start');
  const size = values.length.sub(start).min(TASK_TILE);
  const steps = size
    .add(STEP - 1)
    .div(STEP)
    .named('steps');
  range(0, steps, (step) => {
    const first = start.add(step.mul(STEP)).named('first');
    body((run) => first.add(run * RUN), step);
  });
  return steps;
}

const totalTiles = perMonoid((given) =>
  kernel(
    kernelName('totalTaskTiles', given.name),
    { values: input(given.element), totals: storage(given.partial) },
    ({ values, totals }, task) => {
      const view = viewFor(given);
      const { monoid } = view;
      const tree = growingTree(monoid, TILE_LEVELS + 1);
      const steps = eachStep(view, values, task, (runStart, step) => {
        const load = (run: number): Item[] => view.loadRun(values, runStart(run));
        tree.push(foldRuns(monoid, STEP_RUNS, load), step);
      });
      totals.put(task.mul(view.tiles), tree.total(steps, identityOf(monoid)));
    },
    { workgroupSize: 1 },
  ),
);

const scanTiles = perMonoid((given, exclusive: boolean) =>
  kernel(
    kernelName('scanTaskTiles', exclusive && 'exclusive', given.name),
    { values: input(given.element), carries: input(given.partial), scanned: storage(given.result) },
    ({ values, carries, scanned }, task) => {
      const view = viewFor(given);
      const { monoid } = view;
      const tree = growingTree(monoid, TILE_LEVELS + 1);
      const inherited = view.loadCarry(carries, task).named('inherited');
      // The carry of the subtree that is open at each level.
      const open = times(TILE_LEVELS + 1, () => variable(inherited, 'carry'));
      eachStep(view, values, task, (runStart, step) => {
        const load = (run: number): Item[] => view.loadRun(values, runStart(run));
        const store = (run: number, results: Item[]): void =>
          view.storeRun(scanned, runStart(run), results);
        const total = scanRuns(monoid, { exclusive, load, store }, open[0].get(), STEP_RUNS);
        tree.push(total, step, (level, left) => {
          const next = monoid.combine(open[level].get(), left).named('next');
          for (const carry of open.slice(0, level + 1)) carry.set(next);
        });
      });
    },
    { workgroupSize: 1 },
  ),
);

const tasksFor = (monoid: Monoid, tiles: number): number =>
  Math.ceil(tiles / viewFor(monoid).tiles);

export const taskTiles: Tiles = {
  totals(engine, monoid, values) {
    const totals = engine.scratch(monoid.partial, Math.ceil(values.length / TASK_TILE));
    return engine.run(totalTiles(monoid), tasksFor(monoid, totals.length), { values, totals })
      .totals;
  },
  scan(engine, monoid, buffers, exclusive) {
    engine.run(scanTiles(monoid, exclusive), tasksFor(monoid, buffers.carries.length), buffers);
  },
};
