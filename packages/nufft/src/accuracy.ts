/** From a tolerance to a window. The choice depends on the problem alone, since it decides the bits. */
import type { WaitOptions } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { checkChoice, MOST_ELEMENTS } from './checks.ts';
import { productOf, times } from './lists.ts';
import type { Precision } from './precision.ts';
import { LEAST_WIDTH, MOST_WIDTHS, UPSAMPLINGS, Window, type Upsampling } from './window.ts';

export interface AccuracyOptions {
  /**
   * The relative l2 error to stay within, whatever the data. Where terms cancel, it is relative to
   * their size. The default is 1e-6, and the least is 3e-7, or 1e-13 in double precision.
   */
  readonly tolerance?: number;
  /**
   * Grid cells per mode on each axis. Fewer take less memory, and reach fewer digits. The default
   * is the quickest.
   */
  readonly upsampling?: Upsampling;
  /** Is told of a tolerance that cannot be reached. The default is `console.warn`. */
  readonly onWarning?: (message: string) => void;
}

/** The signal stops the planning. A finished plan ignores it. */
export interface PlanOptions extends AccuracyOptions, WaitOptions {}

export const PLAN_OPTIONS = ['tolerance', 'upsampling', 'onWarning', 'signal'] as const;

export interface Accuracy {
  readonly window: Window;
  /** The tolerance that was asked for, or the least that can be reached. */
  readonly tolerance: number;
}

export interface Workload {
  readonly dimensions: number;
  readonly precision: Precision;
  /** Type 3 passes through the window twice, and divides the second pass's error by the first. */
  readonly isType3?: boolean;
  /** The rounding of a phase, where that grows with the coordinates. */
  readonly phaseError?: number;
  /** How many are spread or interpolated. */
  readonly points: number;
  /** The grid that a window would need. */
  gridOf(window: Window): readonly number[];
}

const DEFAULT_TOLERANCE = 1e-6;
/**
 * Measured: the rounding of any transform, that on a grid, which the correction amplifies, and that
 * of adding many equal terms. A window whose own error is as large as the last leaves room for it.
 */
const ROUNDINGS = {
  single: { always: 2e-7, onGrid: 8e-8, piled: 5e-7 },
  double: { always: 2e-14, onGrid: 3e-16, piled: 2e-14 },
};
const LEAST_TOLERANCES = { single: 3e-7, double: 1e-13 };
const USUAL_UPSAMPLING = 2;
/** The work on one grid cell, in the multiplications and additions of spreading. */
const CELL_WORK = 50;
/** Another upsampling must save this much, which is a few milliseconds. */
const LEAST_SAVING = 1e7;
/** A grid past this is never enlarged for speed alone. */
const MOST_SPARE_CELLS = { single: 0x2000000, double: 0x1000000 };

const power = (base: number, count: number): number => productOf(times(count, () => base));

/** For the worst data: a mode at a corner of the band, and points where the axes' errors add up. */
function worstError(window: Window, { dimensions, precision, isType3 }: Workload): number {
  const { always, onGrid, piled } = ROUNDINGS[precision];
  const [centre, edge] = [window.transform(0), window.transform(Math.PI / window.upsampling)];
  const passes = isType3 ? 1 + Math.sqrt(Math.sqrt(centre / edge)) : 1;
  const aliasing = power(1 + passes * window.aliasing, dimensions) - 1;
  // The numerator is the l2 norm of a point's weights on one axis.
  const gain = Math.sqrt(centre * Math.SQRT1_2) / edge;
  const amplified = onGrid * power(gain, isType3 ? 2 * dimensions : dimensions);
  const rounding = Math.sqrt(always * always + amplified * amplified);
  return Math.max(
    aliasing + Math.max(rounding, Math.min(aliasing, piled)),
    LEAST_TOLERANCES[precision],
  );
}

/** In the multiplications and additions of spreading, which takes singles on the last axis in pairs. */
export function costOf(window: Window, { dimensions, points, gridOf }: Workload): number {
  const { width } = window;
  const footprint =
    power(width, dimensions - 1) * (window.precision === 'single' ? width + (width % 2) : width);
  return points * footprint + CELL_WORK * productOf(gridOf(window));
}

function leastBy<T>(all: readonly T[], measure: (each: T) => number): T {
  return all.reduce((best, each) => (measure(each) < measure(best) ? each : best));
}

function quickestWindow(tolerance: number, given: Upsampling | undefined, work: Workload): Window {
  const windows = (given ? [given] : UPSAMPLINGS).flatMap((upsampling) =>
    times(
      MOST_WIDTHS[work.precision] - LEAST_WIDTH + 1,
      (step) => new Window(LEAST_WIDTH + step, upsampling, work.precision),
    ),
  );
  const cellsOf = (window: Window): number => productOf(work.gridOf(window));
  const isUsual = ({ upsampling }: Window): boolean => upsampling === USUAL_UPSAMPLING;
  const fitting = windows.filter((window) => cellsOf(window) <= MOST_ELEMENTS);
  // Where even the usual grid is too large, a poor result is no better than a refusal.
  const candidates = fitting.some(isUsual) ? fitting : windows;
  const errorOf = (window: Window): number => Math.max(worstError(window, work), tolerance);
  const least = Math.min(...candidates.map(errorOf));
  const reaching = candidates.filter((window) => errorOf(window) === least);
  const leanest = Math.max(reaching[0].upsampling, USUAL_UPSAMPLING);
  return leastBy(
    reaching.filter(
      (each) => each.upsampling <= leanest || cellsOf(each) <= MOST_SPARE_CELLS[work.precision],
    ),
    (window) => costOf(window, work) + (isUsual(window) ? 0 : LEAST_SAVING),
  );
}

export function chooseWindow(options: AccuracyOptions, work: Workload): Window {
  const { tolerance = DEFAULT_TOLERANCE, upsampling } = options;
  if (typeof tolerance !== 'number' || !(tolerance > 0 && tolerance < 1))
    throw new InputError(`the tolerance must be above 0 and below 1, not ${tolerance}`);
  if (upsampling !== undefined) checkChoice('upsampling', upsampling, UPSAMPLINGS);
  return quickestWindow(tolerance, upsampling, work);
}

/** The tolerance that was asked for or, with a warning, the least that can be reached. A direct sum has no window. */
export function reachedTolerance(
  options: AccuracyOptions,
  work: Workload,
  window?: Window,
): number {
  const { tolerance = DEFAULT_TOLERANCE, onWarning = console.warn } = options;
  const { precision, phaseError = 0 } = work;
  const least = LEAST_TOLERANCES[precision];
  const ofWindow = window ? worstError(window, work) : least;
  const error = Math.max(ofWindow, phaseError);
  if (error <= tolerance) return tolerance;
  const reached = error > least ? Number((1.05 * error).toPrecision(2)) : error;
  const where =
    error > ofWindow
      ? ' with points and targets this large'
      : error > least
        ? ` with an upsampling of ${window!.upsampling}`
        : '';
  onWarning(
    `${precision} precision cannot reach a tolerance of ${tolerance.toExponential()}${where}: expect a relative error of up to about ${reached.toExponential()}`,
  );
  return reached;
}

export function chooseAccuracy(options: AccuracyOptions, work: Workload): Accuracy {
  const window = chooseWindow(options, work);
  return { window, tolerance: reachedTolerance(options, work, window) };
}
