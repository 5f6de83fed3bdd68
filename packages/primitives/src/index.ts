export { compact, type Compacted } from './compact.ts';
export type { CustomOperator, Operator } from './fold/monoid.ts';
export { gather } from './gather.ts';
export { primitiveOperations } from './operations.ts';
export { reduce, type ReduceOptions } from './reduce.ts';
export { scan, type ScanOptions } from './scan.ts';
export { sort, type SortOptions } from './sort.ts';
