import type { Operation } from '@isobit/engine';
import { repulsion } from './device/repulsion.ts';

export {
  createLayout,
  weighsDistances,
  resumeLayout,
  type LayoutOptions,
  type ResumeLayoutOptions,
} from './create-layout.ts';
export type { LayoutChange } from './host/changes.ts';
export { degreesOf } from './host/model.ts';
export type { NodeAttributes } from './host/nodes.ts';
export {
  DEFAULT_ITERATIONS,
  type Layout,
  type LayoutRun,
  type LayoutRunOptions,
  type Positions,
} from './layout.ts';
export type { LayoutProgress, RunControls } from './progress.ts';
export type { EdgeForce, LayoutSettings } from './settings.ts';

export const layoutOperations: readonly Operation[] = [repulsion];
