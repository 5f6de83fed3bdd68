export { compact, type Compacted } from './compact.ts';
export { dot } from './dot.ts';
export {
  fastFftLength,
  planFft,
  type FftOptions,
  type FftPlan,
  type FftRunOptions,
} from './fft/plan.ts';
export type { IndexOperator } from './fold/fold-with.ts';
export type { CustomOperator, Operator } from './fold/monoid.ts';
export { gather } from './gather.ts';
export { histogram, type HistogramOptions } from './histogram.ts';
export { matmul } from './matmul.ts';
export type { MatmulShape } from './matrix/product.ts';
export { primitiveOperations } from './operations.ts';
export type { NumericScalar, Scalar32 } from './ordering.ts';
export type { ComplexOf, Precision } from './precision.ts';
export { reduce, type ReduceOptions } from './reduce.ts';
export { scan, type ScanOptions } from './scan.ts';
export { scatter, type ScatterOptions } from './scatter.ts';
export { segmentedReduce } from './segmented-reduce.ts';
export { sort, type SortOptions } from './sort.ts';
export { transpose, type MatrixShape } from './transpose.ts';
export type { Summed, Widened } from './widening.ts';
