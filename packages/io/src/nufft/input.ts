/** From arrays as people keep them to a transform. */
import { InputError } from '@isobit/ir';
import type { NufftProblem, Precision, Units } from '@isobit/nufft';
import {
  asImages,
  complexDoubles,
  complexSingles,
  countOf,
  describe,
  leadingAxes,
  type InputArray,
} from './arrays.ts';
import {
  axesInUse,
  batchOver,
  likelyUnits,
  pointList,
  samplingOf,
  type PointList,
} from './points.ts';

export interface NufftFiles {
  readonly type: 1 | 2 | 3;
  readonly points: readonly InputArray[];
  readonly values: InputArray;
  readonly targets?: readonly InputArray[];
  readonly modes?: readonly number[];
  readonly units?: Units;
  readonly precision: Precision;
}

export interface NufftInput {
  readonly problem: NufftProblem;
  readonly values: Float32Array | Float64Array;
  readonly pointCount: number;
  /** As they were given, which is with none for type 3. */
  readonly modes: readonly number[];
  readonly batchShape: readonly number[];
  /** Of one result in the batch. */
  readonly shape: readonly number[];
  /** What the points look like, if that is not what they were taken for. */
  readonly otherUnits?: Units;
}

const COMPLEX = { single: complexSingles, double: complexDoubles };

function batchOfStrengths(values: InputArray, list: PointList): readonly number[] {
  const [batch, count] = [batchOver(values, list), countOf(list.shape)];
  if (batch) return batch;
  throw new InputError(
    `${list.name} has ${count} points but ${describe(values)}: expected (${count},), or (B, ${count}) for a batch`,
  );
}

/** How many axes one set of modes has, where no flag says. */
function axesOfModes({ shape, bartSizes }: InputArray, list: PointList): number {
  if (bartSizes)
    return Math.max(
      axesInUse(list),
      bartSizes.slice(0, list.axes.length).findLastIndex((side) => side > 1) + 1,
    );
  return list.isBart || shape.length < list.axes.length ? axesInUse(list) : list.axes.length;
}

function modesOfValues(
  values: InputArray,
  axes: number,
  modes?: readonly number[],
): Record<'batchShape' | 'modes', readonly number[]> {
  const { shape } = values;
  const isColumn = axes === 1 && shape.length === 2 && shape[1] === 1;
  if (modes) {
    const batchShape =
      leadingAxes(shape, modes) ?? (isColumn && shape[0] === modes[0] ? [] : undefined);
    if (batchShape) return { batchShape, modes };
    throw new InputError(`${describe(values)}, which does not end with --modes ${modes}`);
  }
  if (shape.length < axes)
    throw new InputError(
      `${describe(values)}: expected an axis of modes for each of the points' ${axes} coordinates`,
    );
  if (isColumn && shape[0] > 1)
    throw new InputError(
      `${describe(values)}: give --modes ${shape[0]} if that is one vector, or --modes 1 for a batch`,
    );
  return { batchShape: shape.slice(0, -axes), modes: shape.slice(-axes) };
}

function type3Input(files: NufftFiles, list: PointList): Omit<NufftInput, 'pointCount'> {
  const { units, values } = files;
  if (units === 'pixels')
    throw new InputError('type 3 has no pixels: --units is radians or cycles');
  const targets = pointList(files.targets!);
  const dimensions = Math.max(axesInUse(list), axesInUse(targets)) as 1 | 2 | 3;
  if (dimensions > Math.min(list.axes.length, targets.axes.length)) {
    throw new InputError(
      `the points of ${list.name} are ${list.axes.length}D, but those of ${targets.name} are ${targets.axes.length}D`,
    );
  }
  const [from, to] = [list, targets].map(({ axes }) => axes.slice(0, dimensions));
  return {
    problem: { type: 3, points: from, targets: to, dimensions, units },
    values: COMPLEX[files.precision](values),
    modes: [],
    batchShape: batchOfStrengths(values, list),
    shape: targets.shape,
  };
}

/** The flags are known to suit the type. */
export function nufftInput(files: NufftFiles): NufftInput {
  const { type } = files;
  const list = pointList(files.points);
  const pointCount = countOf(list.shape);
  if (type === 3) return { ...type3Input(files, list), pointCount };

  const axes = files.modes?.length ?? axesOfModes(files.values, list);
  const array = type === 2 ? asImages(files.values, axes) : files.values;
  const values = COMPLEX[files.precision](array);
  const { batchShape, modes } =
    type === 2
      ? modesOfValues(array, axes, files.modes)
      : { batchShape: batchOfStrengths(array, list), modes: files.modes! };
  const sampling = samplingOf(list, modes);
  const units = files.units ?? (list.isBart ? 'pixels' : 'radians');
  const likely = files.units ? units : likelyUnits(sampling);
  return {
    problem: { type, ...sampling, units },
    ...{ values, pointCount, modes, batchShape },
    shape: type === 1 ? modes : list.shape,
    otherUnits: likely === units ? undefined : likely,
  };
}
