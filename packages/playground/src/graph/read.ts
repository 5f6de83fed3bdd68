import { readGraph, type NamedGraph } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { communities, lace } from '@isobit/samples';
import { namesOf } from '../state/phrases.ts';
import type { Request } from '../worker/job.ts';
import type { GraphSettings } from './fields.ts';

const UNNAMED = {
  nodeId: String,
  symmetry: 'none',
  directed: false,
  nodeAttributes: [],
  edgeAttributes: [],
  graphAttributes: [],
  notes: [],
} as const;

export async function graphOf({ files, settings }: Request<GraphSettings>): Promise<NamedGraph> {
  const { sample, multilevel: _start, nameBy: _names, distances: _forces, ...rest } = settings;
  const { isWeighted, weight, nodes, ...reading } = rest;
  if (files.length === 0)
    return { ...UNNAMED, ...(sample === 'Communities' ? communities() : lace()) } as NamedGraph;
  if (files.length > 1)
    throw new InputError(
      `expected one graph, found ${namesOf(files)}; open the edges, and then choose any “Node table”`,
    );
  const graph = await readGraph(files[0], {
    ...reading,
    weight: isWeighted && weight,
    nodes: nodes[0],
  });
  if (graph.nodeCount === 0) throw new InputError(`${files[0].name} has no nodes`);
  return graph;
}
