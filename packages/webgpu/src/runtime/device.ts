import { destroyDevice } from '#platform';
import {
  IsobitError,
  LimitError,
  restrict,
  type Allocation,
  type Command,
  type Device,
  type DeviceInfo,
  type DeviceOptions,
} from '@isobit/ir';
import { describeDevice, requestDevice } from './adapter.ts';
import { Backlog } from './backlog.ts';
import { Encoder } from './encoder.ts';
import { Heap, piecesOf, UNOWNED, type Pages } from './memory.ts';
import { Pipelines } from './pipelines.ts';
import { Planner, type Step } from './planner.ts';
import { Readback } from './readback.ts';
import { Timer } from './timer.ts';
import { asDeviceError, Watch } from './watch.ts';

/** Every device can bind a buffer from a multiple of this. */
const BINDING_STEP_WORDS = 64;

export interface WebGpuOptions extends DeviceOptions {
  /** A device to compute on. It keeps its own limits and features, and outlives `dispose`. */
  readonly device?: GPUDevice;
  /** Flags for Dawn in Node, such as `backend=opengles`. */
  readonly dawn?: readonly string[];
  /** Insists on compatibility mode, or refuses it. By default it is the last resort. */
  readonly compatibility?: boolean;
}

/** What a bridge needs of a device. */
export interface Shared {
  readonly gpu: GPUDevice;
  readonly watch: Watch;
}

export async function createWebGpuDevice(options: WebGpuOptions = {}): Promise<Device> {
  const gpu = options.device ?? (await requestDevice(options.dawn, options.compatibility));
  return new WebGpuDevice(gpu, options);
}

class WebGpuDevice implements Device {
  readonly info: DeviceInfo;
  readonly shared: Shared | undefined;
  readonly #gpu: GPUDevice;
  readonly #watch: Watch;
  readonly #heap: Heap;
  readonly #readback: Readback;
  readonly #backlog = new Backlog();
  readonly #pipelines: Pipelines;
  readonly #planner: Planner;
  readonly #encoder: Encoder;
  /** Reading this shows that the work is done. A lost device would pass `onSubmittedWorkDone`. */
  readonly #marker: Pages;
  #timings: Promise<unknown> = Promise.resolve();
  #destroyed: Promise<void> | undefined;

  constructor(gpu: GPUDevice, options: WebGpuOptions) {
    const own = describeDevice(gpu);
    this.info = restrict(own, options);
    this.#gpu = gpu;
    this.#watch = new Watch(gpu, options.device !== undefined);
    this.shared = options.device && { gpu, watch: this.#watch };
    const heap = (this.#heap = new Heap(gpu, this.info.limits.bindingBytes));
    this.#readback = new Readback(gpu, heap);
    [this.#pipelines, this.#planner, this.#encoder, this.#marker] = this.#watch.run(() => {
      const pipelines = new Pipelines(gpu);
      return [
        pipelines,
        new Planner(heap, pipelines, this.info.limits, own.limits, options.workgroupSize),
        new Encoder(gpu, heap, pipelines.paramsLayout, this.info.limits.submitSteps!),
        heap.allocate(1),
      ] as const;
    });
  }

  allocate(words: number): Allocation {
    const { bufferBytes } = this.info.limits;
    if (words * 4 > bufferBytes) {
      throw new LimitError(
        `a buffer of ${words * 4} bytes is larger than the device's limit of ${bufferBytes}`,
      );
    }
    const nowhere: Pages = { id: UNOWNED, words, pages: [], pageWords: this.#heap.pageWords };
    return this.#attempt(() => this.#heap.allocate(words)) ?? nowhere;
  }

  free(allocation: Allocation): void {
    this.#destroy((allocation as Pages).pages);
  }

  range(whole: Allocation, base: number, words: number, isContended: boolean): Pages | undefined {
    const isBindable = (whole as Pages).pages.length === 1 && base % BINDING_STEP_WORDS === 0;
    return isBindable && !isContended ? { ...(whole as Pages), words, base } : undefined;
  }

  write(target: Allocation, offset: number, data: Uint32Array): void {
    // Dawn's Node binding crashes on shared memory, and the caller may change data that has to wait.
    const isSafe = data.buffer instanceof ArrayBuffer && this.#backlog.isEmpty;
    const unshared = isSafe ? data : new Uint32Array(data);
    const write = (): void => {
      for (const piece of piecesOf(target, offset, unshared.length)) {
        this.#gpu.queue.writeBuffer(
          piece.buffer,
          4 * piece.offset,
          unshared,
          piece.done,
          piece.words,
        );
      }
    };
    this.#backlog.add(() => this.#attempt(write));
  }

  async read(source: Allocation, offset: number, words: number): Promise<Uint32Array> {
    if (words === 0) return this.finish().then(() => new Uint32Array(0));
    const start = (): Promise<Uint32Array> =>
      this.#readback.read(piecesOf(source, offset, words), words);
    return new Promise((resolve) => this.#backlog.add(() => resolve(this.#watch.wait(start))));
  }

  submit(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void {
    const isTimed = onTimed && this.info.features.includes('timestamps');
    if (commands.length === 0) return isTimed ? onTimed([]) : undefined;
    const planned = this.#attempt(() => {
      const steps = commands.map((command) => this.#planner.stepsOf(command));
      const built = this.#buildPipelines();
      if (built)
        this.#backlog.waitFor(built.catch((error) => this.#watch.fail(asDeviceError(error))));
      return this.#backlog.isEmpty ? steps : steps.map((some) => some.map(withOwnUniforms));
    });
    if (!planned) return;
    this.#backlog.add(() => this.#send(planned, isTimed ? onTimed : undefined));
    this.#destroy(this.#heap.takeRetired());
  }

  async finish(): Promise<void> {
    await this.read(this.#marker, 0, 1);
    await this.#timings;
  }

  async dispose(): Promise<void> {
    this.#watch.lose('the WebGPU device was disposed');
    this.#heap.dispose();
    if (!this.shared) await (this.#destroyed ??= destroyDevice(this.#gpu));
  }

  #buildPipelines(): Promise<unknown> | undefined {
    const build = this.#pipelines.takeUnbuilt();
    // On the caller's device, work must reach the queue before the caller's own.
    if (!build || this.shared || !this.info.software) return build?.(!this.shared);
    // lavapipe cannot compile while a dispatch runs, and blocks the thread that asks it to.
    return this.read(this.#marker, 0, 1).then(
      () => this.#attempt(() => build(true)),
      (error) => this.#watch.fail(error),
    );
  }

  #send(steps: readonly (readonly Step[])[], onTimed?: (milliseconds: number[]) => void): void {
    const timer = this.#attempt(() => {
      const started = onTimed && new Timer(this.#gpu, this.#heap, steps.length);
      this.#encoder.submit(steps, started);
      return started;
    });
    if (!timer) return;
    const times = this.#watch.wait(() => timer.milliseconds(this.#readback));
    // Whatever stops the timestamps from being read also rejects the next `finish`.
    const reported = times.then(onTimed, (error) => this.#watch.fail(error));
    this.#timings = this.#timings.then(() => reported);
  }

  #destroy(buffers: readonly GPUBuffer[]): void {
    this.#backlog.add(() => buffers.forEach((buffer) => this.#heap.destroy(buffer)));
  }

  /** Our own errors are thrown before anything is submitted. WebGPU's go to the waits that follow. */
  #attempt<T>(calls: () => T): T | undefined {
    if (this.#watch.loss) return undefined;
    try {
      return this.#watch.run(calls);
    } catch (error) {
      if (error instanceof IsobitError) throw error;
      this.#watch.fail(asDeviceError(error));
      return undefined;
    }
  }
}

/** A step that waits must keep the uniforms that it was submitted with. */
function withOwnUniforms(step: Step): Step {
  return step.kind === 'dispatch' ? { ...step, uniforms: step.uniforms.slice() } : step;
}
