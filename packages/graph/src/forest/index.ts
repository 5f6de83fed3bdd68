export { connectedComponents, singleLinkage, type LinkageCut, type Partition } from './clusters.ts';
export {
  forestOperations,
  spanningForest,
  type SpanningForest,
  type SpanningForestOptions,
} from './spanning-forest.ts';
