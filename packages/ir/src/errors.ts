/** The base of every error that isobit raises on purpose. */
export class IsobitError extends Error {
  override name = 'IsobitError';
}

/**
 * The caller's data, file or arguments are wrong, or a buffer, program or engine was disposed of.
 * The message says what was expected. Nothing was queued, and the engine carries on.
 */
export class InputError extends IsobitError {
  override name = 'InputError';
}

/**
 * A kernel is ill-formed, failed an assertion, exceeded its `emits`, or cannot run on this device.
 */
export class KernelError extends IsobitError {
  override name = 'KernelError';
  readonly kernel: string;
  /** The user's `file:line:column`, where it is known. */
  readonly location: string | undefined;

  constructor(kernel: string, problem: string, location?: string) {
    super(`kernel "${kernel}"${location ? ` at ${location}` : ''}: ${problem}`);
    this.kernel = kernel;
    this.location = location;
  }
}

/** A back end cannot be used here. The message says why, and what to install. */
export class UnavailableError extends IsobitError {
  override name = 'UnavailableError';
}

/** The work does not fit this device, and may fit another. The message names the size and the limit. */
export class LimitError extends IsobitError {
  override name = 'LimitError';
}

/** The device or its driver failed, so results computed since are not to be trusted. */
export class DeviceError extends IsobitError {
  override name = 'DeviceError';
}

/** The device, context or worker is gone. Only a new engine can continue. */
export class DeviceLostError extends DeviceError {
  override name = 'DeviceLostError';
}
