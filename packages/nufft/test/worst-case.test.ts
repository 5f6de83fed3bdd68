/** The data that a window serves worst: one mode or one point, at a corner of the band. */
import { expect, test } from 'vitest';
import { planNufft } from '../src/index.ts';
import { LEAST_WIDTH, MOST_WIDTHS, UPSAMPLINGS, Window } from '../src/window.ts';
import {
  applied,
  countOf,
  directSum,
  draw,
  onTheCpu,
  periodicSum,
  relativeError,
} from './helpers.ts';

const cpu = onTheCpu();
const SIZES = [1, 1e-37, 3e37, 1e-20, 1e20];

/** Each way to take one of two values on every axis. */
const cornersOf = (ends) =>
  ends.reduce(
    (corners, pair) => corners.flatMap((corner) => pair.map((end) => [...corner, end])),
    [[]],
  );

function largestError(actual, expected) {
  const errorAt = (at) => Math.hypot(actual[at] - expected[at], actual[at + 1] - expected[at + 1]);
  return expected.reduce((most, _, at) => (at & 1 ? most : Math.max(most, errorAt(at))), 0);
}

function onlyOne(count, place, size) {
  const values = new Float32Array(2 * count);
  values[2 * place] = size;
  return values;
}

test.each(UPSAMPLINGS)(
  'at an upsampling of %s, the table of aliasing is a close bound',
  (upsampling) => {
    for (let width = LEAST_WIDTH; width <= MOST_WIDTHS.double; width++) {
      const window = new Window(width, upsampling);
      let worst = 0;
      for (let step = 0; step <= 64; step++) {
        const distances = Array.from(
          { length: width },
          (_, cell) => cell - width / 2 + 1e-9 + step / 64.001,
        );
        const weights = distances.flatMap((distance) => [window.at(distance), 0]);
        const frequencies = Array.from({ length: 65 }, (_, k) => (Math.PI * k) / 64 / upsampling);
        const sums = directSum(distances, weights, frequencies, 1, 1);
        for (const [k, frequency] of frequencies.entries())
          worst = Math.max(
            worst,
            relativeError(sums.subarray(2 * k, 2 * k + 2), [window.transform(frequency), 0]),
          );
      }
      expect(worst, `width ${width}`).toBeLessThan(window.aliasing + 3e-15);
      expect(worst, `width ${width}`).toBeGreaterThan(window.aliasing / 2);
    }
  },
);

test.each([
  [[64], 1e-3],
  [[64], 1e-6],
  [[45], 1e-4, 1.25],
  [[32, 24], 1e-3],
  [[32, 24], 1e-6],
  [[15, 8], 1e-5, 1.5],
  [[16, 12, 8], 1e-6],
  [[16, 12, 8], 1e-3, 1.25],
  [[64, 64, 64], 5e-5],
])(
  '%j modes at %s: each point has each corner mode within it',
  async (modes, tolerance, upsampling) => {
    // The first points cross a cell's diagonal, where the errors of all the axes add up.
    const points = draw(1, 200 * modes.length, Math.PI, 0, Float64Array);
    const plan = await planNufft(cpu.engine, { type: 2, points, modes }, { tolerance, upsampling });
    for (let at = 0; at < 65 * modes.length; at++)
      points[at] =
        (2 * Math.PI * Math.floor(at / modes.length)) / 64 / plan.grid[at % modes.length];
    await plan.setPoints(points);
    expect(plan.tolerance).toBe(tolerance);

    for (const [which, corner] of cornersOf(modes.map((side) => [0, side - 1])).entries()) {
      const size = Math.fround(SIZES[which % SIZES.length]);
      const place = corner.reduce((outer, index, axis) => outer * modes[axis] + index, 0);
      const mode = corner.map((index, axis) => index - (modes[axis] >> 1));
      const result = await applied(cpu.engine, plan.execute, onlyOne(countOf(modes), place, size));
      expect(
        largestError(result, directSum(mode, [size, 0], points, modes.length, -1)) / size,
      ).toBeLessThan(tolerance);
    }
    plan.dispose();
  },
);

test.each([
  [[64], 1e-6],
  [[32, 24], 1e-3],
  [[16, 12, 8], 1e-6],
  [[16, 12, 8], 1e-3, 1.25],
])(
  '%j modes at %s: each mode has each corner point within it',
  async (modes, tolerance, upsampling) => {
    const corners = cornersOf(modes.map(() => [-Math.PI, Math.PI - 1e-9]));
    const problem = { type: 1, points: Float64Array.from(corners.flat()), modes };
    const plan = await planNufft(cpu.engine, problem, { tolerance, upsampling });
    for (const [which, corner] of corners.entries()) {
      const size = Math.fround(SIZES[which % SIZES.length]);
      const result = await applied(cpu.engine, plan.execute, onlyOne(corners.length, which, size));
      expect(largestError(result, periodicSum(1, corner, [size, 0], modes, 1)) / size).toBeLessThan(
        tolerance,
      );
    }
  },
);

test.each([
  [1, 1e-6],
  [2, 1e-3],
  [2, 1e-6],
  [3, 1e-3],
  [3, 1e-6],
])(
  'type 3 on a grid in %dD at %s: each target has each corner point within it',
  async (dimensions, tolerance) => {
    const boxOf = (seed, radius, centre) => {
      const list = draw(seed, 2000 * dimensions, radius, centre, Float64Array);
      list.set(
        cornersOf(
          Array.from({ length: dimensions }, () => [centre - radius, centre + radius]),
        ).flat(),
      );
      return list;
    };
    const [points, targets] = [boxOf(1, 2, 5), boxOf(2, [300, 20, 3][dimensions - 1], -50)];
    const plan = await planNufft(
      cpu.engine,
      { type: 3, points, targets, dimensions },
      { tolerance },
    );
    expect([plan.grid.length, plan.tolerance]).toEqual([dimensions, tolerance]);
    for (let which = 0; which < 1 << dimensions; which++) {
      const size = Math.fround(SIZES[which % SIZES.length]);
      const corner = points.subarray(which * dimensions, (which + 1) * dimensions);
      const result = await applied(cpu.engine, plan.execute, onlyOne(2000, which, size));
      expect(
        largestError(result, directSum(corner, [size, 0], targets, dimensions, 1)) / size,
      ).toBeLessThan(tolerance);
    }
  },
);

test.each(UPSAMPLINGS)(
  'at an upsampling of %d, no step of a weight can be subnormal',
  (upsampling) => {
    for (let width = LEAST_WIDTH; width <= MOST_WIDTHS.single; width++) {
      const table = new Window(width, upsampling).polynomials();
      for (let half = 0; half < table.length; half += 4) {
        const sizes = table.subarray(half, half + 4).map(Math.abs);
        if (sizes.some(Boolean)) expect(Math.min(...sizes)).toBeGreaterThan(2 ** -30);
      }
    }
  },
);
