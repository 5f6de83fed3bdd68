import { InputError } from '@isobit/ir';

/** How far one phase of a job has come. */
export interface Progress<Phase extends string = string> {
  readonly phase: Phase;
  readonly done: number;
  readonly total: number;
}

/** The options that every wait takes. */
export interface WaitOptions {
  /** When it aborts, the wait or job rejects with its reason. Work that is queued goes on. */
  readonly signal?: AbortSignal;
}

/** The options that every long job takes. A job passes its signal to each of its waits. */
export interface JobControls<P extends Progress = Progress> extends WaitOptions {
  readonly onProgress?: (progress: P) => void;
}

/** Throws if it has aborted, or is no signal. */
export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal === undefined) return;
  if (typeof signal?.throwIfAborted !== 'function')
    throw new InputError('signal must be an AbortSignal, such as controller.signal');
  signal.throwIfAborted();
}

/** What `start` gives, unless `signal` aborts first. After an abort nothing is started. */
export function abortable<T>(signal: AbortSignal | undefined, start: () => Promise<T>): Promise<T> {
  if (signal === undefined) return start();
  return new Promise((resolve, reject) => {
    checkSignal(signal);
    const abort = (): void => reject(signal.reason);
    const work = start();
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Lets timers and events run, so that an abort can reach a job that is busy on the host. */
export async function pause(signal?: AbortSignal): Promise<void> {
  if (signal) await abortable(signal, () => new Promise((resolve) => setTimeout(resolve)));
}
