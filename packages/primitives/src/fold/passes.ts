/** The tree as gathers, a few levels to a pass. Every strategy uses these above its own tiles. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { input, kernel, output, select } from '@isobit/ir';
import { kernelName } from '../names.ts';
import { identityOf, perMonoid, type Item, type Monoid } from './monoid.ts';
import {
  carryAt,
  foldPairwise,
  foldRun,
  loadElements,
  loadNodes,
  RUN,
  scanRuns,
  storeMany,
} from './order.ts';
import { STEP, stepperFor } from './steps.ts';

/** How a strategy handles the bottom of the tree, where nearly all the work is. */
export interface Tiles {
  totals(engine: Engine, monoid: Monoid, values: DeviceBuffer): DeviceBuffer;
  /** Like `totals`, for a reduction: with no way back down, its tiles can be of any size. */
  summary?(engine: Engine, monoid: Monoid, values: DeviceBuffer): DeviceBuffer;
  /** Fills `scanned`, given the carry of each tile. */
  scan(engine: Engine, monoid: Monoid, buffers: ScanBuffers, exclusive: boolean): void;
}

export interface ScanBuffers {
  readonly values: DeviceBuffer;
  readonly carries: DeviceBuffer;
  readonly scanned: DeviceBuffer;
}

/** Nodes under each node of the next pass. */
export const FAN = 16;

const totalRuns = perMonoid((monoid) =>
  kernel(
    kernelName('totalRuns', monoid.name),
    { values: input(monoid.element), totals: output(monoid.partial) },
    ({ values }, run) => ({
      totals: foldRun(monoid, loadElements(monoid, values, run.mul(RUN).named('first'), RUN)),
    }),
  ),
);

const totalSteps = perMonoid((monoid) =>
  kernel(
    kernelName('totalSteps', monoid.name),
    { values: input(monoid.element), totals: output(monoid.partial) },
    ({ values }, step) => {
      const first = step.mul(STEP).named('first');
      return { totals: stepperFor(monoid).total(monoid, { values, first, isWhole: false }) };
    },
  ),
);

export function totalsOfSteps(engine: Engine, monoid: Monoid, values: DeviceBuffer): DeviceBuffer {
  return engine.run(totalSteps(monoid), Math.ceil(values.length / STEP), { values }).totals;
}

const totalNodes = perMonoid((monoid, isRoot: boolean) =>
  kernel(
    kernelName(isRoot ? 'totalRoot' : 'totalNodes', monoid.name),
    { nodes: input(monoid.partial), totals: output(isRoot ? monoid.result : monoid.partial) },
    ({ nodes }, parent) => {
      const children = loadNodes(monoid, nodes, parent.mul(FAN).named('first'), FAN);
      const total = foldPairwise(monoid, children).named('total');
      // Starting from the identity gives a sum of zeros one sign, however much padding it met.
      return { totals: isRoot ? monoid.leave(monoid.combine(identityOf(monoid), total)) : total };
    },
  ),
);

const carryDown = perMonoid((monoid) =>
  kernel(
    kernelName('carryDown', monoid.name),
    { nodes: input(monoid.partial), above: input(monoid.partial), carries: output(monoid.partial) },
    ({ nodes, above }, node) => {
      const parent = node.div(FAN).named('parent');
      const carry = select(parent.lt(above.length), above.at(parent), identityOf(monoid));
      const siblings = loadNodes(monoid, nodes, parent.mul(FAN).named('first'), FAN);
      return { carries: carryAt(monoid, siblings, node, carry.named('carry')) };
    },
  ),
);

const scanEachRun = perMonoid((monoid, exclusive: boolean) =>
  kernel(
    kernelName('scanRuns', exclusive && 'exclusive', monoid.name),
    {
      values: input(monoid.element),
      carries: input(monoid.partial),
      scanned: output(monoid.result, { slot: RUN }),
    },
    ({ values, carries, scanned }, run) => {
      const load = (): Item[] => loadElements(monoid, values, run.mul(RUN).named('first'), RUN);
      const store = (_: number, results: Item[]): void =>
        storeMany(results, (offset, stored) => scanned.set(stored, offset));
      scanRuns(monoid, { exclusive, load, store }, carries.at(run).named('carry'), 1);
    },
  ),
);

export const singleRuns: Tiles = {
  totals: (engine, monoid, values) =>
    engine.run(totalRuns(monoid), Math.ceil(values.length / RUN), { values }).totals,
  summary: totalsOfSteps,
  scan(engine, monoid, buffers, exclusive) {
    engine.run(scanEachRun(monoid, exclusive), buffers.carries.length, buffers);
  },
};

function parentsOf(engine: Engine, monoid: Monoid, nodes: DeviceBuffer): DeviceBuffer {
  return engine.run(totalNodes(monoid, false), Math.ceil(nodes.length / FAN), { nodes }).totals;
}

/** The result for all of `nodes`, as a buffer of one element. */
export function rootOf(engine: Engine, monoid: Monoid, nodes: DeviceBuffer): DeviceBuffer {
  if (nodes.length > FAN) return rootOf(engine, monoid, parentsOf(engine, monoid, nodes));
  return engine.run(totalNodes(monoid, true), 1, { nodes }).totals;
}

/** The result for all of `values`, as a buffer of one element. */
export function totalOf(
  engine: Engine,
  tiles: Tiles,
  monoid: Monoid,
  values: DeviceBuffer,
): DeviceBuffer {
  const elements = values.as(monoid.element).streamed();
  return rootOf(engine, monoid, (tiles.summary ?? tiles.totals)(engine, monoid, elements));
}

export function carriesOf(engine: Engine, monoid: Monoid, nodes: DeviceBuffer): DeviceBuffer {
  const above =
    nodes.length > FAN
      ? carriesOf(engine, monoid, parentsOf(engine, monoid, nodes))
      : nodes.first(0);
  return engine.run(carryDown(monoid), nodes.length, { nodes, above }).carries;
}
