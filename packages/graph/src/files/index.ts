export { graphFromObject, type GraphObject } from './document/node-link.ts';
export { readGraph } from './read-graph.ts';
export {
  graphFormats,
  type EdgeColumns,
  type GraphFile,
  type GraphFormat,
  type GraphSource,
  type NamedGraph,
  type ReadGraphOptions,
} from './types.ts';
