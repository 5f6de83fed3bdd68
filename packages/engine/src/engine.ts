import {
  checkOptionNames,
  fitsScalar,
  InputError,
  isCompound,
  isNarrow,
  packedTypeOf,
  restrict,
  scalarOf,
  scalarsIn,
  toWords,
  UnavailableError,
  type BackendName,
  type Compound,
  type Device,
  type DeviceInfo,
  type FloatType,
  type Hazard,
  type Kernel,
  type NumericType,
  type Signature,
  type TypedKernel,
  type TypeLike,
} from '@isobit/ir';
import type { Arguments, Count, Results, UntypedArguments } from './arguments.ts';
import {
  backingOf,
  buffersIn,
  DeviceBuffer,
  holdAlike,
  wordRange,
  type ElementType,
} from './buffer.ts';
import {
  elementsIn,
  isClamped,
  numericType,
  scalarIn,
  wordsFrom,
  wordsPer,
  type HostData,
  type ScalarIn,
} from './host-arrays.ts';
import { dispatch } from './dispatch.ts';
import { fillPairs } from './fill-pairs.ts';
import { Fuser } from './fusion.ts';
import { abortable, type WaitOptions } from './job-controls.ts';
import { nameOf, SAMPLE_WORDS } from './layouts.ts';
import type { InternalOptions } from './options.ts';
import { installAll, installedLegaliser, packer, plannerFor } from './plans/planner.ts';
import type { Profile } from './profiler.ts';
import { Program } from './program.ts';
import { Queue } from './queue.ts';
import type { Plan, Runner } from './runner.ts';
import { chooseStrategy, type Operation } from './strategy.ts';
import { textureSupport } from './texture-support.ts';
import type { ChromeTrace } from './timeline.ts';

/** Why a back end was passed over or given up, or why the one in use works round its driver. */
export interface Fallback {
  readonly backend: BackendName;
  readonly reason: string;
}

export interface EngineInfo extends Omit<DeviceInfo, 'target' | 'readsOldContents'> {
  /** Whether results carry the promise of identical bits: false in fast mode. */
  readonly exact: boolean;
  /** Whether floats are computed with integer operations. */
  readonly softFloat: boolean;
  /** In the order in which they happened. Empty if the first choice passed its self-test as it is. */
  readonly fallbacks: readonly Fallback[];
}

/** How an engine runs a kernel. */
export interface KernelReport {
  /** What it takes for this device to run it, such as `barrier fission`. Empty if nothing. */
  readonly lowerings: readonly string[];
  /** Why each dispatch of it runs on the CPU instead, if it does. */
  readonly onCpu: string | undefined;
  readonly hazards: readonly Hazard[];
}

/** Runs kernels on one device. Calls queue work in order, and only reads wait for it. */
export class Engine {
  readonly info: EngineInfo;
  /** @internal */
  readonly queue: Queue;
  /** @internal */
  readonly planOf: (kernel: Kernel) => Plan;
  readonly #options: InternalOptions;
  readonly #helperOn: Record<'device' | 'cpu', () => Promise<Engine>>;
  readonly #helpers: Partial<Record<'device' | 'cpu', Promise<Engine>>> = {};
  readonly #dispatched = new WeakSet<Kernel>();
  readonly #warnedOf = new WeakSet<object>();
  /** The buffers made in each open scope, the innermost last. */
  #scopes: DeviceBuffer[][] = [];

  /** @internal */
  constructor(
    device: Device,
    options: InternalOptions = {},
    target = device.info.target,
    fallbacks: readonly Fallback[] = [],
  ) {
    const usable = restrict(device.info, { without: options.without });
    const { target: _target, readsOldContents: _reads, ...info } = usable;
    this.info = { ...info, exact: !options.fast, softFloat: options.softFloat ?? false, fallbacks };
    this.planOf = plannerFor(usable, target, options);
    const fuser = new Fuser((kernel) => {
      const plan = this.planOf(kernel);
      return plan.isDirect ? plan.kernels()[0] : undefined;
    }, info.limits);
    this.queue = new Queue(device, fuser, options);
    this.queue.writeLanes = (...args) => packer().writeLanes(this, ...args);
    this.#options = options;
    this.#helperOn = {
      device: async () => new Engine(lent(device), options, target),
      async cpu() {
        const { createCpuDevice } = await import('@isobit/cpu');
        return new Engine(await createCpuDevice({ threads: 1 }), {
          fast: options.fast,
          flush: options.flush,
        });
      },
    };
  }

  /**
   * Copies an array to the device. Give a vector or struct `type` to group its numbers into elements.
   * An array from a struct's `pack` has that type already.
   */
  buffer<A extends HostData>(data: A, type?: Compound): DeviceBuffer<ScalarIn<A>>;
  buffer<T extends NumericType>(data: NoInfer<HostData<T>>, type: TypeLike<T>): DeviceBuffer<T>;
  buffer(data: HostData, type: ElementType = packedTypeOf(data) ?? scalarIn(data)): DeviceBuffer {
    const element = isCompound(type) ? type : numericType(type);
    const length = elementsIn(data, element);
    const buffer =
      typeof element === 'string'
        ? this.#lease(element, length, 'upload')
        : this.#lease(isNarrow(scalarIn(data)) ? 'u32' : scalarIn(data), length, 'upload', element);
    const words = wordsFrom(data, element);
    buffer.lease.isClamped = isClamped(data);
    this.queue.upload(buffer.lease.allocation, 0, words);
    buffer.lease.padding = words.slice(0, SAMPLE_WORDS);
    return buffer;
  }

  /** A buffer with `value` in every lane. */
  allocate<T extends NumericType>(
    type: TypeLike<T>,
    length: number,
    value?: number | bigint,
  ): DeviceBuffer<T>;
  allocate(type: Compound, length: number, value?: number): DeviceBuffer;
  allocate(type: ElementType, length: number, value: number | bigint = 0): DeviceBuffer {
    const buffer = this.#scratch(type, length);
    this.fill(buffer, value);
    return buffer;
  }

  /** A buffer with whatever its memory last held. Write each element before anything reads it. */
  scratch<T extends NumericType>(type: TypeLike<T>, length: number): DeviceBuffer<T>;
  scratch(type: Compound, length: number): DeviceBuffer;
  scratch(type: ElementType, length: number): DeviceBuffer {
    return this.#scratch(type, length);
  }

  /**
   * Queues `count` invocations, and gives the buffers that they write. Outputs left out are made. A
   * buffer that is written can be passed only once.
   */
  run<P extends Signature>(
    kernel: TypedKernel<P>,
    count: Count,
    args: NoInfer<Arguments<P>>,
  ): Results<P> {
    checkKernel('run', kernel);
    if (kernel.host?.textures)
      return textureSupport.dispatch(this, kernel, count, (args ?? {}) as never) as Results<P>;
    const isFirst = !this.#dispatched.has(kernel);
    const results = dispatch(this, kernel, count, (args ?? {}) as UntypedArguments, isFirst);
    if (isFirst && count !== 0) this.#dispatched.add(kernel);
    return results as Results<P>;
  }

  /** Says how this engine runs a kernel, without running it. */
  async report(kernel: Kernel): Promise<KernelReport> {
    checkKernel('report', kernel);
    await installAll();
    const { lowerings, onCpu } = this.planOf(textureSupport.typicalOf(kernel));
    return { lowerings, onCpu, hazards: installedLegaliser()!.hazardsOf(kernel) };
  }

  /** Sets every lane of `length` elements, from `start`. */
  fill(
    buffer: DeviceBuffer,
    value: number | bigint,
    start = 0,
    length = buffer?.length - start,
  ): void {
    checkBuffers('fill', buffer);
    const [scalar, other] = scalarsIn(buffer.struct?.shape ?? buffer.type);
    if (other && value !== 0)
      throw new InputError(`${nameOf(buffer.struct!)} mixes types, so only 0 can fill it`);
    if (!fitsScalar(scalar, value)) throw new InputError(`${value} is not a ${scalar}`);
    const [offset, words] = wordRange(buffer, start, length);
    const target = this.queue.use(buffer.lease, 'the buffer to fill');
    const [low, high = low] = toWords(scalar, value);
    if (words === 0) return;
    if (isNarrow(scalar)) return packer().fillLanes(this, buffer.lease, offset, words, scalar, low);
    if (low === high) return this.queue.push({ kind: 'fill', target, offset, words, value: low });
    const args = { first: offset / 2, pair: [low, high], target: buffer.as('u32x2') };
    this.run(fillPairs(), (offset + words) / 2, args);
  }

  /** Copies `length` elements, at `from` in one buffer, to `to` in another. */
  copy<T extends NumericType>(
    source: DeviceBuffer<T>,
    target: DeviceBuffer<NoInfer<T>>,
    options: { from?: number; to?: number; length?: number } = {},
  ): void {
    checkBuffers('copy', source, target);
    checkOptionNames('copy', options, ['from', 'to', 'length']);
    const { from = 0, to = 0, length = source.length - from } = options;
    if (!holdAlike(source, target))
      throw new InputError(
        `cannot copy ${typeName(source)} into ${typeName(target)}; view one with as()`,
      );
    if (source.lease === target.lease) throw new InputError('cannot copy a buffer into itself');
    const [sourceOffset, words] = wordRange(source, from, length);
    const [offset] = wordRange(target, to, length);
    const ends = {
      source: this.queue.use(source.lease, 'the source'),
      target: this.queue.use(target.lease, 'the target'),
    };
    if ((sourceOffset % 1) + (offset % 1) + (words % 1) > 0)
      packer().copyLanes(this, source.lease, sourceOffset, target.lease, offset, words);
    else if (words > 0) this.queue.push({ kind: 'copy', ...ends, sourceOffset, offset, words });
  }

  /**
   * Adds `values[r]` to `target[indices[r]]`, in an order of the driver's own, and skips indices that
   * are out of range. It needs the `blending` feature, which only fast mode has.
   */
  blend<T extends FloatType>(
    target: DeviceBuffer<T>,
    indices: DeviceBuffer<'u32'>,
    values: DeviceBuffer<NoInfer<T>>,
  ): void {
    checkBuffers('blend', target, indices, values);
    if (!this.info.features.includes('blending'))
      throw new UnavailableError('blend() needs the blending feature: WebGL2 has it in fast mode');
    const areFloats =
      !target.struct && scalarOf(target.type) === 'f32' && holdAlike(target, values);
    if (!areFloats || typeName(indices) !== 'u32' || indices.length !== values.length)
      throw new InputError(
        `blend() takes a target of floats, indices of u32, and as many values of the target's type, not ${typeName(target)}, ${indices.length} of ${typeName(indices)} and ${values.length} of ${typeName(values)}`,
      );
    if (target.sharesMemoryWith(indices) || target.sharesMemoryWith(values))
      throw new InputError('cannot blend a buffer into itself');
    const records = {
      indices: this.queue.use(indices.lease, 'the indices'),
      values: this.queue.use(values.lease, 'the values'),
      target: { allocation: this.queue.use(target.lease, 'the target'), length: target.length },
    };
    const [count, stride] = [indices.length, wordsPer(target.type)];
    if (count > 0 && target.length > 0)
      this.queue.push({ kind: 'scatter', op: 'add', signed: false, stride, count, ...records });
  }

  /**
   * Exchanges the contents of two whole buffers of one type and length. A recorded program does so
   * at each run, which makes the two a ping-pong pair. Views and other programs follow the swap. It
   * moves no data, unless a buffer was made while recording or is part of a longer one.
   */
  swap<T extends NumericType>(a: DeviceBuffer<T>, b: DeviceBuffer<NoInfer<T>>): void {
    checkBuffers('swap', a, b);
    if (!holdAlike(a, b) || a.length !== b.length)
      throw new InputError(
        `cannot swap ${a.length} of ${typeName(a)} with ${b.length} of ${typeName(b)}`,
      );
    if (a.lease === b.lease) throw new InputError('cannot swap a buffer with itself');
    for (const { lease } of [a, b]) this.queue.use(lease, 'a buffer to swap');
    const ownsItsMemory = ({ lease, byteLength }: DeviceBuffer): boolean =>
      !lease.isRecorded && 4 * lease.words === byteLength;
    if (ownsItsMemory(a) && ownsItsMemory(b)) {
      const [first, second] = [backingOf(a.lease), backingOf(b.lease)];
      Object.assign(a.lease, second);
      Object.assign(b.lease, first);
      return;
    }
    const held = this.#lease(a.type, a.length, 'scratch', a.struct);
    for (const [source, target] of [
      [a, held],
      [b, a],
      [held, b],
    ])
      this.copy(source, target);
    held.dispose();
  }

  /**
   * Runs `work`, then disposes of the buffers that it made and did not return. It may return them
   * alone, or in arrays and plain objects. Start jobs and plans outside it.
   */
  scope<R>(work: () => R): R {
    const made: DeviceBuffer[] = [];
    let result: R | undefined;
    this.#scopes.push(made);
    try {
      return (result = synchronous(work(), 'scope'));
    } finally {
      this.#scopes.pop();
      const kept = new Set(buffersIn(result).map(({ lease }) => lease));
      for (const buffer of made) {
        if (kept.has(buffer.lease)) this.#scopes.at(-1)?.push(buffer);
        else if (!buffer.lease.disposed) {
          buffer.dispose();
          buffer.lease.isOutOfScope = true;
        }
      }
    }
  }

  /**
   * Collects the work that `describe` queues, without running it, as a program to run many times.
   * Buffers made while recording belong to the program: `allocate` fills its buffer at each run,
   * and `buffer` uploads once.
   */
  record<R>(describe: () => R): Program<R> {
    const outer = this.#scopes;
    this.#scopes = [];
    try {
      return new Program(this.queue, ...this.queue.record(() => synchronous(describe(), 'record')));
    } finally {
      this.#scopes = outer;
    }
  }

  /** The `run` of the first strategy that fits this device, or of the one that the options force. */
  choose<R>(operation: Operation<R>): R {
    const { strategy } = chooseStrategy(
      operation,
      this.info,
      this.#options.strategies?.[operation.name],
    );
    this.queue.profiler.strategies[operation.name] = strategy.name;
    return strategy.run;
  }

  /** Waits for the work queued so far, and rejects if any of it failed. */
  async finish(options: WaitOptions = {}): Promise<void> {
    checkOptionNames('finish', options, ['signal']);
    return abortable(options.signal, () => this.queue.finish());
  }

  /** Waits for the work queued so far and reports on it. `reset` starts the counts again. */
  async profile(options: WaitOptions & { readonly reset?: boolean } = {}): Promise<Profile> {
    checkOptionNames('profile', options, ['reset', 'signal']);
    return abortable(options.signal, () => this.queue.profile(options.reset ?? false));
  }

  /**
   * Waits for the work queued so far, and gives its timeline since the profile was last reset. It
   * needs the `profile` option, and keeps the first 200,000 events. Devices report only durations,
   * so commands are drawn end to end from their submission.
   */
  async trace(options?: WaitOptions): Promise<ChromeTrace> {
    await this.finish(options);
    const { timeline } = this.queue.profiler;
    if (!timeline) throw new InputError('trace() needs an engine made with { profile: true }');
    return timeline.trace();
  }

  /**
   * Releases the device and every buffer and program. Reads that are still waiting reject. A Node
   * script exits without it.
   */
  async dispose(): Promise<void> {
    const helpers = Object.values(this.#helpers).map((helper) =>
      helper.then((each) => each.dispose()),
    );
    await Promise.all([this.queue.dispose(), Promise.allSettled(helpers)]);
  }

  /** @internal */
  async helper(on: 'device' | 'cpu'): Promise<Runner> {
    const helper = await (this.#helpers[on] ??= this.#helperOn[on]());
    if (on === 'device') helper.queue.profiler = this.queue.profiler;
    return helper;
  }

  /** @internal */
  warnOnce(about: object, message: string): void {
    if (this.#warnedOf.has(about)) return;
    this.#warnedOf.add(about);
    (this.#options.onWarning ?? console.warn)(`isobit: ${message}`);
  }

  #scratch(type: ElementType, length: number): DeviceBuffer {
    if (!isCompound(type)) return this.#lease(numericType(type), length, 'scratch');
    const [scalar, other] = scalarsIn(type.shape);
    return this.#lease(other ? 'u32' : scalar, length, 'scratch', type);
  }

  #lease<T extends NumericType>(
    type: T,
    length: number,
    purpose: 'upload' | 'scratch',
    struct?: Compound,
  ): DeviceBuffer<T> {
    if (!Number.isInteger(length) || length < 0)
      throw new InputError(`a length must be a whole number, not ${length}`);
    const buffer = new DeviceBuffer(
      this.queue.lease(length * wordsPer(struct ?? type), purpose),
      type,
      length,
      struct,
    );
    this.#scopes.at(-1)?.push(buffer);
    return buffer;
  }
}

const typeName = ({ struct, type }: DeviceBuffer): string => nameOf(struct ?? type);

/** The same device, for an engine that must leave it open. */
function lent(device: Device): Device {
  return {
    info: device.info,
    allocate: (words) => device.allocate(words),
    free: (allocation) => device.free(allocation),
    write: (...args) => device.write(...args),
    read: (...args) => device.read(...args),
    submit: (...args) => device.submit(...args),
    finish: () => device.finish(),
    dispose: async () => {},
  };
}

function checkKernel(method: string, kernel: Kernel): void {
  if (!Array.isArray(kernel?.memories))
    throw new InputError(`${method}() takes a kernel, as kernel() makes it`);
}

function checkBuffers(method: string, ...given: unknown[]): void {
  if (given.every((each) => each instanceof DeviceBuffer)) return;
  throw new InputError(`${method}() takes device buffers; make one with engine.buffer()`);
}

function synchronous<R>(result: R, method: string): R {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new InputError(
    `the function given to ${method}() cannot be async, nor start a job; await that outside it`,
  );
}
