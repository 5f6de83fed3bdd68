import { isDirected, writeGraph, type NamedGraph, type WriteGraphOptions } from '@isobit/graph';
import type { Note } from '../host.ts';

/** Decides the direction where the file left it open, and says so. */
export function withDirection(graph: NamedGraph, note: Note): NamedGraph {
  if (graph.directed !== undefined) return graph;
  const directed = isDirected(graph);
  note(
    directed
      ? 'written as directed, since some edges go both ways (--no-directed changes that)'
      : 'written as undirected, since the file does not say (--directed changes that)',
  );
  return { ...graph, directed };
}

/** A table, or a whole document, which has to state a direction. */
export function graphText(
  graph: NamedGraph,
  options: WriteGraphOptions,
  note: Note,
): Iterable<string> {
  const isDocument = options.format !== 'nodes' && options.format !== 'edges';
  return writeGraph(isDocument ? withDirection(graph, note) : graph, options);
}
