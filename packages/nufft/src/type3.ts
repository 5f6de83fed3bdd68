/** Type 3: spread the centred points on a grid, and read that grid as the modes of a type 2. */
import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { costOf, type Workload } from './accuracy.ts';
import { MOST_ELEMENTS } from './checks.ts';
import { multiply, type Type3 } from './complex.ts';
import { MOST_TERMS } from './direct-sum.ts';
import { productOf } from './lists.ts';
import { fastSides, leastGrid, planPeriodic, roundedUp, type Sign } from './periodic.ts';
import { floatsOf, type Precision } from './precision.ts';
import { orRelease } from './release.ts';
import { atUnitLevel } from './scaling.ts';
import { planGridder } from './spread/gridder.ts';
import { unitCircle } from './turns.ts';
import { PLACEMENTS, productsOf, type Type3Lists } from './type3-phases.ts';
import type { Window } from './window.ts';

/** In the units of `costOf`: one term of a direct sum, and what the host does for a point of a grid. */
const [TERM_WORK, POINT_WORK] = [25, 800];

/** For each point, the product over its axes of `size(at, axis)`·exp(i·`radians(at, axis)`). */
function phasors(
  precision: Precision,
  count: number,
  dimensions: number,
  radians: (at: number, axis: number) => number,
  size: (at: number, axis: number) => number,
): Float32Array {
  const factors = new (floatsOf(precision).Holder)(2 * count);
  for (let point = 0; point < count; point++) {
    let [angle, length] = [0, 1];
    for (let axis = 0; axis < dimensions; axis++) {
      angle += radians(point * dimensions + axis, axis);
      length *= size(point * dimensions + axis, axis);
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

export function type3Work(lists: Type3Lists, precision: Precision): Workload {
  const [{ points, targets, dimensions }, products] = [lists, productsOf(lists)];
  return {
    dimensions,
    precision,
    isType3: true,
    points: (points.length + targets.length) / dimensions,
    gridOf: (window) => roundedUp(leastGrid(sidesOf(products, window), window)),
  };
}

/** Where that is less work, or where the grid would be too large. */
export function isSummedDirectly(lists: Type3Lists, window: Window): boolean {
  const [{ points, targets, dimensions }, work] = [lists, type3Work(lists, window.precision)];
  const terms = (points.length / dimensions) * (targets.length / dimensions);
  const isQuicker = TERM_WORK * terms < costOf(window, work) + POINT_WORK * work.points;
  return terms <= MOST_TERMS && (isQuicker || productOf(work.gridOf(window)) > MOST_ELEMENTS);
}

export async function planOnGrid(
  engine: Engine,
  lists: Type3Lists,
  sign: Sign,
  window: Window,
  signal: AbortSignal | undefined,
): Promise<Type3> {
  const [{ points, targets, dimensions }, { precision }] = [lists, window];
  const [pointCount, targetCount] = [points.length / dimensions, targets.length / dimensions];
  const sides = sidesOf(productsOf(lists), window);
  const grid = fastSides(engine, leastGrid(sides, window), precision);

  // The points fill the grid but for its margins, which leaves the targets as low as they can be.
  const reaches = sides.map((side) => side / 2 - marginOf(window));
  const { sources, frequencies, ...phases } = PLACEMENTS[precision](lists, sides, reaches);
  const factors = [
    phasors(
      precision,
      pointCount,
      dimensions,
      (at, axis) => sign * phases.before(at, axis),
      () => 1,
    ),
    phasors(
      precision,
      targetCount,
      dimensions,
      (at, axis) => sign * phases.after(at, axis),
      (at, axis) => 1 / window.transform(phases.frequencyAt(at, axis)),
    ),
  ];

  const gridder = await planGridder(engine, sources, pointCount, sides, window, signal);
  const inner = await orRelease(
    () => planPeriodic(engine, frequencies, targetCount, sides, 'centred', window, signal),
    gridder.dispose,
  );
  const [before, after] = await orRelease(
    () =>
      engine.scope(() => factors.map((each) => engine.buffer(each, floatsOf(precision).complex))),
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
