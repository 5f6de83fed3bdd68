import type { JobControls, Progress } from '@isobit/engine';

/** `start` counts the levels of the multilevel start, and `steps` the steps of a run. */
export type LayoutProgress = Progress<'start' | 'steps'>;
export type RunControls = JobControls<LayoutProgress>;
