import { DeviceError, DeviceLostError } from '@isobit/ir';

/** Running out of memory also invalidates what uses it, so that cause is reported first. */
const FILTERS = ['out-of-memory', 'internal', 'validation'] as const;

/** How long a failed wait gives the device to say that it was lost. */
const LOSS_NOTICE_MS = 500;

/** Brings WebGPU's errors and the loss of its device, which are otherwise silent, to the waits. */
export class Watch {
  readonly #device: GPUDevice;
  readonly #shared: boolean;
  readonly #waits = new Set<(error: Error) => void>();
  /** The first failure in the scopes that have been closed. */
  #failure: Promise<DeviceError | undefined> = Promise.resolve(undefined);
  #lost: DeviceLostError | undefined;
  #open = false;

  /** On a `shared` device, scopes never stay open while other code runs. */
  constructor(device: GPUDevice, shared: boolean) {
    this.#device = device;
    this.#shared = shared;
    void device.lost.then(({ reason, message }) =>
      this.lose(`the WebGPU device was lost: ${message || reason}`),
    );
  }

  get loss(): DeviceLostError | undefined {
    return this.#lost;
  }

  /** Runs WebGPU calls inside error scopes. */
  run<T>(calls: () => T): T {
    if (!this.#open) for (const filter of FILTERS.toReversed()) this.#device.pushErrorScope(filter);
    this.#open = true;
    try {
      return calls();
    } finally {
      if (this.#shared) this.#close();
    }
  }

  /** Makes every later wait reject. */
  fail(error: DeviceError): void {
    this.#close();
    this.#failure = this.#failure.then((earlier) => earlier ?? error);
  }

  /** The result of the work that `start` begins, unless something up to now has failed. */
  wait<T>(start: () => Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.#lost) return reject(this.#lost);
      const work = this.run(start);
      this.#close();
      this.#waits.add(reject);
      void Promise.all([this.#failure, Promise.allSettled([work])])
        .then(async ([failure, [outcome]]) => {
          if (!failure && outcome.status === 'fulfilled') return outcome.value;
          // Calls on a lost device may fail before the loss is announced, which rejects this wait.
          if (outcome.status === 'rejected') await this.#lossNotice(failure ? 0 : LOSS_NOTICE_MS);
          throw failure ?? asDeviceError((outcome as PromiseRejectedResult).reason);
        })
        .then(resolve, reject)
        .finally(() => this.#waits.delete(reject));
    });
  }

  lose(reason: string): void {
    this.#lost ??= new DeviceLostError(reason);
    for (const reject of this.#waits) reject(this.#lost);
    this.#waits.clear();
  }

  async #lossNotice(milliseconds: number): Promise<void> {
    if (!this.#lost) await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }

  #close(): void {
    if (!this.#open) return;
    this.#open = false;
    const popped = FILTERS.map((filter) =>
      this.#device
        .popErrorScope()
        .then(
          (error) =>
            error ? new DeviceError(`WebGPU ${filter} error: ${error.message.trim()}`) : undefined,
          asDeviceError,
        ),
    );
    this.#failure = Promise.all([this.#failure, ...popped]).then((errors) => errors.find(Boolean));
  }
}

export function asDeviceError(cause: unknown): DeviceError {
  return new DeviceError(`WebGPU failed: ${(cause as Error)?.message ?? cause}`, { cause });
}
