import { DeviceError, DeviceLostError, InputError, LimitError, type BackendName } from '@isobit/ir';
import { candidatesFor, firstEngineOf } from './create-engine.ts';
import type { Engine, Fallback } from './engine.ts';
import { abortable, type WaitOptions } from './job-controls.ts';
import { checkOptions, type EngineOptions } from './options.ts';

/** How a long job keeps its progress from one attempt to the next. */
export interface Attempt {
  /** The latest that an earlier attempt gave to `onCheckpoint`. */
  readonly checkpoint: Uint8Array | undefined;
  readonly onCheckpoint: (checkpoint: Uint8Array) => void;
}

export interface Recovery {
  /** What ended the attempt before. */
  readonly error: DeviceError | LimitError;
  readonly from: BackendName;
  readonly to: BackendName;
}

export interface RecoveryOptions extends EngineOptions, WaitOptions {
  /** How many lost devices of one back end are replaced before it is given up. The default is 1. */
  readonly retries?: number;
  /** Is told before the job is called again. */
  readonly onRecovery?: (recovery: Recovery) => void;
}

/**
 * Runs `job` on an engine of its own, and disposes of that afterwards, so return data on the host.
 *
 * - After a `DeviceLostError` the job gets a new device of the same back end, `retries` times, and
 *   then the next back end.
 * - After a `LimitError` or another `DeviceError` it gets the next back end.
 * - Any other error is passed on. So is the last one, when no back end is left.
 *
 * The next back end is any under `auto`, the rest of a list, and none for a name. Your own `device`
 * or `context` counts as naming its back end, unless you give a list. If it is lost, one of
 * isobit's replaces it.
 */
export async function withRecovery<R>(
  job: (engine: Engine, attempt: Attempt) => R | Promise<R>,
  { retries = 1, onRecovery, signal, ...options }: RecoveryOptions = {},
): Promise<R> {
  checkOptions(options);
  if (!Number.isInteger(retries) || retries < 0)
    throw new InputError(`retries must be a whole number, not ${retries}`);
  let checkpoint: Uint8Array | undefined;
  const onCheckpoint = (latest: Uint8Array): void => void (checkpoint = latest);
  const losses = new Map<BackendName, number>();
  const givenUp: Fallback[] = [];
  let candidates = candidatesFor(options);
  let engine = await firstEngineOf(candidates, { ...options, signal });
  let recovery: Recovery | undefined;
  for (;;) {
    const from = engine.info.backend;
    let error: Recovery['error'];
    try {
      if (recovery) onRecovery?.(recovery);
      return await abortable(signal, async () => job(engine, { checkpoint, onCheckpoint }));
    } catch (thrown) {
      if (!(thrown instanceof DeviceError || thrown instanceof LimitError)) throw thrown;
      error = thrown;
    } finally {
      await engine.dispose();
    }

    // A limit or a driver's fault would come again on a new device of the same kind.
    losses.set(from, error instanceof DeviceLostError ? (losses.get(from) ?? 0) + 1 : Infinity);
    candidates = candidates.filter(({ backend }) => (losses.get(backend) ?? 0) <= retries);
    if (from === 'webgpu') options.device = undefined;
    if (from === 'webgl2') options.context = undefined;
    givenUp.push({ backend: from, reason: error.message });
    engine = await firstEngineOf(candidates, { ...options, signal }, givenUp).catch(() =>
      Promise.reject(signal?.aborted ? signal.reason : error),
    );
    recovery = { error, from, to: engine.info.backend };
  }
}
