import { DeviceBuffer, type Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import {
  ACCURACY_OPTIONS,
  chooseAccuracy,
  type Accuracy,
  type AccuracyOptions,
} from './accuracy.ts';
import { batched, type Batched } from './batch.ts';
import { checkChoice, checkFinite, checkNames, checkShape } from './checks.ts';
import type { LinearMap } from './complex.ts';
import { productOf } from './lists.ts';
import type { ModeOrder } from './modes.ts';
import { planPeriodicTables, type Sign } from './periodic.ts';
import { orRelease } from './release.ts';
import { Replaceable } from './replaceable.ts';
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
  /**
   * Moves the plan to any number of other points, and for type 3 other targets. It keeps its window
   * and, for types 1 and 2, its FFT and tables. Until this resolves, or if it rejects, the plan has
   * its old points.
   */
  setPoints(points: Coordinates, targets?: HostCoordinates): Promise<void>;
  dispose(): void;
}

export const NUFFT_OPTIONS = [...ACCURACY_OPTIONS, 'sign', 'modeOrder'] as const;

interface Transform {
  readonly lengths: readonly [input: number, output: number];
  readonly grid: readonly number[];
  readonly forward: LinearMap;
  readonly adjoint: LinearMap;
  dispose(): void;
}

/** What a plan keeps when its points change. */
interface Design {
  readonly accuracy: Accuracy;
  transformAt(points: Coordinates, targets?: HostCoordinates): Promise<Transform>;
  dispose(): void;
}

function designType3(
  engine: Engine,
  problem: Extract<NufftProblem, { type: 3 }>,
  sign: Sign,
  options: NufftOptions,
): Design {
  checkNames('a problem of type 3', problem, ['type', 'points', 'targets', 'dimensions']);
  const { dimensions } = problem;
  checkChoice('dimensions', dimensions, [1, 2, 3]);
  const countOf = (what: string, given: Coordinates): number => {
    if (given instanceof DeviceBuffer)
      throw new InputError('type 3 takes its points and targets as arrays, not device buffers');
    const count = countPoints(what, given, dimensions);
    checkFinite(what, given, dimensions);
    return count;
  };
  const accuracy = chooseAccuracy(options, { dimensions, isType3: true });
  return {
    accuracy,
    async transformAt(points: HostCoordinates, targets: HostCoordinates) {
      const lengths = [countOf('points', points), countOf('targets', targets)] as const;
      return { ...(await planType3(engine, points, targets, dimensions, sign, accuracy)), lengths };
    },
    dispose: () => {},
  };
}

async function designPeriodic(
  engine: Engine,
  problem: Exclude<NufftProblem, { type: 3 }>,
  sign: Sign,
  options: NufftOptions,
): Promise<Design> {
  const { type } = problem;
  checkNames(`a problem of type ${type}`, problem, ['type', 'points', 'modes']);
  const modes = checkShape('modes', problem.modes);
  const size = {
    points: countPoints('points', problem.points, modes.length),
    modes: productOf(modes),
  };
  const accuracy = chooseAccuracy(options, { dimensions: modes.length, size });
  const tables = await planPeriodicTables(engine, modes, options.modeOrder ?? 'centred', accuracy);
  return {
    accuracy,
    async transformAt(points, targets) {
      if (targets !== undefined) throw new InputError(`a plan of type ${type} has no targets`);
      const count = countPoints('points', points, modes.length);
      const plan = await tables.withPoints(points, count);
      const [forward, adjoint] =
        type === 1 ? [plan.toModes, plan.toPoints] : [plan.toPoints, plan.toModes];
      return {
        ...plan,
        lengths: type === 1 ? [count, size.modes] : [size.modes, count],
        forward: (values) => forward(values, sign),
        adjoint: (values) => adjoint(values, -sign as Sign),
      };
    },
    dispose: tables.dispose,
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
  const { sign = problem.type === 2 ? -1 : 1, modeOrder = 'centred' } = options;
  checkChoice('sign', sign, [1, -1]);
  checkChoice('modeOrder', modeOrder, ['centred', 'fft']);
  const { accuracy, transformAt, dispose } =
    problem.type === 3
      ? designType3(engine, problem, sign, options)
      : await designPeriodic(engine, problem, sign, options);
  const first = (): Promise<Transform> =>
    transformAt(problem.points, problem.type === 3 ? problem.targets : undefined);
  const held = new Replaceable(await orRelease(first, dispose));
  return {
    get inputLength() {
      return held.current.lengths[0];
    },
    get outputLength() {
      return held.current.lengths[1];
    },
    get grid() {
      return held.current.grid;
    },
    tolerance: accuracy.tolerance,
    upsampling: accuracy.upsampling,
    width: accuracy.window.width,
    execute(values, batch) {
      const { lengths, forward } = held.current;
      return batched(engine, lengths[0], lengths[1], forward)(values, batch);
    },
    adjoint(values, batch) {
      const { lengths, adjoint } = held.current;
      return batched(engine, lengths[1], lengths[0], adjoint)(values, batch);
    },
    setPoints: (points, targets) => held.replace(() => transformAt(points, targets)),
    dispose() {
      held.dispose();
      dispose();
    },
  };
}
