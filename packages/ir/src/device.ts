/**
 * The contract between the engine and a back end.
 *
 * A back end runs kernels that are already validated and lowered, over untyped words. It does not
 * check arguments, pool memory, choose strategies, or lower collectives. It does keep every access
 * in range as the IR defines, and copes with buffers larger than one binding or texture.
 *
 * Everything takes effect in the order of the calls, and only `read` and `finish` wait. A failure
 * rejects the `read`s and `finish`es that follow it with a `DeviceError`; none ever hangs.
 */
import type { Kernel } from './nodes.ts';
import type { Op } from './ops.ts';

export type BackendName = 'webgpu' | 'webgl2' | 'cpu';

/**
 * What a device runs natively. A kernel may use any of the first four anywhere, as the engine
 * lowers what is missing. A strategy names those that it needs.
 *
 * - `stores`: `storage` buffers.
 * - `atomics`: atomic expressions.
 * - `workgroups`: a workgroup size, with its built-ins, memory and barriers.
 * - `subgroups`: subgroup expressions and built-ins.
 * - `tasks`: a few long invocations do best, `engine.info.threads` at once, as workgroups of one
 *   with their memory as scratch. Such a device also keeps to a kernel's `sequence`.
 * - `scatter`: a collective's emits are combined by drawing points.
 * - `blending`: points can also add floats, in no fixed order, for `engine.blend`. Only fast mode
 *   has it.
 * - `timestamps`: commands can be timed on the device.
 */
export type Feature = (typeof FEATURES)[number];

export const FEATURES = [
  'stores',
  'atomics',
  'workgroups',
  'subgroups',
  'tasks',
  'scatter',
  'blending',
  'timestamps',
] as const;

export interface Limits {
  /** The largest buffer. */
  readonly bufferBytes: number;
  /** The most of a buffer that one binding or 2D texture holds. Larger ones span several, or layers. */
  readonly bindingBytes: number;
  /** Storage bindings or samplers per kernel. */
  readonly bindings: number;
  /** Buffers that one pass can write. */
  readonly outputs: number;
  /** Workgroups along one axis of a dispatch, or texels along one side of a texture. */
  readonly gridSide: number;
  /** Zero with no `workgroups`. */
  readonly workgroupSize: number;
  readonly workgroupBytes: number;
  /** On a GPU, the most statements, by estimate and over all invocations, to hand over at a time. */
  readonly submitSteps?: number;
}

/** What `lower` must know about the language that a back end compiles to. */
export interface Target {
  /** Floats follow IEEE 754 exactly, so they need no guard and there are no native operations. */
  readonly ieee: boolean;
  /** Without `ieee`: its sums and products were seen to keep subnormals. */
  readonly keepsSubnormals?: boolean;
  /** The loop iterations after which its driver silently stops a shader. Lowering then adds few. */
  readonly loopCap?: number;
  /** It has 64-bit scalars, and vectors of two. Otherwise they become pairs of words. */
  readonly hasWideTypes?: boolean;
  /** Operations to be built from others. */
  readonly lacks: readonly Op[];
}

export interface DeviceInfo {
  readonly backend: BackendName;
  /** The adapter and driver, for people to read. */
  readonly adapter: string;
  /** A GPU API that is emulated on the CPU. */
  readonly software: boolean;
  readonly features: readonly Feature[];
  readonly limits: Limits;
  /** @internal */
  readonly target: Target;
  /** A dispatch may bind an `inout`'s memory as an input too, and then reads its old contents there. */
  readonly readsOldContents?: boolean;
  /** How many tasks run at once: 1 with no `tasks`. */
  readonly threads: number;
  /** Why the CPU has no worker, if it has none. Its kernels then hold up the caller while they run. */
  readonly onCallingThread?: string;
}

export interface DeviceOptions {
  /** Lowers the device's own limits. No result changes. */
  readonly limits?: Partial<Limits>;
  /**
   * Features to treat as absent, which reaches other strategies and lowerings. No result changes.
   */
  readonly without?: readonly Feature[];
  /** Uses the driver's own arithmetic, functions and blending, and gives up identical bits. */
  readonly fast?: boolean;
  /** CPU threads. The default is one per core. */
  readonly threads?: number;
  /** Invocations per workgroup, for kernels that leave it open. WebGPU's default is 64. */
  readonly workgroupSize?: number;
}

/** Device memory. A back end adds its own fields. */
export interface Allocation {
  readonly words: number;
}

export interface Binding {
  readonly allocation: Allocation;
  /** In the kernel's elements. It may cover less than the allocation, or nothing. */
  readonly length: number;
}

/** A count that lives on the device: the word at `index`, or `max` if that is lower. */
export interface DeviceCount {
  readonly allocation: Allocation;
  readonly index: number;
  readonly max: number;
}

/** A buffer that a dispatch writes is bound once and does not hold its count. */
export interface DispatchCommand {
  readonly kind: 'dispatch';
  /** The same object each time, so compiled code can be cached under it. */
  readonly kernel: Kernel;
  readonly count: number | DeviceCount;
  /** In the order of `buffersOf(kernel)`. */
  readonly buffers: readonly Binding[];
  /** Each uniform's lanes, in order and unpadded. They may change between submissions. */
  readonly uniforms: Uint32Array;
}

/** Offsets and sizes are in words. */
export interface FillCommand {
  readonly kind: 'fill';
  readonly target: Allocation;
  readonly offset: number;
  readonly words: number;
  readonly value: number;
}

/** Between two different allocations, in words. */
export interface CopyCommand {
  readonly kind: 'copy';
  readonly source: Allocation;
  readonly sourceOffset: number;
  readonly target: Allocation;
  readonly offset: number;
  readonly words: number;
}

/**
 * Combines record `r` of `values` into element `indices[r]` of the target, for `r` below `count`.
 * Indices out of range are skipped. Under `store` the last record wins. `add` is for `f32`, and
 * needs `blending`.
 */
export interface ScatterCommand {
  readonly kind: 'scatter';
  readonly op: 'store' | 'min' | 'max' | 'add';
  /** Whether `min` and `max` compare as `i32`. */
  readonly signed: boolean;
  /** Words per element: 1 to 4 for `store` and `add`, else 1. */
  readonly stride: number;
  readonly count: number;
  readonly indices: Allocation;
  readonly values: Allocation;
  readonly target: Binding;
}

/** Copies to or from a buffer or texture of the caller's. The device's own `Bridge` makes it. */
export interface ExchangeCommand {
  readonly kind: 'exchange';
  /** Gets what the back end writes its commands with, if it has such a thing. */
  run(encoder?: unknown): void;
}

/** A recorded program submits the same objects again, so state can be cached under them. */
export type Command =
  DispatchCommand | FillCommand | CopyCommand | ScatterCommand | ExchangeCommand;

export interface Device {
  readonly info: DeviceInfo;
  /** On the caller's own device or context: the parts that the back end builds a `Bridge` from. */
  readonly shared?: object;
  /** At least one word, with unspecified contents. Throws a `LimitError` if it cannot fit. */
  allocate(words: number): Allocation;
  /** Commands that were already submitted still see the memory. */
  free(allocation: Allocation): void;
  /**
   * A part of an allocation as one of its own, in the same memory, if the device can bind that. It is
   * never freed. `isContended` says that another part is bound beside it, and one of them is written.
   */
  range?(
    whole: Allocation,
    offset: number,
    words: number,
    isContended: boolean,
  ): Allocation | undefined;
  /** The caller may change `data` as soon as this returns. */
  write(target: Allocation, offset: number, data: Uint32Array): void;
  /**
   * Gives an array of its own, on an unshared buffer of exactly that size. Or it may fill and give
   * `spare`, an array of that length which the caller is done with.
   */
  read(
    source: Allocation,
    offset: number,
    words: number,
    spare?: Uint32Array,
  ): Promise<Uint32Array>;
  /**
   * Takes the uniforms as they are now. With `timestamps`, `onTimed` gets each command's
   * milliseconds before a later `finish` resolves.
   */
  submit(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void;
  finish(): Promise<void>;
  /** Releases everything and rejects pending waits. An idle device never keeps a process alive. */
  dispose(): Promise<void>;
}

/** A device's own features and limits, less what the options take away. */
export function restrict(info: DeviceInfo, options: DeviceOptions): DeviceInfo {
  const limits = { ...info.limits };
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    limits[name] = Math.min(limits[name]!, options.limits?.[name] ?? Infinity);
  }
  const features = info.features.filter((feature) => !options.without?.includes(feature));
  return { ...info, limits, features };
}
