import { createEngine, digest } from '@isobit/engine';
import { describe, expect, test } from 'vitest';
import { planSpreader } from '../src/index.ts';
import { applied, countOf, draw, joined, onTheCpu, relativeError } from './helpers.ts';

const cpu = onTheCpu();

/** Calls `visit` with each cell that a point touches, and its weight, from the definition. */
function eachTouch({ width, weight }, grid, points, visit) {
  for (let point = 0; point < points.length / grid.length; point++) {
    const descend = (axis, outer, product) => {
      if (axis === grid.length) return visit(point, outer, product);
      const side = grid[axis];
      const position = side * (points[point * grid.length + axis] / (2 * Math.PI) + 0.5);
      const first = Math.floor(position - width / 2) + 1;
      for (let cell = first; cell < first + width; cell++)
        descend(
          axis + 1,
          outer * side + (((cell % side) + side) % side),
          product * weight(cell - position),
        );
    };
    descend(0, 0, 1);
  }
}

function spreadByDefinition(spreader, grid, points, values) {
  const cells = new Float64Array(2 * countOf(grid));
  eachTouch(spreader, grid, points, (point, cell, weight) => {
    for (const part of [0, 1]) cells[2 * cell + part] += weight * values[2 * point + part];
  });
  return cells;
}

/** Points everywhere, a dense bin of several parts, and a crowd across the seam. */
const crowded = (dimensions) =>
  joined(
    draw(1, 300 * dimensions, 10),
    draw(2, 7000 * dimensions, 0.04, 0.9),
    draw(3, 500 * dimensions, 0.2, Math.PI),
  );

describe.each([[[16]], [[1031]], [[17, 67]], [[33, 16, 35]]])('on a grid of %j', (grid) => {
  const points = crowded(grid.length);
  const [strengths, cells] = [draw(4, 2 * 7800), draw(5, 2 * countOf(grid))];
  const run = async (engine, tolerance) => {
    const spreader = await planSpreader(engine, { points, grid }, { tolerance });
    const spread = await applied(engine, spreader.spread, strengths);
    return { spreader, spread, read: await applied(engine, spreader.interpolate, cells) };
  };

  test('both steps follow their definition', async () => {
    const { spreader, spread, read } = await run(cpu.engine, 1e-6);
    const expected = new Float64Array(strengths.length);
    eachTouch(spreader, grid, points, (point, cell, weight) => {
      for (const part of [0, 1]) expected[2 * point + part] += weight * cells[2 * cell + part];
    });
    expect(relativeError(read, expected)).toBeLessThan(1e-6);
    expect(
      relativeError(spread, spreadByDefinition(spreader, grid, points, strengths)),
    ).toBeLessThan(2e-6);
  });

  test('every strategy gives the same bits', async () => {
    const digests = new Set();
    for (const [threads, strategies] of [
      [3, { spread: 'colours', interpolate: 'tiles', 'sort points': 'buckets' }],
      [3, { spread: 'synchronised' }],
      [1, { spread: 'atomics', interpolate: 'points' }],
      [1, { spread: 'segments', 'sort points': 'sort and gather' }],
    ]) {
      const engine = await createEngine({ backend: 'cpu', threads, strategies, selfTest: false });
      const { spread, read } = await run(engine, grid[0] === 17 ? 1e-4 : 1e-3);
      expect((await engine.profile()).strategies).toMatchObject(strategies);
      digests.add(await digest(spread, read));
      await engine.dispose();
    }
    expect(digests.size).toBe(1);
  });
});

test.each([[[3_000_000]], [[50, 700]], [[30, 20, 40]]])(
  'on %j, many points sort alike in buckets and by gathering',
  async (grid) => {
    const points = joined(draw(1, 70_000 * grid.length, 4), draw(2, 30_001 * grid.length, 0.01));
    const other = await createEngine({
      backend: 'cpu',
      strategies: { 'sort points': 'sort and gather' },
      selfTest: false,
    });
    const digests = [cpu.engine, other].map(async (engine) => {
      const spreader = await planSpreader(engine, { points, grid }, { tolerance: 1e-1 });
      return digest(await applied(engine, spreader.spread, draw(3, 200_002)));
    });
    expect(await digests[0]).toBe(await digests[1]);
    await other.dispose();
  },
);

test('a million points in one cell do not overflow', async () => {
  const [count, grid] = [1_000_000, [64]];
  const [points, strengths] = [draw(6, count, 0.01, 1), draw(7, 2 * count, 1e30, 3e30)];
  const spreader = await planSpreader(cpu.engine, { points, grid }, { tolerance: 1e-1 });
  const spread = await applied(cpu.engine, spreader.spread, strengths);
  expect(relativeError(spread, spreadByDefinition(spreader, grid, points, strengths))).toBeLessThan(
    1e-6,
  );
});

test.each([[[64]], [[64, 64]]])(
  'on %j, a faint cluster keeps its digits beside a bright one',
  async (grid) => {
    const count = 5000;
    const points = joined(
      ...[0.8, 2.4].map((centre) => draw(8, count * grid.length, 0.05, centre)),
    );
    const strengths = joined(draw(9, 2 * count, 1e-6), draw(10, 2 * count, 1e6));
    const spreader = await planSpreader(cpu.engine, { points, grid });
    const spread = await applied(cpu.engine, spreader.spread, strengths);
    const faint = spreadByDefinition(
      spreader,
      grid,
      points.subarray(0, count * grid.length),
      strengths,
    );
    const isFaint = (_, at) => faint[at] !== 0;
    expect(relativeError(spread.filter(isFaint), faint.filter(isFaint))).toBeLessThan(1e-5);
  },
);

test('a grid must have room for the window', async () => {
  const planning = planSpreader(cpu.engine, { points: draw(1, 2), grid: [64, 13] });
  await expect(planning).rejects.toThrow(/window of 8 cells, grid must be whole numbers from 16/);
});

test('many points, whose values are dealt on their way, give the bits of a plain sort', async () => {
  const [count, grid] = [270_001, [700]];
  const [points, strengths, cells] = [draw(1, count, 3), draw(2, 2 * count), draw(3, 1400)];
  const strategies = { 'sort points': 'sort and gather' };
  const plain = await createEngine({ backend: 'cpu', strategies, selfTest: false });
  const digests = [];
  for (const engine of [cpu.engine, plain]) {
    const { spread, interpolate } = await planSpreader(engine, { points, grid });
    const results = [
      await applied(engine, spread, strengths),
      await applied(engine, interpolate, cells),
    ];
    digests.push(await digest(...results));
  }
  const namesOn = async (engine) => (await engine.profile()).kernels.map(({ name }) => name);
  expect(await namesOn(cpu.engine)).toContain('dealValues');
  expect(await namesOn(plain)).not.toContain('dealValues');
  expect(digests[0]).toBe(digests[1]);
  await plain.dispose();
});
