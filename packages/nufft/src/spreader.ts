import type { Engine } from '@isobit/engine';
import { chooseAccuracy, PLAN_OPTIONS, type PlanOptions } from './accuracy.ts';
import { batched, type Batched } from './batch.ts';
import { checkNames, checkShape } from './checks.ts';
import { productOf } from './lists.ts';
import { inRadians, type Points, type Units } from './points.ts';

import { planGridder } from './spread/gridder.ts';

export interface SpreaderProblem {
  readonly points: Points;
  /** Of the points. A pixel is a cell. The default is radians. */
  readonly units?: Units;
  /** Cells on each axis, which cover one period from -π. Each is at least twice the width. */
  readonly grid: number | readonly number[];
}

/** The first and last steps of a non-uniform FFT, on their own. Each is the other's adjoint. */
export interface Spreader {
  /** The cells that a point touches on each axis. */
  readonly width: number;
  /** The weight at `distance` cells from a point, on one axis. */
  weight(distance: number): number;
  /** From strengths at the points to the grid. */
  readonly spread: Batched;
  /** From the grid to values at the points. */
  readonly interpolate: Batched;
  dispose(): void;
}

/** Sorts the points once, for spreading and interpolation on their own, in single precision. */
export async function planSpreader(
  engine: Engine,
  problem: SpreaderProblem,
  options: PlanOptions = {},
): Promise<Spreader> {
  checkNames('the problem', problem, ['points', 'grid', 'units']);
  checkNames('the options', options, PLAN_OPTIONS);
  const grid = checkShape('grid', problem.grid);
  const { points, count } = await inRadians(problem, grid, options.signal);
  const { window } = chooseAccuracy(
    { ...options, upsampling: options.upsampling ?? 2 },
    { dimensions: grid.length, precision: 'single', points: count, gridOf: () => grid },
  );
  const { width } = window;
  const sides = checkShape(`for a window of ${width} cells, grid`, problem.grid, 2 * width);
  const gridder = await planGridder(engine, points, count, sides, window, options.signal);
  return {
    width,
    weight: (distance) => window.at(distance),
    spread: batched(engine, count, productOf(sides), gridder.spread),
    interpolate: batched(engine, productOf(sides), count, gridder.interpolate),
    dispose: gridder.dispose,
  };
}
