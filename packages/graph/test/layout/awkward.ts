import { cloud, graphOf, network, star } from './graphs.ts';

const weighted = (weigh) => {
  const graph = network(150, 400);
  return { ...graph, weights: graph.weights.map((_, edge) => weigh(edge)) };
};
const extremes = weighted((edge) => [1e300, 0, -3, 1e-300, Infinity, 1, -1e30][edge % 7]);
const ulpApart = (centre) =>
  new Float32Array(
    new Int32Array(new Float32Array(300).fill(centre).buffer).map((bits, k) =>
      k % 2 ? bits : bits + k / 2,
    ).buffer,
  );

/** Each is a name, a graph and options. */
export const AWKWARD = [
  ['no nodes', graphOf(0, []), {}],
  ['one node with a self-loop', graphOf(1, [[0, 0]]), {}],
  ['coincident nodes', network(150, 400), { positions: new Float32Array(300) }],
  ['nodes an ulp apart', network(150, 400), { positions: ulpApart(1) }],
  ['nodes an ulp apart and near zero', network(150, 400), { positions: ulpApart(1e-30) }],
  ['nodes an ulp apart and far out', network(150, 400), { positions: ulpApart(3000) }],
  ['isolated nodes', graphOf(150, []), {}],
  [
    'many components',
    graphOf(
      200,
      Array.from({ length: 90 }, (_, k) => [2 * k, 2 * k + 1]),
    ),
    {},
  ],
  ['a star', star(2000), {}],
  ['zero weights', weighted(() => 0), {}],
  ['negative weights', weighted(() => -2), {}],
  ['extreme weights', extremes, {}],
  ['extreme weights, taken as they are', extremes, { edgeWeightInfluence: 1 }],
  [
    'extreme weights from a random start',
    extremes,
    { edgeWeightInfluence: 1, positions: cloud(150, 2) },
  ],
];

/** The farthest node's distance from the origin, over that at which gravity alone would hold it. */
export function overreach(graph, positions, { scalingRatio, gravity }) {
  const mass = graph.nodeCount + 2 * graph.sources.length;
  const farthest = positions.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
  return farthest / Math.sqrt((scalingRatio * (mass + 1)) / gravity);
}
