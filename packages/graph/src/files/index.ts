export type { ByteSource } from '@isobit/tables';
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
export { coloursIn, labelAt, labelsIn, sizesIn } from './attributes/appearance.ts';
export {
  claimName,
  isNumeric,
  reindexed,
  valueText,
  type Attribute,
  type AttributeType,
  type AttributeValue,
} from './attributes/attribute.ts';
export { isDirected } from './write/output.ts';
export { writeGraph, type WriteGraphOptions } from './write/write-graph.ts';
export { xmlPairs, xmlText } from './write/xml.ts';
