import { DeviceBuffer, type Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import {
  ACCURACY_OPTIONS,
  chooseAccuracy,
  type Accuracy,
  type AccuracyOptions,
} from './accuracy.ts';
import { batched, type Batched } from './batch.ts';
import { checkChoice, checkNames, checkShape } from './checks.ts';
import type { LinearMap } from './complex.ts';
import { productOf } from './lists.ts';
import type { ModeOrder } from './modes.ts';
import { planPeriodic, type Sign } from './periodic.ts';
import type { Coordinates } from './spread/fold.ts';
import { countPoints } from './spread/sorted-points.ts';
import { planType3, type HostCoordinates } from './type3.ts';

/** Coordinate `d` of a point pairs with axis `d` of the row-major modes. */
export type NufftProblem =
  | {
      /** 1 goes from points to modes, and 2 from modes to points. */
      readonly type: 1 | 2;
      readonly points: Coordinates;
      readonly modes: number | readonly number[];
    }
  | {
      /** From points to any frequencies. */
      readonly type: 3;
      readonly points: HostCoordinates;
      readonly targets: HostCoordinates;
      readonly dimensions: 1 | 2 | 3;
    };

export interface NufftOptions extends AccuracyOptions {
  /** Of the exponent. The default is -1 for type 2, and otherwise 1. */
  readonly sign?: Sign;
  /** The default is `centred`. */
  readonly modeOrder?: ModeOrder;
}

/** A transform whose points are sorted and on the device. */
export interface NufftPlan {
  /** The complex numbers in one vector that `execute` takes, and in one that it gives. */
  readonly inputLength: number;
  readonly outputLength: number;
  /** The one that was asked for, or the least that can be reached. */
  readonly tolerance: number;
  readonly upsampling: number;
  /** The cells that a point touches on each axis. */
  readonly width: number;
  /** The shape of the FFT. */
  readonly grid: readonly number[];
  readonly execute: Batched;
  /** The conjugate transpose: the other way, with the other sign. */
  readonly adjoint: Batched;
  dispose(): void;
}

export const NUFFT_OPTIONS = [...ACCURACY_OPTIONS, 'sign', 'modeOrder'] as const;

interface Transform {
  readonly lengths: readonly [input: number, output: number];
  readonly accuracy: Accuracy;
  readonly grid: readonly number[];
  readonly forward: LinearMap;
  readonly adjoint: LinearMap;
  dispose(): void;
}

async function transformOf(
  engine: Engine,
  problem: NufftProblem,
  options: NufftOptions,
): Promise<Transform> {
  const { sign = problem.type === 2 ? -1 : 1, modeOrder = 'centred' } = options;
  checkChoice('sign', sign, [1, -1]);
  checkChoice('modeOrder', modeOrder, ['centred', 'fft']);
  if (problem.type === 3) {
    checkNames('a problem of type 3', problem, ['type', 'points', 'targets', 'dimensions']);
    const { points, targets, dimensions } = problem;
    checkChoice('dimensions', dimensions, [1, 2, 3]);
    if ([points, targets].some((each: unknown) => each instanceof DeviceBuffer))
      throw new InputError('type 3 takes its points and targets as arrays, not device buffers');
    const lengths = [
      countPoints('points', points, dimensions),
      countPoints('targets', targets, dimensions),
    ] as const;
    const accuracy = chooseAccuracy(options, { dimensions, isType3: true });
    const type3 = await planType3(engine, points, targets, dimensions, sign, accuracy);
    return { ...type3, lengths, accuracy };
  }

  checkNames(`a problem of type ${problem.type}`, problem, ['type', 'points', 'modes']);
  const modes = checkShape('modes', problem.modes);
  const size = {
    points: countPoints('points', problem.points, modes.length),
    modes: productOf(modes),
  };
  const accuracy = chooseAccuracy(options, { dimensions: modes.length, size });
  const plan = await planPeriodic(engine, problem.points, size.points, modes, modeOrder, accuracy);
  const [forward, adjoint] =
    problem.type === 1 ? [plan.toModes, plan.toPoints] : [plan.toPoints, plan.toModes];
  return {
    ...plan,
    lengths: problem.type === 1 ? [size.points, size.modes] : [size.modes, size.points],
    accuracy,
    forward: (values) => forward(values, sign),
    adjoint: (values) => adjoint(values, -sign as Sign),
  };
}

/** Sorts the points once, for any number of transforms. */
export async function planNufft(
  engine: Engine,
  problem: NufftProblem,
  options: NufftOptions = {},
): Promise<NufftPlan> {
  checkChoice('type', problem?.type, [1, 2, 3]);
  checkNames('the options', options, NUFFT_OPTIONS);
  const transform = await transformOf(engine, problem, options);
  const { lengths, accuracy, grid, forward, adjoint, dispose } = transform;
  const [inputLength, outputLength] = lengths;
  return {
    inputLength,
    outputLength,
    tolerance: accuracy.tolerance,
    upsampling: accuracy.upsampling,
    width: accuracy.window.width,
    grid,
    execute: batched(engine, inputLength, outputLength, forward),
    adjoint: batched(engine, outputLength, inputLength, adjoint),
    dispose,
  };
}
