/** Each task streams through one tile. */
import {
  input,
  kernel,
  lanesOf,
  range,
  scalarOf,
  shuffle,
  storage,
  variable,
  vectorOf,
  workgroupArray,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { identityOf, perMonoid, type Item, type Monoid } from './monoid.ts';
import { foldPairwise, foldRun, growingTree } from './order.ts';
import type { Tiles } from './passes.ts';
import {
  eachStep,
  loadAcross,
  loadQuads,
  quadIdentity,
  STEP,
  stepperFor,
  TASK_TILE,
  transposed,
  type StepElements,
} from './steps.ts';

/** Enough for a tree over all the steps of a tile. */
const LEVELS = 9;

function totalInVariables(monoid: Monoid, values: StepElements['values'], tile: Word): Item {
  const tree = growingTree(monoid, LEVELS);
  const steps = eachStep(values, tile, (step, position) =>
    tree.push(stepperFor(monoid).total(monoid, step), position),
  );
  return tree.total(steps, identityOf(monoid));
}

/** Keeps the tree in lanes too. Scratch memory starts as zero, so that must be the identity. */
function totalInScratch(monoid: Monoid, values: StepElements['values'], tile: Word): Item {
  const nodes = workgroupArray(vectorOf(scalarOf(monoid.partial), 4), TASK_TILE / STEP, 'nodes');
  eachStep(values, tile, (step, position) =>
    nodes.put(position, foldRun(monoid, loadAcross(monoid, step))),
  );
  for (let parents = TASK_TILE / STEP / 4; parents >= 1; parents /= 4) {
    range(0, parents, (parent) => {
      const children = times(4, (k) => nodes.at(parent.mul(4).add(k)));
      nodes.put(parent, foldPairwise(monoid, transposed(children)));
    });
  }
  return foldPairwise(monoid, nodes.at(0).lanes());
}

/** No order can show among integers, so they need neither runs nor a tree. */
const isOrderFree = ({ integerOp, laneWise, element }: Monoid): boolean =>
  integerOp !== undefined && laneWise === true && lanesOf(element) === 1;

function totalInAnyOrder(monoid: Monoid, values: StepElements['values'], tile: Word): Item {
  const total = variable(quadIdentity(monoid), 'total');
  eachStep(values, tile, (step) =>
    total.set(monoid.combine(total.get(), foldPairwise(monoid, loadQuads(monoid, step)))),
  );
  return foldPairwise(monoid, total.get().lanes());
}

interface TileScan {
  readonly inherited: Item;
  readonly exclusive: boolean;
  store(index: Word, stored: Item): void;
}

function scanInAnyOrder(
  monoid: Monoid,
  values: StepElements['values'],
  tile: Word,
  scan: TileScan,
): void {
  const { combine, leave } = monoid;
  const carry = variable(shuffle([scan.inherited], [0, 0, 0, 0]) as Item, 'carry');
  const identity = quadIdentity(monoid);
  eachStep(values, tile, (step) =>
    loadQuads(monoid, step).forEach((quad, position) => {
      const pairs = combine(shuffle([identity, quad], [3, 4, 5, 6]), quad);
      const prefixes = combine(shuffle([identity, pairs], [0, 1, 4, 5]), pairs).named('prefixes');
      const before = carry.get();
      const running = combine(before, prefixes).named('running');
      const results = scan.exclusive ? shuffle([before, running], [3, 4, 5, 6]) : running;
      scan.store(step.first.add(4 * position), leave(results));
      carry.set(shuffle([running], [3, 3, 3, 3]));
    }),
  );
}

/** The tree waits in scratch memory, which leaves the registers to the step. */
function scanInTree(
  monoid: Monoid,
  values: StepElements['values'],
  tile: Word,
  scan: TileScan,
): void {
  const waiting = workgroupArray(monoid.partial, LEVELS, 'waiting');
  const carries = workgroupArray(monoid.partial, TASK_TILE / STEP + 1, 'stepCarries');
  const carry = variable(scan.inherited, 'carry');
  eachStep(values, tile, (step, position) => {
    carries.put(position, carry.get());
    const stepTotal = stepperFor(monoid).scan(monoid, step, {
      carry: carry.get(),
      exclusive: scan.exclusive,
      store: (offset, stored) => scan.store(step.first.add(offset), stored),
    });
    // This step completes a left subtree, whose height is the position's count of trailing ones.
    const [total, height] = [variable(stepTotal, 'total'), position.not().trailingZeros()];
    range(0, height, (level) => total.set(monoid.combine(waiting.at(level), total.get())));
    waiting.put(height, total.get());
    carry.set(monoid.combine(carries.at(position.and(position.add(1))), total.get()));
  });
}

const totalTiles = perMonoid((monoid) =>
  kernel(
    kernelName('totalTaskTiles', monoid.name),
    { values: input(monoid.element), totals: storage(monoid.partial) },
    ({ values, totals }, tile) => {
      const isFloatSum = monoid.padsItself && /^f\d+$/.test(monoid.partial);
      const inOrder = isFloatSum ? totalInScratch : totalInVariables;
      totals.put(tile, (isOrderFree(monoid) ? totalInAnyOrder : inOrder)(monoid, values, tile));
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

const scanTiles = perMonoid((monoid, exclusive: boolean) =>
  kernel(
    kernelName('scanTaskTiles', exclusive && 'exclusive', monoid.name),
    {
      values: input(monoid.element),
      carries: input(monoid.partial),
      scanned: storage(monoid.result),
    },
    ({ values, carries, scanned }, tile) =>
      (isOrderFree(monoid) ? scanInAnyOrder : scanInTree)(monoid, values, tile, {
        inherited: carries.at(tile).named('inherited'),
        exclusive,
        store: (index, stored) => scanned.put(index, stored),
      }),
    { workgroupSize: 1, anyOrder: true },
  ),
);

export const taskTiles: Tiles = {
  totals(engine, monoid, values) {
    const totals = engine.scratch(monoid.partial, Math.ceil(values.length / TASK_TILE));
    return engine.run(totalTiles(monoid), totals.length, { values, totals }).totals;
  },
  scan(engine, monoid, buffers, exclusive) {
    engine.run(scanTiles(monoid, exclusive), buffers.carries.length, buffers);
  },
};
