/** Layouts with other force laws, each with its own defaults. Each gives a function that takes a step. */
import type { EdgeList } from '@isobit/graph';
import { importPeer } from './peers.ts';

export async function d3Stepper(graph: EdgeList, start: Float32Array): Promise<() => void> {
  const d3 = await importPeer('d3-force');
  const nodes = Array.from({ length: graph.nodeCount }, (_, node) => ({
    x: start[2 * node],
    y: start[2 * node + 1],
  }));
  const links = Array.from(graph.sources, (source, edge) => ({
    source,
    target: graph.targets[edge],
  }));
  const simulation = d3
    .forceSimulation(nodes)
    .force('charge', d3.forceManyBody())
    .force('link', d3.forceLink(links))
    .force('centre', d3.forceCenter())
    .stop();
  return () => void simulation.tick();
}

export async function ngraphStepper(graph: EdgeList, start: Float32Array): Promise<() => void> {
  const { default: createGraph } = await importPeer('ngraph.graph');
  const { default: createLayout } = await importPeer('ngraph.forcelayout');
  const theirs = createGraph();
  for (let node = 0; node < graph.nodeCount; node++) theirs.addNode(node);
  graph.sources.forEach((source, edge) => theirs.addLink(source, graph.targets[edge]));
  const layout = createLayout(theirs);
  for (let node = 0; node < graph.nodeCount; node++)
    layout.setNodePosition(node, start[2 * node], start[2 * node + 1]);
  return () => void layout.step();
}
