export type { EdgeList } from '@isobit/graph';
export {
  graphFromObject,
  readGraph,
  type GraphFile,
  type GraphFormat,
  type GraphObject,
  type GraphSource,
  type NamedGraph,
  type ReadGraphOptions,
} from '@isobit/graph';
export {
  connectedComponents,
  singleLinkage,
  spanningForest,
  type LinkageCut,
  type Partition,
  type SpanningForest,
  type SpanningForestOptions,
} from '@isobit/graph';
