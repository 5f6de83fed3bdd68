/** Type 3: spread the centred points on a grid, and read that grid as the modes of a type 2. */
import type { Engine } from '@isobit/engine';
import { f32x2, InputError } from '@isobit/ir';
import { costOf, type Workload } from './accuracy.ts';
import { MOST_ELEMENTS } from './checks.ts';
import { multiply, type Type3 } from './complex.ts';
import { MOST_TERMS } from './direct-sum.ts';
import { productOf, times } from './lists.ts';
import { fastSides, leastGrid, planPeriodic, roundedUp, type Sign } from './periodic.ts';
import type { HostCoordinates } from './points.ts';
import { orRelease } from './release.ts';
import { atUnitLevel } from './scaling.ts';
import { planGridder } from './spread/gridder.ts';
import { unitCircle } from './turns.ts';
import type { Window } from './window.ts';

/** In the units of `costOf`: one term of a direct sum, and what the host does for a point of a grid. */
const [TERM_WORK, POINT_WORK] = [25, 800];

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

/** For each point, the product over its axes of `size(at)`·exp(i·`radians(at, axis)`). */
function phasors(
  count: number,
  dimensions: number,
  radians: (at: number, axis: number) => number,
  size: (at: number) => number,
): Float32Array {
  const factors = new Float32Array(2 * count);
  for (let point = 0; point < count; point++) {
    let [angle, length] = [0, 1];
    for (let axis = 0; axis < dimensions; axis++) {
      angle += radians(point * dimensions + axis, axis);
      length *= size(point * dimensions + axis);
    }
    if (!Number.isFinite(angle))
      throw new InputError('the product of a point and a target is past the range of a double');
    const [cosine, sine] = unitCircle(angle / (2 * Math.PI));
    factors[2 * point] = length * cosine;
    factors[2 * point + 1] = length * sine;
  }
  return factors;
}

const marginOf = ({ width }: Window): number => (width + 1) / 2;

/** The grid that the points are spread on, given each axis's product of the two radii. */
function sidesOf(products: readonly number[], window: Window): number[] {
  const { upsampling, width } = window;
  return products.map(
    (product) =>
      2 * Math.max(Math.ceil((upsampling * product) / Math.PI + marginOf(window)), width),
  );
}

const productsOf = (space: readonly Extent[], band: readonly Extent[]): number[] =>
  space.map(({ radius }, axis) => radius * band[axis].radius);

export function type3Work(
  points: HostCoordinates,
  targets: HostCoordinates,
  dimensions: number,
): Workload {
  const products = productsOf(extentsOf(points, dimensions), extentsOf(targets, dimensions));
  return {
    dimensions,
    isType3: true,
    points: (points.length + targets.length) / dimensions,
    gridOf: (window) => roundedUp(leastGrid(sidesOf(products, window), window)),
  };
}

/** Where that is less work, or where the grid would be too large. */
export function isSummedDirectly(
  points: HostCoordinates,
  targets: HostCoordinates,
  dimensions: number,
  window: Window,
): boolean {
  const work = type3Work(points, targets, dimensions);
  const terms = (points.length / dimensions) * (targets.length / dimensions);
  const isQuicker = TERM_WORK * terms < costOf(window, work) + POINT_WORK * work.points;
  return terms <= MOST_TERMS && (isQuicker || productOf(work.gridOf(window)) > MOST_ELEMENTS);
}

export async function planOnGrid(
  engine: Engine,
  points: HostCoordinates,
  targets: HostCoordinates,
  dimensions: number,
  sign: Sign,
  window: Window,
  signal: AbortSignal | undefined,
): Promise<Type3> {
  const [pointCount, targetCount] = [points.length / dimensions, targets.length / dimensions];
  const [space, band] = [extentsOf(points, dimensions), extentsOf(targets, dimensions)];
  const products = productsOf(space, band);
  const sides = sidesOf(products, window);
  const grid = fastSides(engine, leastGrid(sides, window));

  // The points fill the grid but for its margins, which leaves the targets as low as they can be.
  const reaches = sides.map((side) => side / 2 - marginOf(window));
  const sources = rescaled(
    points,
    space,
    reaches.map((reach, axis) => (2 * Math.PI * reach) / sides[axis]),
  );
  const frequencies = rescaled(
    targets,
    band,
    reaches.map((reach, axis) => products[axis] / reach),
  );
  const factors = [
    phasors(
      pointCount,
      dimensions,
      (at, axis) => sign * band[axis].centre * points[at],
      () => 1,
    ),
    phasors(
      targetCount,
      dimensions,
      (at, axis) => sign * (targets[at] - band[axis].centre) * space[axis].centre,
      (at) => 1 / window.transform(frequencies[at]),
    ),
  ];

  const gridder = await planGridder(engine, sources, pointCount, sides, window, signal);
  const inner = await orRelease(
    () => planPeriodic(engine, frequencies, targetCount, sides, 'centred', window, signal),
    gridder.dispose,
  );
  const [before, after] = await orRelease(
    () => engine.scope(() => factors.map((each) => engine.buffer(each, f32x2))),
    () => [gridder, inner].forEach((part) => part.dispose()),
  );
  const conjugate = true;
  return {
    grid,
    forward: (values) =>
      atUnitLevel(engine, values, (strengths) => {
        const modes = gridder.spread(multiply(engine, strengths, before));
        return multiply(engine, inner.toPoints(modes, sign), after);
      }),
    adjoint: (values) =>
      atUnitLevel(engine, values, (scaled) => {
        const modes = inner.toModes(multiply(engine, scaled, after, { conjugate }), -sign as Sign);
        return multiply(engine, gridder.interpolate(modes), before, { conjugate });
      }),
    dispose: () => [gridder, inner, before, after].forEach((part) => part.dispose()),
  };
}
