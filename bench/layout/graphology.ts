import { digest, seededRandom } from '@isobit/engine';
import type { EdgeList } from '@isobit/graph';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { importPeer, peerPath } from './peers.ts';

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
    step: (settings) => void iterate({ ...defaults, ...settings }, matrices.nodes, matrices.edges),
    positions: () => column(POSITION),
    forces: () => column(FORCE),
    moveTo: (positions) =>
      positions.forEach((x, k) => (matrices.nodes[STRIDE * (k >> 1) + POSITION + (k & 1)] = x)),
  };
}

/** Each pair of neighbours once, with no weights, which is the graph that the quality measures see. */
function simpleGraph({ nodeCount, sources, targets }: EdgeList): EdgeList {
  const seen = new Set<number>();
  const kept = sources
    .map((_, edge) => edge)
    .filter((edge) => {
      const [a, b] = [sources[edge], targets[edge]];
      const key = Math.min(a, b) * nodeCount + Math.max(a, b);
      return a !== b && seen.size < seen.add(key).size;
    });
  const [from, to] = [sources, targets].map((ends) => kept.map((edge) => ends[edge]));
  return { nodeCount, sources: from, targets: to };
}

const CACHE = new URL('../peers/node_modules/.cache/graphology/', import.meta.url);

/**
 * Its picture from a random start, with the settings that it infers. That takes minutes and is the
 * same each time, so it is kept under a digest of its code and input.
 */
export async function graphologyPicture(
  edges: EdgeList,
  steps: number,
  seed = 1,
): Promise<Float32Array> {
  const graph = simpleGraph(edges);
  const settings = inferSettings(graph.nodeCount);
  const random = seededRandom(seed);
  const start = new Float32Array(2 * graph.nodeCount).map(
    () => 20 * Math.sqrt(graph.nodeCount) * (random() - 0.5),
  );
  const code = readFileSync(peerPath('graphology-layout-forceatlas2/iterate.js'));
  const recipe = Buffer.from(JSON.stringify([settings, steps]));
  const kept = new URL(await digest(code, recipe, start, graph.sources, graph.targets), CACHE);
  if (!existsSync(kept)) {
    const layout = graphologyLayout(graph, start);
    for (let step = 0; step < steps; step++) layout.step(settings);
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(kept, layout.positions());
  }
  return new Float32Array(Uint8Array.from(readFileSync(kept)).buffer);
}
