export { AREAS, areasNamed } from './cases/index.ts';
export type { Area } from './suite/case.ts';
export * from './suite/report.ts';
export * from './suite/run-suite.ts';
