/** How a task moves through its tile: four runs at a step, side by side in lanes where it can. */
import {
  lanesOf,
  range,
  scalarOf,
  select,
  shuffle,
  u32x4,
  vectorOf,
  when,
  type NumericType,
  type Readable,
} from '@isobit/ir';
import { times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { identityOf, type Item, type Monoid } from './monoid.ts';
import {
  foldPairwise,
  foldRun,
  foldRuns,
  loadElements,
  loadWhole,
  prefixesOf,
  resultsOf,
  RUN,
  scanRuns,
  storeMany,
} from './order.ts';

const STEP_RUNS = 4;
export const STEP = 32;
export const TASK_TILE = 8192;

/** The elements of one step. Only the last step of all may not be whole. */
export interface StepElements {
  readonly values: Readable<NumericType>;
  readonly first: Word;
  readonly isWhole: boolean;
}

interface StepScan {
  readonly carry: Item;
  readonly exclusive: boolean;
  store(offset: number, stored: Item): void;
}

/** Both give the step's total. */
interface Stepper {
  total(monoid: Monoid, step: StepElements): Item;
  scan(monoid: Monoid, step: StepElements, scan: StepScan): Item;
}

function runsOf(monoid: Monoid, { values, first, isWhole }: StepElements): (run: number) => Item[] {
  return (run) => (isWhole ? loadWhole : loadElements)(monoid, values, first.add(run * RUN), RUN);
}

const runByRun: Stepper = {
  total: (monoid, step) => foldRuns(monoid, STEP_RUNS, runsOf(monoid, step)),
  scan(monoid, step, { carry, exclusive, store }) {
    const storeRun = (run: number, results: Item[]): void =>
      storeMany(results, (offset, stored) => store(run * RUN + offset, stored));
    const access = { exclusive, load: runsOf(monoid, step), store: storeRun };
    return scanRuns(monoid, access, carry, STEP_RUNS);
  },
};

export function transposed([a, b, c, d]: Item[]): Item[] {
  const [low0, low1] = [shuffle([a, b], [0, 4, 1, 5]), shuffle([c, d], [0, 4, 1, 5])];
  const [high0, high1] = [shuffle([a, b], [2, 6, 3, 7]), shuffle([c, d], [2, 6, 3, 7])];
  return [
    shuffle([low0, low1], [0, 1, 4, 5]),
    shuffle([low0, low1], [2, 3, 6, 7]),
    shuffle([high0, high1], [0, 1, 4, 5]),
    shuffle([high0, high1], [2, 3, 6, 7]),
  ];
}

function loadQuad(monoid: Monoid, { values, first, isWhole }: StepElements, offset: number): Item {
  const entered = monoid.enter(values.vectorAt(first.add(offset), 4), first);
  if (isWhole || monoid.padsItself) return entered;
  const exists = u32x4(0, 1, 2, 3).add(first.add(offset)).lt(values.length);
  return select(exists, entered, quadIdentity(monoid));
}

export const quadIdentity = (monoid: Monoid): Item =>
  identityOf({ ...monoid, partial: vectorOf(scalarOf(monoid.partial), 4) });

export const loadQuads = (monoid: Monoid, step: StepElements): Item[] =>
  times(STEP / 4, (quad) => loadQuad(monoid, step, 4 * quad));

const HALVES = [0, 4];

/** Eight vectors, with one run in each lane. */
export function loadAcross(monoid: Monoid, step: StepElements): Item[] {
  return HALVES.flatMap((half) =>
    transposed(times(STEP_RUNS, (run) => loadQuad(monoid, step, run * RUN + half))),
  );
}

const runsInLanes: Stepper = {
  total: (monoid, step) => foldPairwise(monoid, foldRun(monoid, loadAcross(monoid, step)).lanes()),
  scan(monoid, step, { carry, exclusive, store }) {
    const { combine } = monoid;
    const prefixes = prefixesOf(monoid, loadAcross(monoid, step));
    const [a, b, c, d] = prefixes.at(-1)!.lanes();
    const left = combine(a, b).named('left');
    const middle = combine(carry, left).named('middle');
    const carries = shuffle([carry, combine(carry, a), middle, combine(middle, c)], [0, 1, 2, 3]);
    const results = resultsOf(monoid, carries, prefixes, exclusive);
    for (const half of HALVES)
      transposed(results.slice(half, half + 4)).forEach((quad, run) =>
        store(run * RUN + half, quad),
      );
    return combine(left, combine(c, d));
  },
};

export function stepperFor({ laneWise, element }: Monoid): Stepper {
  return laneWise && lanesOf(element) === 1 ? runsInLanes : runByRun;
}

/** Calls `body` for each step of a tile, and gives their number. */
export function eachStep(
  values: StepElements['values'],
  tile: Word,
  body: (step: StepElements, position: Word) => void,
): Word {
  const start = tile.mul(TASK_TILE).named('start');
  const size = values.length.sub(start).min(TASK_TILE).named('size');
  const take = (position: Word, isWhole: boolean): void =>
    body({ values, first: start.add(position.mul(STEP)).named('first'), isWhole }, position);
  const whole = size.div(STEP).named('whole');
  range(0, whole, (position) => take(position, true));
  when(size.rem(STEP).gt(0), () => take(whole, false));
  return size.add(STEP - 1).div(STEP);
}
