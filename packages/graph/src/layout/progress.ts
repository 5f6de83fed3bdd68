export interface LayoutProgress {
  /** `start` counts the levels of the multilevel start, and `steps` the steps of a run. */
  readonly phase: 'start' | 'steps';
  readonly done: number;
  readonly total: number;
}

export interface RunControls {
  /** Rejects with the signal's reason at the next pause. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: LayoutProgress) => void;
}

/** Lets timers and events run, since one of them may be what aborts the work. */
export async function pause(signal?: AbortSignal): Promise<void> {
  if (!signal) return;
  await new Promise((resume) => setTimeout(resume));
  signal.throwIfAborted();
}
