import type { Kernel, NumericType, Signature, TypedKernel, TypeLike } from '@isobit/ir';
import type { Arguments, Count, CountOnDevice, Results } from './arguments.ts';
import type { DeviceBuffer } from './buffer.ts';
import type { Queue } from './queue.ts';
import type { Operation } from './strategy.ts';

/** A dispatch whose arguments have been checked. */
export interface Launch {
  readonly count: number | CountOnDevice;
  /** By the kernel's names. There may be more than it needs. */
  readonly buffers: ReadonlyMap<string, DeviceBuffer>;
  readonly uniforms: Uint32Array;
  /** Whether a recorded program rewrites the uniforms at each run. */
  readonly changes: boolean;
}

/** How one kind of device runs a kernel. It holds nothing of any engine's. */
export interface Plan {
  /** The lowerings that it rests on, such as `barrier fission`. */
  readonly lowerings: readonly string[];
  /** Why it leaves the device for the CPU, if it always does. */
  readonly onCpu?: string;
  /** Whether it is a single dispatch, with the kernel's own buffers and uniforms. */
  readonly isDirect?: boolean;
  /** Whether it has packed buffers, so that only the kernels made from it mean anything on their words. */
  readonly isPacked?: boolean;
  /** What the device compiles of the kernel's own code. */
  kernels(): Kernel[];
  /** Queues the work, inside a scope. */
  run(runner: Runner, launch: Launch): void;
}

/** What plans, collectives and `mergeSort` use of an engine. */
export interface Runner {
  /** @internal */
  readonly queue: Queue;
  run<P extends Signature>(
    kernel: TypedKernel<P>,
    count: Count,
    args: NoInfer<Arguments<P>>,
  ): Results<P>;
  buffer(words: Uint32Array): DeviceBuffer;
  scratch<T extends NumericType>(type: TypeLike<T>, length: number): DeviceBuffer<T>;
  allocate<T extends NumericType>(
    type: TypeLike<T>,
    length: number,
    value?: number,
  ): DeviceBuffer<T>;
  fill(buffer: DeviceBuffer, value: number): void;
  copy<T extends NumericType>(
    source: DeviceBuffer<T>,
    target: DeviceBuffer<NoInfer<T>>,
    options?: { from?: number; to?: number; length?: number },
  ): void;
  scope<R>(work: () => R): R;
  choose<R>(operation: Operation<R>): R;
  finish(): Promise<void>;
  dispose(): Promise<void>;
  /** @internal */
  planOf(kernel: Kernel): Plan;
  /**
   * An engine that is made on first use. That on the `device` runs ahead of the work that waits here.
   * @internal
   */
  helper(on: 'device' | 'cpu'): Promise<Runner>;
  /** @internal */
  warnOnce(about: object, message: string): void;
}
