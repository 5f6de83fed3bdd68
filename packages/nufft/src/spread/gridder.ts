import { disposeBuffers, type Engine, type Operation, type Strategy } from '@isobit/engine';
import type { ComplexBuffer, LinearMap } from '../complex.ts';
import { orRelease } from '../release.ts';
import { enter, leave, peakOf, type Peak } from '../scaling.ts';
import type { Window } from '../window.ts';
import type { Placed } from './fold.ts';
import { interpolateByPoints, interpolateByStores, interpolateByTiles } from './interpolate.ts';
import { mergeByAtomics, mergeBySegments } from './merge-parts.ts';
import { dealt, sortByCellOperation, undealt } from './sort-by-cell.ts';
import { sortPoints } from './sorted-points.ts';
import { spreadByGathering } from './spread-by-gathering.ts';
import { spreadByColours, spreadBySynchronising } from './spread-by-tasks.ts';
import type { Prepare } from './spread-job.ts';
import { TASK_SCRATCH_BYTES } from './task-tile.ts';

const TASKS: Pick<Strategy<Prepare>, 'needs' | 'limits'> = {
  needs: ['tasks', 'workgroups', 'stores'],
  limits: { workgroupBytes: TASK_SCRATCH_BYTES },
};

const spreadOperation: Operation<Prepare> = {
  name: 'spread',
  strategies: [
    { name: 'colours', ...TASKS, run: spreadByColours },
    {
      name: 'synchronised',
      ...TASKS,
      needs: [...TASKS.needs, 'atomics'],
      run: spreadBySynchronising,
    },
    { name: 'atomics', needs: ['atomics'], run: /* @__PURE__ */ spreadByGathering(mergeByAtomics) },
    { name: 'segments', needs: [], run: /* @__PURE__ */ spreadByGathering(mergeBySegments) },
  ],
};

const interpolateOperation: Operation<Prepare> = {
  name: 'interpolate',
  strategies: [
    { name: 'tiles', ...TASKS, run: interpolateByTiles },
    { name: 'stores', needs: ['stores'], run: interpolateByStores },
    { name: 'points', needs: [], run: interpolateByPoints },
  ],
};

export const nufftOperations: readonly Operation[] = [
  sortByCellOperation,
  spreadOperation,
  interpolateOperation,
];

/** Moves one vector between some points and a grid. */
export interface Gridder {
  /** These two leave the grid at its working level, for a transform to carry on from. */
  spreadToLevel(values: ComplexBuffer, peak: Peak): ComplexBuffer;
  interpolateFromLevel(grid: ComplexBuffer, peak: Peak): ComplexBuffer;
  readonly spread: LinearMap;
  readonly interpolate: LinearMap;
  dispose(): void;
}

export async function planGridder(
  engine: Engine,
  points: Placed,
  count: number,
  sides: readonly number[],
  window: Window,
  signal: AbortSignal | undefined,
): Promise<Gridder> {
  const strategies = [engine.choose(spreadOperation), engine.choose(interpolateOperation)];
  const sorted = await sortPoints(engine, points, count, sides, window, signal);
  const [spreading, interpolation] = await orRelease(
    () => engine.scope(() => strategies.map((prepare) => prepare(engine, sorted))),
    () => disposeBuffers(sorted),
  );
  const withPeak =
    (map: (values: ComplexBuffer, peak: Peak) => ComplexBuffer): LinearMap =>
    (values) =>
      engine.scope(() => map(values, peakOf(engine, values)));
  const spreadToLevel: Gridder['spreadToLevel'] = (values, peak) =>
    engine.scope(() => spreading.run(dealt(engine, sorted, values), peak));
  const interpolateFromLevel: Gridder['interpolateFromLevel'] = (grid, peak) =>
    engine.scope(() => undealt(engine, sorted, interpolation.run(grid, peak)));
  return {
    spreadToLevel,
    interpolateFromLevel,
    spread: withPeak((values, peak) => leave(engine, spreadToLevel(values, peak), peak)),
    interpolate: withPeak((grid, peak) => interpolateFromLevel(enter(engine, grid, peak), peak)),
    dispose: () => disposeBuffers(sorted, spreading, interpolation),
  };
}
