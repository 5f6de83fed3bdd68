import type { Engine } from '@isobit/engine';
import { createLayout, type EdgeList, type LayoutOptions } from '@isobit/graph';
import golden from '../../golden/layout.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { adaptiveSteps, leapfrogSteps } from '../oracles/force-atlas.ts';
import { checkClose, defineCase, type Area, type Case } from '../suite/case.ts';

const STEPS = 3;
const PLANE = {
  dimensions: 2,
  scalingRatio: 2,
  gravity: 0.05,
  strongGravityMode: true,
  edgeWeightInfluence: 1,
  maxMove: 1e6,
} as const;

/** One end of each edge is drawn so that the first nodes become hubs. */
function problem(nodeCount: number, dimensions: number): [EdgeList, Float32Array] {
  const dice = new Dice(nodeCount);
  const sources = dice.words(3 * nodeCount).map((word) => word % nodeCount);
  const targets = sources.map(() => dice.below(1 + dice.below(1 + dice.below(nodeCount))));
  const weights = Float32Array.from(sources, () => (1 + dice.below(6)) / 3);
  const positions = new Float32Array(dimensions * nodeCount).map(
    () => (dice.below(20_001) - 10_000) / 30,
  );
  return [{ nodeCount, sources, targets, weights }, positions];
}

async function laidOut(
  engine: Engine,
  graph: EdgeList,
  options: LayoutOptions,
  steps: number,
): Promise<{ positions: Float32Array }> {
  const layout = await createLayout(engine, graph, options);
  await layout.step(steps);
  return { positions: await layout.readPositions().finally(() => layout.dispose()) };
}

function adaptiveCase(name: string, options: LayoutOptions, tolerance: number): Case {
  const [graph, positions] = problem(280, 2);
  return defineCase({
    name,
    run: (engine) => laidOut(engine, graph, { ...PLANE, ...options, positions }, STEPS),
    check: (found) =>
      checkClose(
        'positions',
        found.positions,
        adaptiveSteps(graph, positions, PLANE, STEPS),
        tolerance,
      ),
  });
}

function discsCase(): Case {
  const [graph, positions] = problem(70, 3);
  const physics = {
    ...PLANE,
    dimensions: 3,
    strongGravityMode: false,
    linLogMode: true,
    adjustSizes: true,
    sizes: Array.from({ length: graph.nodeCount }, (_, node) => 5 * (node % 9)),
    barnesHutTheta: 0,
    integrator: 'kdk',
    timeStep: 0.5,
    damping: 0.2,
    cooling: 0.1,
    maxAcceleration: 8,
  } as const;
  return defineCase({
    name: 'discs in three dimensions, with LinLog and kick-drift-kick',
    run: (engine) => laidOut(engine, graph, { ...physics, positions }, STEPS),
    check: (found) =>
      checkClose(
        'positions',
        found.positions,
        leapfrogSteps(graph, positions, physics, STEPS),
        0.01,
      ),
  });
}

/** Pairs of nodes 8 apart, each of which either stays or moves twice the 2 that a whole batch gives. */
function miniBatchCase(): Case {
  const sources = new Uint32Array(40).map((_, pair) => 2 * pair);
  const weights = new Float32Array(40).fill(1);
  const graph = { nodeCount: 80, sources, targets: sources.map((node) => node + 1), weights };
  const start = new Float32Array(160).map((_, k) => (k % 2 ? k >> 2 : 4 * (k & 2)));
  const alone = { scalingRatio: 0, gravity: 0, integrator: 'kdk', timeStep: 1 } as const;
  const options = { ...PLANE, ...alone, maxAcceleration: 99, edgeFraction: 0.5, positions: start };
  return defineCase({
    name: 'a mini-batch of half the edges',
    run: (engine) => laidOut(engine, graph, options, 1),
    check({ positions }) {
      const moves = positions.map((x, k) => Math.abs(x - start[k])).filter((move) => move > 0);
      checkClose('moves', moves, new Float32Array(moves.length).fill(4), 0);
      checkClose('the number that move', [moves.length], [40], 15);
    },
  });
}

function multilevelCase(): Case {
  const sources = new Uint32Array(30).map((_, node) => node);
  const weights = new Float32Array(30).fill(1);
  const ring = { nodeCount: 30, sources, targets: sources.map((node) => (node + 1) % 30), weights };
  return defineCase({
    name: 'the multilevel start opens a ring',
    run: (engine) => laidOut(engine, ring, { tighten: false }, STEPS),
    check({ positions: p }) {
      const turns = Array.from(sources, (a) => {
        const b = (a + 3) % 30;
        return Math.sign(p[2 * a] * p[2 * b + 1] - p[2 * a + 1] * p[2 * b]);
      });
      checkClose('the way round the origin', turns, Array(30).fill(turns[0] || 1), 0);
    },
  });
}

export const layout: Area = {
  name: 'layout',
  golden,
  cases: () => [
    adaptiveCase('all pairs, at adaptive speed', { barnesHutTheta: 0 }, 0.001),
    adaptiveCase('Barnes-Hut, with reordering', { barnesHutTheta: 0.5, reorderEvery: 2 }, 0.2),
    discsCase(),
    miniBatchCase(),
    multilevelCase(),
  ],
};
