import type { JobControls, Progress } from '@isobit/engine';

/** `start` counts the levels of the multilevel start, and `steps` the steps of a run. */
export type LayoutProgress = Progress<'start' | 'steps'>;
export type RunControls = JobControls<LayoutProgress>;

/** Lets timers and events run, since one of them may be what aborts the work. */
export async function pause(signal?: AbortSignal): Promise<void> {
  if (!signal) return;
  await new Promise((resume) => setTimeout(resume));
  signal.throwIfAborted();
}
