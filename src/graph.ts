// Graph files, layout, spanning forests and sparse matrices. See docs/graph-files.md and docs/layout.md.
export type { EdgeList } from '@isobit/graph';
export {
  graphFromObject,
  readGraph,
  writeGraph,
  type Attribute,
  type AttributeType,
  type AttributeValue,
  type ByteSource,
  type EdgeColumns,
  type GraphFile,
  type GraphFormat,
  type GraphObject,
  type GraphSource,
  type NamedGraph,
  type ReadGraphOptions,
  type WriteGraphOptions,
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
export {
  sparseMatrix,
  type CsrArrays,
  type ShardingOptions,
  type SparseMatrix,
  type SparseMatrixOptions,
} from '@isobit/graph';
export {
  createLayout,
  resumeLayout,
  type EdgeForce,
  type Layout,
  type LayoutChange,
  type LayoutOptions,
  type LayoutProgress,
  type LayoutRun,
  type LayoutRunOptions,
  type LayoutSettings,
  type NodeAttributes,
  type Positions,
  type ResumeLayoutOptions,
  type RunControls,
} from '@isobit/graph';
export { attractionPass, type AttractionOptions, type CsrTextures } from '@isobit/graph';
