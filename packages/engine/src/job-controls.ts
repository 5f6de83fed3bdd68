/** How far one phase of a job has come. */
export interface Progress<Phase extends string = string> {
  readonly phase: Phase;
  readonly done: number;
  readonly total: number;
}

/** The options that every long job takes. */
export interface JobControls<P extends Progress = Progress> {
  /** The job rejects with the signal's reason at its next pause. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: P) => void;
}
