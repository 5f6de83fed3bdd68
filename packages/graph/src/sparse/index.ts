import type { Operation } from '@isobit/engine';
import { neighbourSum, slicedNeighbourSum } from './neighbour-sum.ts';

export {
  attractionPass,
  springAccelerations,
  type AttractionOptions,
  type CsrTextures,
} from './attraction-pass.ts';
export type { CsrArrays } from './csr.ts';
export {
  sparseMatrix,
  type ShardingOptions,
  type SparseMatrix,
  type SparseMatrixOptions,
} from './sparse-matrix.ts';

export const sparseOperations: readonly Operation[] = [neighbourSum, slicedNeighbourSum];
