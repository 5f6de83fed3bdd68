/** From a tolerance to a window. The choice depends on the problem alone, since it decides the bits. */
import { InputError } from '@isobit/ir';
import { checkChoice } from './checks.ts';
import { productOf, times } from './lists.ts';
import { aliasingOf, LEAST_WIDTH, MOST_WIDTH, Window, type Upsampling } from './window.ts';

export interface AccuracyOptions {
  /** The relative l2 error to aim for. The default is 1e-6. */
  readonly tolerance?: number;
  /** Grid cells per mode on each axis. 1.25 takes less memory, and reaches fewer digits. */
  readonly upsampling?: Upsampling;
  /** Is told of a tolerance that cannot be reached. The default is `console.warn`. */
  readonly onWarning?: (message: string) => void;
}

export const ACCURACY_OPTIONS = ['tolerance', 'upsampling', 'onWarning'] as const;

export interface Accuracy {
  readonly window: Window;
  readonly upsampling: Upsampling;
  /** The tolerance that was asked for, or the least that can be reached. */
  readonly tolerance: number;
}

export interface Workload {
  readonly dimensions: number;
  /** Type 3 passes through two windows, and divides the second one's error by the first. */
  readonly isType3?: boolean;
  /** Given these, the upsampling may be chosen for speed. */
  readonly size?: { readonly points: number; readonly modes: number };
}

const DEFAULT_TOLERANCE = 1e-6;
/** By the number of axes: what the widest window and rounding leave. */
const FLOORS: Record<Upsampling, readonly number[]> = {
  2: [3e-7, 3e-7, 3e-7],
  1.25: [2e-5, 3e-5, 4e-5],
};
const TYPE3_GROWTH = 4;
/** Below this a grid is cheap, and the better conditioned upsampling is kept. */
const LEAST_MODES_TO_SAVE = 0x20000;
/** The work on one grid cell, in the multiplications and additions of spreading. */
const CELL_WORK = 50;

function designFor(asked: number, upsampling: Upsampling, work: Workload): Accuracy {
  const { dimensions, isType3 } = work;
  const floor = FLOORS[upsampling][dimensions - 1];
  const growth = Math.sqrt(dimensions) * (isType3 ? TYPE3_GROWTH : 1);
  let width = LEAST_WIDTH;
  while (width < MOST_WIDTH && growth * aliasingOf(width, upsampling) > asked) width++;
  return { window: new Window(width, upsampling), upsampling, tolerance: Math.max(asked, floor) };
}

function quickest(asked: number, work: Workload): Accuracy {
  const { dimensions, size } = work;
  const wide = designFor(asked, 2, work);
  if (!size || size.modes < LEAST_MODES_TO_SAVE) return wide;
  const volume = (side: number): number => productOf(times(dimensions, () => side));
  const costOf = ({ window, upsampling }: Accuracy): number =>
    size.points * volume(window.width) + CELL_WORK * size.modes * volume(upsampling);
  const lean = designFor(asked, 1.25, work);
  return lean.tolerance === asked && costOf(lean) < costOf(wide) ? lean : wide;
}

export function chooseAccuracy(options: AccuracyOptions, work: Workload): Accuracy {
  const { tolerance = DEFAULT_TOLERANCE, upsampling, onWarning = console.warn } = options;
  if (typeof tolerance !== 'number' || !(tolerance > 0 && tolerance < 1))
    throw new InputError(`the tolerance must be above 0 and below 1, not ${tolerance}`);
  if (upsampling !== undefined) checkChoice('upsampling', upsampling, [2, 1.25]);
  const accuracy = upsampling ? designFor(tolerance, upsampling, work) : quickest(tolerance, work);
  if (accuracy.tolerance > tolerance) {
    const where = upsampling === 1.25 ? ' with an upsampling of 1.25' : '';
    onWarning(
      `single precision cannot reach a tolerance of ${tolerance.toExponential()}${where}: expect a relative error of about ${accuracy.tolerance.toExponential()}`,
    );
  }
  return accuracy;
}
