export type { EdgeList } from './edge-list.ts';
export * from './files/index.ts';
export * from './forest/index.ts';
export * from './sparse/index.ts';
export * from './layout/index.ts';
export { canonicalGraph, countingUpTo, inverseOf, mapped, pickEdges } from './canonical.ts';
export { communitiesOf } from './communities.ts';
