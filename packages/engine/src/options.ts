import {
  InputError,
  type BackendName,
  type DeviceOptions,
  type Kernel,
  type LowerOptions,
} from '@isobit/ir';

export const BACKENDS: readonly BackendName[] = ['webgpu', 'webgl2', 'cpu'];

export interface EngineOptions extends DeviceOptions {
  /**
   * A name gives that back end or an error, and a list gives the first that works; both accept a
   * GPU that is emulated in software. `auto`, the default, ranks such a GPU below the CPU.
   */
  readonly backend?: BackendName | readonly BackendName[] | 'auto';
  /** Runs on this device, and leaves it alive on disposal. */
  readonly device?: GPUDevice;
  /** Runs on this context, and leaves it alive on disposal. */
  readonly context?: WebGL2RenderingContext;
  /** Passes over a back end that would hand any of these to the CPU, if there is another to try. */
  readonly kernels?: readonly Kernel[];
  /** Flushes tiny floats to zero alike on every back end. */
  readonly flush?: boolean;
  /** Makes a GPU compute floats with integer operations. The results are the same. */
  readonly softFloat?: boolean;
  /** Times each kernel, where the device can. */
  readonly profile?: boolean;
  /** Forces a strategy, by the names that `isobit caps` shows. No choice changes a result. */
  readonly strategies?: Readonly<Record<string, string>>;
  /** Told once of each kernel that has a data race, or runs on the CPU. The default is `console.warn`. */
  readonly onWarning?: (message: string) => void;
  /** Given each line that kernels `print`. The default is `console.log`. */
  readonly onPrint?: (line: string) => void;
  /** The most prints that are kept from one wait to the next. The default is 100. */
  readonly maxPrints?: number;
  /** `false` trusts the device without running the self-test. */
  readonly selfTest?: boolean;
}

/** With the switches that only the determinism suite and the command line have a use for. */
export interface InternalOptions extends EngineOptions, LowerOptions {
  /** Leaves out the self-test on the CPU alone. */
  readonly trustsCpu?: boolean;
  /** Plans kernels as if they had no `print` or `assert`. */
  readonly dropsMessages?: boolean;
}

export function checkOptions({
  backend = 'auto',
  threads,
  workgroupSize,
  maxPrints,
  limits,
}: EngineOptions): void {
  const names = backend === 'auto' ? BACKENDS : [backend].flat();
  if (names.length === 0 || names.some((name) => !BACKENDS.includes(name))) {
    throw new InputError(`unknown back end "${backend}": expected auto, ${BACKENDS.join(', ')}`);
  }
  for (const [name, value] of Object.entries({ threads, workgroupSize, maxPrints, ...limits })) {
    if (value !== undefined && !(Number.isInteger(value) && value >= 1)) {
      throw new InputError(`${name} must be a positive integer, not ${value}`);
    }
  }
}
