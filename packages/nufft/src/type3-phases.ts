/** Where type 3 puts its points and targets on their grids, and the phases that centring them leaves. */
import { times } from './lists.ts';
import {
  difference,
  product,
  quotient,
  restOfTurns,
  TURNS_PER_RADIAN,
  turnsFrom,
  type Pair,
} from './pairs.ts';
import type { HostCoordinates } from './points.ts';
import type { Precision } from './precision.ts';
import type { Placed } from './spread/fold.ts';

export interface Type3Lists {
  readonly dimensions: number;
  readonly points: HostCoordinates;
  /** In radians. */
  readonly targets: HostCoordinates;
  /** The targets as they were given, if turning them into radians has rounded them. */
  readonly cycles?: HostCoordinates;
}

interface Extent {
  readonly centre: number;
  readonly radius: number;
}

function extentsOf(coordinates: HostCoordinates, dimensions: number): Extent[] {
  return times(dimensions, (axis) => {
    let [low, high] = [coordinates[axis] ?? 0, coordinates[axis] ?? 0];
    for (let at = axis; at < coordinates.length; at += dimensions) {
      low = Math.min(low, coordinates[at]);
      high = Math.max(high, coordinates[at]);
    }
    const centre = low / 2 + high / 2;
    return { centre, radius: Math.max(high - centre, centre - low) };
  });
}

/** Moves each axis's centre to 0 and its extremes to ±`radii`. */
function rescaled(
  coordinates: HostCoordinates,
  extents: readonly Extent[],
  radii: readonly number[],
): Float64Array {
  return new Float64Array(coordinates.length).map((_, at) => {
    const axis = at % extents.length;
    const { centre, radius } = extents[axis];
    return radius > 0 ? ((coordinates[at] - centre) / radius) * radii[axis] : 0;
  });
}

/** For each axis, the product of the two lists' radii. */
export function productsOf({ points, targets, dimensions }: Type3Lists): number[] {
  const band = extentsOf(targets, dimensions);
  return extentsOf(points, dimensions).map(({ radius }, axis) => radius * band[axis].radius);
}

/** 2^-100: what a pair of doubles loses of a phase. */
const PAIR_ROUNDING = 7.9e-31;

/** In double precision it shows once a point times a target is past about 1e17. */
export function phaseErrorOf(
  { points, targets, dimensions }: Type3Lists,
  precision: Precision,
): number {
  if (precision === 'single') return 0;
  const [space, band] = [points, targets].map((list) =>
    extentsOf(list, dimensions).map(({ centre, radius }) => Math.abs(centre) + radius),
  );
  const error = space.reduce((sum, reach, axis) => sum + PAIR_ROUNDING * reach * band[axis], 0);
  return error < 1e-14 ? 0 : Math.min(error, 2);
}

/** The targets unrounded, and the turns in a unit of their product with a point. */
export const exactTargets = ({ targets, cycles }: Type3Lists): [HostCoordinates, Pair] =>
  cycles ? [cycles, [1, 0]] : [targets, TURNS_PER_RADIAN];

type ByCoordinate = (at: number, axis: number) => number;

export interface Placement {
  readonly sources: Placed;
  readonly frequencies: Placed;
  /** In radians per cell. */
  readonly frequencyAt: ByCoordinate;
  /** The radians that turn a strength, and a result, for a positive sign. */
  readonly before: ByCoordinate;
  readonly after: ByCoordinate;
}

/** The points come to reach `reaches` cells from the middle of a grid of `sides`. */
type Place = (lists: Type3Lists, sides: readonly number[], reaches: readonly number[]) => Placement;

const inDoubles: Place = (lists, sides, reaches) => {
  const { points, targets, dimensions } = lists;
  const [space, band] = [extentsOf(points, dimensions), extentsOf(targets, dimensions)];
  const products = productsOf(lists);
  const frequencies = rescaled(
    targets,
    band,
    reaches.map((reach, axis) => products[axis] / reach),
  );
  return {
    sources: rescaled(
      points,
      space,
      reaches.map((reach, axis) => (2 * Math.PI * reach) / sides[axis]),
    ),
    frequencies,
    frequencyAt: (at) => frequencies[at],
    before: (at, axis) => band[axis].centre * points[at],
    after: (at, axis) => (targets[at] - band[axis].centre) * space[axis].centre,
  };
};

const inPairs: Place = (lists, sides, reaches) => {
  const { points, dimensions } = lists;
  const [targets, unit] = exactTargets(lists);
  const [space, band] = [extentsOf(points, dimensions), extentsOf(targets, dimensions)];
  // Any rate will do for the points, so long as the targets' makes up for it exactly.
  const pointRates = space.map(({ radius }, axis): Pair => [
    Math.min(reaches[axis] / sides[axis] / radius, 1e300),
    0,
  ]);
  const targetRates = pointRates.map((rate, axis): Pair =>
    space[axis].radius > 0 && band[axis].radius > 0
      ? quotient(quotient(unit, [sides[axis], 0]), rate)
      : [0, 0],
  );
  const centred = (list: HostCoordinates, extents: readonly Extent[], at: number): Pair =>
    difference(list[at], extents[at % dimensions].centre);
  const turnsPerCell = (at: number): Pair =>
    product(centred(targets, band, at), targetRates[at % dimensions]);
  const angleOf = (a: Pair, b: number): number => restOfTurns(product(product(a, [b, 0]), unit));
  return {
    sources: turnsFrom(points.length, (at) =>
      product(centred(points, space, at), pointRates[at % dimensions]),
    ),
    frequencies: turnsFrom(targets.length, turnsPerCell),
    frequencyAt: (at) => 2 * Math.PI * turnsPerCell(at)[0],
    before: (at, axis) => angleOf([points[at], 0], band[axis].centre),
    after: (at, axis) => angleOf(centred(targets, band, at), space[axis].centre),
  };
};

/** The host works in twice the digits of the transform. */
export const PLACEMENTS: Record<Precision, Place> = { single: inDoubles, double: inPairs };
