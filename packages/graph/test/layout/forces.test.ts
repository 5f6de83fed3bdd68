import { createLayout } from '@isobit/graph';
import { describe, expect, test } from 'vitest';
import {
  adaptiveSteps,
  leapfrogSteps,
  repulsionOn,
} from '../../../../conformance/src/oracles/force-atlas.ts';
import { repulsionField } from '../../src/layout/device/repulsion.ts';
import { cpuEngine } from './cpu-engine.ts';
import { cloud, clumps, distanceIn, graphOf, network, positionsAfter } from './graphs.ts';

const setup = cpuEngine();
const PLAIN = {
  dimensions: 2,
  scalingRatio: 2,
  gravity: 1,
  edgeWeightInfluence: 1,
  barnesHutTheta: 0,
  maxMove: 1e6,
};

function relativeError(actual, expected) {
  const squares = (values) => values.reduce((sum, value) => sum + value * value, 0);
  return Math.sqrt(squares(expected.map((x, k) => actual[k] - x)) / squares(expected));
}

const movesFrom = (start, positions) => Float64Array.from(positions, (x, k) => x - start[k]);

describe('repulsion against an f64 sum over all pairs', () => {
  // The largest of each dimension need the fine word of the keys.
  test.each([
    [2, 1, cloud],
    [2, 33, cloud],
    [2, 3000, cloud],
    [2, 3000, clumps],
    [2, 33_000, clumps],
    [3, 3000, clumps],
    [3, 5000, cloud],
  ])('%i dimensions, %i bodies (%#)', async (dimensions, count, shape) => {
    const { engine } = setup;
    const positions = shape(count, dimensions);
    const masses = new Float32Array(count).map((_, k) => (k % 97 ? 1 + (k % 7) : 300));
    const packed = new Float32Array(4 * count).map((_, k) =>
      k % 4 === 3
        ? masses[k >> 2]
        : k % 4 < dimensions
          ? positions[dimensions * (k >> 2) + (k % 4)]
          : 0,
    );
    const swarm = {
      dimensions,
      bodies: engine.buffer(packed, 'f32x4'),
      sizes: engine.allocate('f32', 0),
    };
    const probes = [...masses.keys()].filter((node) => node % Math.ceil(count / 200) === 0);
    const exact = probes.flatMap((node) => repulsionOn(node, positions, masses));
    const errorAt = async (theta) => {
      const field = await repulsionField(engine, swarm, theta).read();
      const found = probes.flatMap((node) => [...field.subarray(4 * node, 4 * node + dimensions)]);
      return count === 1 ? Math.hypot(...found) : relativeError(found, exact);
    };
    if (count <= 5000) expect(await errorAt(0)).toBeLessThan(3e-6);
    const approximate = await errorAt(0.5);
    expect(approximate).toBeLessThan(0.015);
    if (count >= 3000) expect(await errorAt(1.2)).toBeGreaterThan(2 * approximate);
  });
});

describe("steps against Gephi's formulas in f64", () => {
  const graph = network(120, 400);
  const sizes = Array.from({ length: 120 }, (_, node) => 1 + (node % 6));

  test.each([
    {},
    { dimensions: 3 },
    { strongGravityMode: true, gravity: 0.3, scalingRatio: 10 },
    { edgeWeightInfluence: 0 },
    { edgeWeightInfluence: 2.3 },
    { outboundAttractionDistribution: true },
    { linLogMode: true },
    { jitterTolerance: 0.2, slowDown: 3 },
    { pinned: [0, 5, 119] },
    { adjustSizes: true, maxMove: undefined },
    { adjustSizes: true, maxMove: undefined, linLogMode: true, dimensions: 3 },
  ])('adaptive speed, with %o', async (own) => {
    const physics = { ...PLAIN, ...own, sizes };
    const positions = cloud(120, physics.dimensions);
    // Discs that come close amplify rounding.
    const steps = physics.adjustSizes ? 2 : 6;
    const found = await positionsAfter(setup.engine, graph, steps, { ...physics, positions });
    const expected = adaptiveSteps(graph, positions, physics, steps);
    expect(relativeError(movesFrom(positions, found), movesFrom(positions, expected))).toBeLessThan(
      1e-3,
    );
  });

  test.each([
    { maxAcceleration: 1e6 },
    { maxAcceleration: 2 },
    { maxAcceleration: 50, dimensions: 3, strongGravityMode: true },
  ])('kick-drift-kick, with %o', async (own) => {
    const physics = {
      ...PLAIN,
      integrator: 'kdk',
      timeStep: 0.3,
      damping: 0.2,
      cooling: 0.1,
      ...own,
    };
    const positions = cloud(120, physics.dimensions);
    const found = await positionsAfter(setup.engine, graph, 5, { ...physics, positions });
    const expected = leapfrogSteps(graph, positions, physics, 5);
    expect(relativeError(movesFrom(positions, found), movesFrom(positions, expected))).toBeLessThan(
      1e-3,
    );
  });
});

describe('springs', () => {
  const pair = graphOf(2, [[0, 1]]);

  test('an edge stored one way pulls both ends, to where the forces balance', async () => {
    const options = { scalingRatio: 9, gravity: 0, positions: [-50, 0, 50, 0] };
    const positions = await positionsAfter(setup.engine, pair, 300, options);
    expect([...positions]).toEqual([expect.closeTo(-3, 1), 0, expect.closeTo(3, 1), 0]);
  });

  test("a user's law replaces the linear one", async () => {
    const edgeForce = (distance, weight) => distance.mul(distance).mul(weight);
    const options = { scalingRatio: 250, gravity: 0, edgeForce };
    expect(distanceIn(await positionsAfter(setup.engine, pair, 300, options), 0, 1)).toBeCloseTo(
      10,
      1,
    );
  });

  test('mini-batches differ by seed, and average to the whole pull', async () => {
    const [graph, positions] = [network(60, 600), cloud(60, 2)];
    const options = {
      ...PLAIN,
      scalingRatio: 0,
      integrator: 'kdk',
      maxAcceleration: 1e6,
      positions,
    };
    const movesWith = async (own) =>
      movesFrom(positions, await positionsAfter(setup.engine, graph, 1, { ...options, ...own }));
    const whole = await movesWith({});
    const mean = new Float64Array(whole.length);
    for (let seed = 0; seed < 100; seed++) {
      const moves = await movesWith({ edgeFraction: 0.4, seed });
      expect(relativeError(moves, whole)).toBeGreaterThan(0.3);
      moves.forEach((move, k) => (mean[k] += move / 100));
    }
    expect(relativeError(mean, whole)).toBeLessThan(0.15);
  });
});

test('adjustSizes parts the discs, with Barnes-Hut on', async () => {
  const [graph, radius] = [network(400, 1200), 12];
  const overlapsWith = async (adjustSizes) => {
    const layout = await createLayout(setup.engine, graph, {
      adjustSizes,
      sizes: Array(400).fill(radius),
    });
    expect(layout.settings.barnesHutTheta).toBeGreaterThan(0);
    await layout.step(500);
    const positions = await layout.readPositions();
    let overlaps = 0;
    for (let a = 0; a < 400; a++)
      for (let b = 0; b < a; b++) if (distanceIn(positions, a, b) < 0.95 * 2 * radius) overlaps++;
    return overlaps;
  };
  expect(await overlapsWith(false)).toBeGreaterThan(50);
  expect(await overlapsWith(true)).toBe(0);
});
