import { DeviceBuffer, pause, type Engine, type WaitOptions } from '@isobit/engine';
import { InputError, variants } from '@isobit/ir';
import {
  chooseAccuracy,
  chooseWindow,
  PLAN_OPTIONS,
  reachedTolerance,
  type PlanOptions,
} from './accuracy.ts';
import { batched, type Batched } from './batch.ts';
import { checkChoice, checkFinite, checkNames, checkShape } from './checks.ts';
import type { LinearMap } from './complex.ts';
import { planDirectSum } from './direct-sum.ts';
import { productOf } from './lists.ts';
import type { ModeOrder } from './modes.ts';
import { periodicWork, planPeriodicTables, type Sign } from './periodic.ts';
import {
  placedFor,
  pointByPoint,
  type HostCoordinates,
  type Points,
  type Units,
} from './points.ts';
import type { Precision } from './precision.ts';
import { orRelease } from './release.ts';
import { Replaceable } from './replaceable.ts';
import { countPoints } from './spread/sorted-points.ts';
import { phaseErrorOf, type Type3Lists } from './type3-phases.ts';
import { isSummedDirectly, planOnGrid, type3Work } from './type3.ts';
import type { Window } from './window.ts';

/** Coordinate `d` of a point pairs with axis `d` of the row-major modes. */
export type NufftProblem =
  | {
      /** 1 goes from points to modes, and 2 from modes to points. */
      readonly type: 1 | 2;
      readonly points: Points;
      readonly modes: number | readonly number[];
      /** Of the points. The default is radians. */
      readonly units?: Units;
    }
  | {
      /** From points to any frequencies. */
      readonly type: 3;
      readonly points: Points<HostCoordinates>;
      readonly targets: Points<HostCoordinates>;
      /** Of a point times a target. The default is radians. */
      readonly units?: Exclude<Units, 'pixels'>;
      readonly dimensions: 1 | 2 | 3;
    };

export interface NufftOptions<P extends Precision = 'single'> extends PlanOptions {
  /** `single`, the default, transforms `f32x2`, and `double` transforms `f64x2`. */
  readonly precision?: P;
  /** Of the exponent. The default is -1 for type 2, and otherwise 1. */
  readonly sign?: Sign;
  /** The default is `centred`. */
  readonly modeOrder?: ModeOrder;
}

/** A transform whose points are sorted and on the device. */
export interface NufftPlan<P extends Precision = 'single'> {
  /** The complex numbers in one vector that `execute` takes, and in one that it gives. */
  readonly inputLength: number;
  readonly outputLength: number;
  /** The one that was asked for, or the least that can be reached. */
  readonly tolerance: number;
  readonly upsampling: number;
  /** The cells that a point touches on each axis. */
  readonly width: number;
  /** The shape of the FFT, which is empty where type 3 is summed directly. */
  readonly grid: readonly number[];
  readonly execute: Batched<P>;
  /** The conjugate transpose: the other way, with the other sign. */
  readonly adjoint: Batched<P>;
  /**
   * Moves the plan to any number of other points, and for type 3 other targets. It keeps its window
   * and, for types 1 and 2, its FFT and tables. Until this resolves, or if it rejects, the plan has
   * its old points. A program that was recorded with those must be recorded again.
   */
  setPoints(
    points: Points,
    targets?: Points<HostCoordinates>,
    options?: WaitOptions,
  ): Promise<void>;
  dispose(): void;
}

export const NUFFT_OPTIONS = [...PLAN_OPTIONS, 'sign', 'modeOrder'] as const;

type Settled = NufftOptions<Precision> & { readonly precision: Precision };

interface Transform {
  readonly lengths: readonly [input: number, output: number];
  readonly grid: readonly number[];
  readonly tolerance: number;
  readonly forward: LinearMap;
  readonly adjoint: LinearMap;
  dispose(): void;
}

/** What a plan keeps when its points change. */
interface Design {
  readonly window: Window;
  transformAt(
    points: Points,
    targets: Points<HostCoordinates> | undefined,
    signal: AbortSignal | undefined,
  ): Promise<Transform>;
  dispose(): void;
}

function designType3(
  engine: Engine,
  problem: Extract<NufftProblem, { type: 3 }>,
  sign: Sign,
  options: Settled,
): Design {
  checkNames('a problem of type 3', problem, ['type', 'points', 'targets', 'dimensions', 'units']);
  const { dimensions, units = 'radians' } = problem;
  checkChoice('dimensions', dimensions, [1, 2, 3]);
  checkChoice('for type 3, units', units, ['radians', 'cycles']);
  const listOf = (what: string, given: Points): HostCoordinates => {
    const list = pointByPoint(what, given, dimensions);
    if (list instanceof DeviceBuffer)
      throw new InputError('type 3 takes its points and targets as arrays, not device buffers');
    countPoints(what, list, dimensions);
    checkFinite(what, list, dimensions);
    return list;
  };
  const listsOf = (points: Points, targets: Points): Type3Lists => {
    const [from, given] = [listOf('points', points), listOf('targets', targets)];
    if (units === 'radians') return { dimensions, points: from, targets: given };
    const radians = listOf(
      'targets',
      new Float64Array(given).map((each) => 2 * Math.PI * each),
    );
    return { dimensions, points: from, targets: radians, cycles: given };
  };
  const work = type3Work(listsOf(problem.points, problem.targets), options.precision);
  const window = chooseWindow(options, work);
  const reachedWith = variants((isDirect: boolean, phaseError: number) =>
    reachedTolerance(options, { ...work, phaseError }, isDirect ? undefined : window),
  );
  return {
    window,
    async transformAt(points, targets, signal) {
      await pause(signal);
      const lists = listsOf(points, targets!);
      const isDirect = isSummedDirectly(lists, window);
      return {
        tolerance: reachedWith(isDirect, phaseErrorOf(lists, window.precision)),
        ...(isDirect
          ? planDirectSum(engine, lists, sign, window.precision)
          : await planOnGrid(engine, lists, sign, window, signal)),
        lengths: [lists.points.length / dimensions, lists.targets.length / dimensions],
      };
    },
    dispose: () => {},
  };
}

function designPeriodic(
  engine: Engine,
  problem: Exclude<NufftProblem, { type: 3 }>,
  sign: Sign,
  options: Settled,
): Design {
  const { type } = problem;
  checkNames(`a problem of type ${type}`, problem, ['type', 'points', 'modes', 'units']);
  const modes = checkShape('modes', problem.modes);
  const firstList = pointByPoint('points', problem.points, modes.length);
  const work = periodicWork(
    modes,
    countPoints('points', firstList, modes.length),
    options.precision,
  );
  const { window, tolerance } = chooseAccuracy(options, work);
  const { modeOrder = 'centred' } = options;
  const tables = planPeriodicTables(engine, modes, modeOrder, window);
  return {
    window,
    async transformAt(given, targets, signal) {
      if (targets !== undefined) throw new InputError(`a plan of type ${type} has no targets`);
      const { points, count } = await placedFor(
        window.precision,
        { ...problem, points: given },
        modes,
        signal,
      );
      const plan = await tables.withPoints(points, count, signal);
      const [forward, adjoint] =
        type === 1 ? [plan.toModes, plan.toPoints] : [plan.toPoints, plan.toModes];
      return {
        ...plan,
        tolerance,
        lengths: type === 1 ? [count, productOf(modes)] : [productOf(modes), count],
        forward: (values) => forward(values, sign),
        adjoint: (values) => adjoint(values, -sign as Sign),
      };
    },
    dispose: tables.dispose,
  };
}

/**
 * Sorts the points once, for any number of transforms. Types 1 and 2 take them in a device buffer
 * too. A coordinate that is not finite on the host, a wrong length, or a grid past 2^28 cells or
 * the device's largest buffer is an error.
 */
export function planNufft<P extends Precision = 'single'>(
  engine: Engine,
  problem: NufftProblem,
  options?: NufftOptions<P>,
): Promise<NufftPlan<P>>;
export async function planNufft(
  engine: Engine,
  problem: NufftProblem,
  options: NufftOptions<Precision> = {},
): Promise<NufftPlan> {
  checkChoice('type', problem?.type, [1, 2, 3]);
  checkNames('the options', options, [...NUFFT_OPTIONS, 'precision']);
  const { sign = problem.type === 2 ? -1 : 1, modeOrder = 'centred', signal } = options;
  const { precision = 'single' } = options;
  checkChoice('precision', precision, ['single', 'double']);
  checkChoice('sign', sign, [1, -1]);
  checkChoice('modeOrder', modeOrder, ['centred', 'fft']);

  const { window, transformAt, dispose } =
    problem.type === 3
      ? designType3(engine, problem, sign, { ...options, precision })
      : designPeriodic(engine, problem, sign, { ...options, precision });
  const first = (): Promise<Transform> =>
    transformAt(problem.points, problem.type === 3 ? problem.targets : undefined, signal);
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
    get tolerance() {
      return held.current.tolerance;
    },
    upsampling: window.upsampling,
    width: window.width,
    execute(values, batch) {
      const { lengths, forward } = held.current;
      return batched(engine, lengths[0], lengths[1], forward, precision)(values, batch);
    },
    adjoint(values, batch) {
      const { lengths, adjoint } = held.current;
      return batched(engine, lengths[1], lengths[0], adjoint, precision)(values, batch);
    },
    setPoints: (points, targets, controls) =>
      held.replace(() => transformAt(points, targets, controls?.signal)),
    dispose() {
      held.dispose();
      dispose();
    },
  };
}
