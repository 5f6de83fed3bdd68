import { seededRandom } from '@isobit/engine';
import { createLayout } from '@isobit/graph';

export function graphOf(nodeCount, pairs, weights?) {
  const [sources, targets] = [0, 1].map((end) => Uint32Array.from(pairs, (pair) => pair[end]));
  return { nodeCount, sources, targets, weights: weights && Float64Array.from(weights) };
}

export function grid(columns, rows) {
  const pairs = [];
  for (let node = 0; node < columns * rows; node++) {
    if ((node + 1) % columns > 0) pairs.push([node, node + 1]);
    if (node + columns < columns * rows) pairs.push([node, node + columns]);
  }
  return graphOf(columns * rows, pairs);
}

export function star(leaves) {
  const targets = new Uint32Array(leaves).map((_, leaf) => leaf + 1);
  return { nodeCount: leaves + 1, sources: new Uint32Array(leaves), targets };
}

/** With hubs, weights, repeated edges, self-loops and isolated nodes. */
export function network(nodeCount, edgeCount, seed = 1) {
  const random = seededRandom(seed);
  const ends = (skew) => new Uint32Array(edgeCount).map(() => 0.9 * nodeCount * random() ** skew);
  const weights = new Float64Array(edgeCount).map(() => 0.5 + 2 * random());
  return { nodeCount, sources: ends(1), targets: ends(4), weights };
}

export function cloud(nodeCount, dimensions, width = 200, seed = 2) {
  const random = seededRandom(seed);
  return new Float32Array(dimensions * nodeCount).map(() => width * (random() - 0.5));
}

/** Five clumps, each a tenth as wide as the one before, which makes a deep tree. */
export function clumps(nodeCount, dimensions) {
  const centres = cloud(5, dimensions, 400, 3);
  return cloud(nodeCount, dimensions).map((x, k) => {
    const clump = Math.floor(k / dimensions) % 5;
    return centres[dimensions * clump + (k % dimensions)] + x / 10 ** clump;
  });
}

export function distanceIn(positions, a, b, dimensions = 2) {
  const axes = [0, 1, 2].slice(0, dimensions);
  return Math.hypot(
    ...axes.map((k) => positions[dimensions * a + k] - positions[dimensions * b + k]),
  );
}

export async function positionsAfter(engine, graph, steps, options = {}) {
  const layout = await createLayout(engine, graph, options);
  await layout.step(steps);
  const positions = await layout.readPositions();
  layout.dispose();
  return positions;
}
