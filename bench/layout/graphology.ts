import type { EdgeList } from '@isobit/graph';
import { importPeer } from './peers.ts';

const { default: Graph } = await importPeer('graphology');
const { default: forceAtlas2 } = await importPeer('graphology-layout-forceatlas2');
const { default: helpers } = await importPeer('graphology-layout-forceatlas2/helpers.js');
const { default: defaults } = await importPeer('graphology-layout-forceatlas2/defaults.js');
const { default: iterate } = await importPeer('graphology-layout-forceatlas2/iterate.js');

/** Its node matrix: the numbers per node, and where the position and the last force are. */
const [STRIDE, POSITION, FORCE] = [10, 0, 2];

export const inferSettings: (nodeCount: number) => object = forceAtlas2.inferSettings;

export interface GraphologyLayout {
  /** One iteration, without the conversions that its public function adds to each call. */
  step(settings: object): void;
  positions(): Float32Array;
  forces(): Float32Array;
  moveTo(positions: Float32Array): void;
}

export function graphologyLayout(edges: EdgeList, start: Float32Array): GraphologyLayout {
  const graph = new Graph({ multi: true });
  for (let node = 0; node < edges.nodeCount; node++)
    graph.addNode(node, { x: start[2 * node], y: start[2 * node + 1] });
  edges.sources.forEach((source, edge) =>
    graph.addEdge(source, edges.targets[edge], { weight: edges.weights?.[edge] ?? 1 }),
  );
  const weightOf = (_: string, { weight }: { weight: number }): number => weight;
  const matrices = helpers.graphToByteArrays(graph, weightOf);
  const column = (first: number): Float32Array =>
    start.map((_, k) => matrices.nodes[STRIDE * (k >> 1) + first + (k & 1)]);
  return {
    step: (settings) => iterate({ ...defaults, ...settings }, matrices.nodes, matrices.edges),
    positions: () => column(POSITION),
    forces: () => column(FORCE),
    moveTo: (positions) =>
      positions.forEach((x, k) => (matrices.nodes[STRIDE * (k >> 1) + POSITION + (k & 1)] = x)),
  };
}
