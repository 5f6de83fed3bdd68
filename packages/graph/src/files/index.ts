export { csvField } from './csv-field.ts';
export { graphFromObject, type GraphObject } from './document/node-link.ts';
export { readGraph } from './read-graph.ts';
export { findDialect } from './table/dialect.ts';
export {
  graphFormats,
  type EdgeColumns,
  type GraphFile,
  type GraphFormat,
  type GraphSource,
  type NamedGraph,
  type ReadGraphOptions,
} from './types.ts';
