/** The errors that a program sees, and the one by which a check says that a call is invalid. */

export class GpuError implements GPUError {
  readonly message: string;

  constructor(message: string) {
    this.message = String(message);
  }
}

export class GpuValidationError extends GpuError implements GPUValidationError {
  declare readonly __brand: 'GPUValidationError';
}

export class GpuOutOfMemoryError extends GpuError implements GPUOutOfMemoryError {
  declare readonly __brand: 'GPUOutOfMemoryError';
}

export class GpuInternalError extends GpuError implements GPUInternalError {
  declare readonly __brand: 'GPUInternalError';
}

export const ERRORS: Readonly<Record<GPUErrorFilter, new (message: string) => GpuError>> = {
  validation: GpuValidationError,
  'out-of-memory': GpuOutOfMemoryError,
  internal: GpuInternalError,
};

export class GpuPipelineError extends DOMException implements GPUPipelineError {
  declare readonly __brand: 'GPUPipelineError';
  readonly reason: GPUPipelineErrorReason;

  constructor(message: string | undefined, { reason }: GPUPipelineErrorInit) {
    super(message ?? '', 'GPUPipelineError');
    this.reason = reason;
  }
}

export class GpuUncapturedErrorEvent extends Event implements GPUUncapturedErrorEvent {
  declare readonly __brand: 'GPUUncapturedErrorEvent';
  readonly error: GPUError;

  constructor(type: string, init: GPUUncapturedErrorEventInit) {
    super(type, init);
    this.error = init.error;
  }
}

export class GpuDeviceLostInfo implements GPUDeviceLostInfo {
  declare readonly __brand: 'GPUDeviceLostInfo';
  readonly reason: GPUDeviceLostReason;
  readonly message: string;

  constructor(reason: GPUDeviceLostReason, message: string) {
    this.reason = reason;
    this.message = message;
  }
}

export const operationError = (message: string): DOMException =>
  new DOMException(message, 'OperationError');

/** Never reaches the program: it becomes a `GPUError`, or makes an encoder invalid. */
export class Refusal extends Error {
  readonly filter: GPUErrorFilter;

  constructor(problem: string, filter: GPUErrorFilter = 'validation') {
    super(problem);
    this.filter = filter;
  }
}

export function refuse(problem: string): never {
  throw new Refusal(problem);
}

/** Why `check` refuses the call, if it does. */
export function refusalOf(call: string, check: () => void): Refusal | undefined {
  try {
    return void check();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return new Refusal(`${call}: ${error.message}`, error.filter);
  }
}

export function checkMultiple(what: string, value: number, step: number): void {
  if (value % step !== 0) refuse(`${what} must be a multiple of ${step}, not ${value}`);
}

export function checkAtMost(what: string, value: number, most: number): void {
  if (value > most) refuse(`${what} can be ${most} at most, not ${value}`);
}
