import type { Engine } from '@isobit/engine';
import { ACCURACY_OPTIONS, chooseAccuracy, type AccuracyOptions } from './accuracy.ts';
import { batched, type Batched } from './batch.ts';
import { checkNames, checkShape } from './checks.ts';
import { productOf } from './lists.ts';
import type { Coordinates } from './spread/fold.ts';
import { planGridder } from './spread/gridder.ts';
import { countPoints } from './spread/sorted-points.ts';

export interface SpreaderProblem {
  readonly points: Coordinates;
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

export async function planSpreader(
  engine: Engine,
  problem: SpreaderProblem,
  options: AccuracyOptions = {},
): Promise<Spreader> {
  checkNames('the problem', problem, ['points', 'grid']);
  checkNames('the options', options, ACCURACY_OPTIONS);
  const dimensions = checkShape('grid', problem.grid).length;
  const { window } = chooseAccuracy(options, { dimensions });
  const { width } = window;
  const sides = checkShape(`for a window of ${width} cells, grid`, problem.grid, 2 * width);
  const count = countPoints('points', problem.points, dimensions);
  const gridder = await planGridder(engine, problem.points, count, sides, window);
  return {
    width,
    weight: (distance) => window.at(distance),
    spread: batched(engine, count, productOf(sides), gridder.spread),
    interpolate: batched(engine, productOf(sides), count, gridder.interpolate),
    dispose: gridder.dispose,
  };
}
