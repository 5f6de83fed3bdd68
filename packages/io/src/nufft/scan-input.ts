/** From arrays as people keep them to a scan to reconstruct. */
import { InputError } from '@isobit/ir';
import { formatShape, transposeComplex } from '@isobit/npy';
import type { Units } from '@isobit/nufft';
import {
  asImages,
  asPairs,
  BART_SPACE,
  complexSingles,
  countOf,
  describe,
  withoutOnes,
  type InputArray,
} from './arrays.ts';
import {
  axesInUse,
  boundsOf,
  likelyUnits,
  pointList,
  samplingOf,
  type PointList,
  type Sampling,
} from './points.ts';

export interface ScanFiles {
  readonly points: readonly InputArray[];
  readonly samples: InputArray;
  readonly maps?: InputArray;
  readonly weights?: InputArray;
  readonly modes?: readonly number[];
  /** Gives the modes, for so many axes, where nothing else does. */
  readonly usualModes?: (axes: number) => readonly number[];
  readonly units?: Units;
}

export interface ScanInput {
  readonly trajectory: Sampling & { readonly units: Units };
  /** Of the image, with any axes of one voxel. */
  readonly shape: readonly number[];
  readonly coils: number;
  readonly samples: Float32Array;
  readonly sensitivities?: Float32Array;
  readonly weights?: Float32Array;
}

/** One array for each coil, end to end. In the file the coils come first or last, and each has one of `shapes`. */
function byCoil(array: InputArray, ...shapes: (readonly number[])[]): Float32Array | undefined {
  if (countOf(array.bartSizes?.slice(BART_SPACE + 1) ?? []) > 1) {
    throw new InputError(
      `${describe(array)}: expected no axis after the coils, which are the fourth; take one frame or set of maps with bart slice`,
    );
  }
  const sides = withoutOnes(array.shape);
  const fits = (part: readonly number[]): boolean =>
    shapes.some((shape) => String(withoutOnes(shape)) === String(part));
  if (fits(sides) || fits(sides.slice(1))) return complexSingles(array);
  if (!fits(sides.slice(0, -1))) return undefined;
  return transposeComplex(complexSingles(array), [sides.at(-1)!, countOf(shapes[0])]);
}

function imageShape(
  { modes, usualModes, maps, samples, units }: ScanFiles,
  list: PointList,
): readonly number[] {
  if (modes) return modes;
  const axes = axesInUse(list);
  if (maps) {
    const sides = withoutOnes(asImages(maps, axes).shape);
    const coils = countOf(samples.shape) / countOf(list.shape);
    if (sides.length === axes || (sides.length === axes + 1 && sides[0] === coils))
      return sides.slice(-axes);
    if (sides.length === axes + 1 && sides.at(-1) === coils) return sides.slice(0, -1);
    throw new InputError(
      `${describe(maps)}: expected an image of ${axes} axes for each of ${coils} coils`,
    );
  }
  if ((units ?? (list.isBart && 'pixels')) !== 'pixels') {
    if (usualModes) return usualModes(axes);
    throw new InputError("give the image's shape with --modes, such as --modes 256,256");
  }
  // A little is allowed for the rounding of a trajectory that ends on the edge.
  return list.axes
    .slice(0, axes)
    .map(boundsOf)
    .map(([low, high]) => Math.max(2 * Math.ceil(Math.max(-low, high) - 1e-3), 1));
}

function unitsOf(list: PointList, sampling: Sampling): Units {
  const units = list.isBart ? 'pixels' : likelyUnits(sampling);
  if (units) return units;
  const [low, high] = boundsOf(sampling.points[0]).map((bound) => Number(bound.toPrecision(3)));
  throw new InputError(
    `${list.name} runs from ${low} to ${high}: say with --units whether that is radians (±π), cycles (±0.5) or pixels (±${sampling.modes[0] / 2})`,
  );
}

function weightsOf(array: InputArray, list: PointList): Float32Array {
  const count = countOf(list.shape);
  const values = byCoil(array, list.shape, [count]);
  if (values?.length !== 2 * count)
    throw new InputError(
      `${describe(array)}: expected a weight for each point, of shape ${formatShape(list.shape)}`,
    );
  if (values.some((part, at) => (at & 1 ? part !== 0 : part < 0)))
    throw new InputError(`${array.name}: expected weights that are real and not negative`);
  return values.filter((_, at) => at % 2 === 0);
}

/** k-space is complex, so a real array's last axis of 2 is of parts, as PyTorch has them, and not of coils. */
function withComplexPairs(files: ScanFiles, list: PointList): ScanFiles {
  const samples = asPairs(files.samples);
  if (!samples || !byCoil(samples, list.shape, [countOf(list.shape)])) return files;
  return { ...files, samples, maps: files.maps && (asPairs(files.maps) ?? files.maps) };
}

export function scanInput(given: ScanFiles): ScanInput {
  const list = pointList(given.points);
  const files = withComplexPairs(given, list);
  const count = countOf(list.shape);
  if (count === 0) throw new InputError(`${list.name} has no points`);
  const samples = byCoil(files.samples, list.shape, [count]);
  if (!samples?.length) {
    throw new InputError(
      `${list.name} has ${count} points but ${describe(files.samples)}: expected ${formatShape(list.shape)}, with any coils on one axis before or after`,
    );
  }
  const coils = samples.length / 2 / count;
  const shape = imageShape(files, list);
  const sampling = samplingOf(list, shape);
  const sensitivities = files.maps && byCoil(asImages(files.maps, shape.length), shape);
  if (files.maps && sensitivities?.length !== 2 * coils * countOf(shape))
    throw new InputError(
      `${describe(files.maps)}: expected a map for each coil, of shape ${formatShape([coils, ...shape])}`,
    );
  return {
    trajectory: { ...sampling, units: files.units ?? unitsOf(list, sampling) },
    ...{ shape, coils, samples, sensitivities },
    weights: files.weights && weightsOf(files.weights, list),
  };
}
