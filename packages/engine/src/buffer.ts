import {
  checkOptionNames,
  InputError,
  isCompound,
  isWide,
  lanesOf,
  packedTypeOf,
  scalarOf,
  wordsIn,
  wordsOf,
  type Allocation,
  type Compound,
  type NumericType,
  type ScalarOf,
} from '@isobit/ir';
import { abortable, type WaitOptions } from './job-controls.ts';
import { checkPacked, isSameLayout, nameOf, SAMPLE_WORDS } from './layouts.ts';

export const ARRAYS = {
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  f64: Float64Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};

/** The typed array that holds a `T` on the host, with vectors laid end to end. */
export type HostArray<T extends NumericType = NumericType> = {
  f32: Float32Array;
  i32: Int32Array;
  u32: Uint32Array;
  f64: Float64Array;
  i64: BigInt64Array;
  u64: BigUint64Array;
}[ScalarOf<T>];

export type ScalarIn<A> = {
  [S in ScalarOf<NumericType>]: A extends HostArray<S> ? S : never;
}[ScalarOf<NumericType>];

export interface ReadOptions<T extends NumericType = NumericType> extends WaitOptions {
  /**
   * An array that you have finished with. If it has the right length, the result may take its
   * memory, so that a stream of reads makes no garbage.
   */
  readonly reuse?: HostArray<T>;
}

/** What buffers need from the engine that made them. */
export interface BufferOwner {
  read(
    allocation: Allocation,
    offset: number,
    words: number,
    spare?: Uint32Array,
  ): Promise<Uint32Array>;
  write(allocation: Allocation, offset: number, words: Uint32Array): void;
  release(lease: Lease): void;
}

/** One allocation's time as a buffer. All views of the buffer share it. */
export interface Lease {
  readonly owner: BufferOwner;
  /** `Engine.swap` changes it, with its anchor. */
  allocation: Allocation;
  /** While this can be reached, the pool leaves the allocation alone. */
  anchor?: object;
  readonly words: number;
  disposed: boolean;
  /** Whether it was made while recording, so that other steps may have used its memory before. */
  readonly isRecorded?: boolean;
  /** Whether it was a scope that disposed of it. */
  isOutOfScope?: boolean;
  /** Why its contents are wrong. */
  failure?: Error;
  /** The first words that the host gave it, or `true` once it is known to have padding. */
  padding?: Uint32Array | true;
}

export type Backing = Pick<Lease, 'allocation' | 'anchor'>;

export const backingOf = ({ allocation, anchor }: Lease): Backing => ({ allocation, anchor });

export function checkLive({ disposed, isOutOfScope, failure }: Lease, what: string): void {
  // The buffer may be a job's own, whose name would mean nothing to the caller.
  if (isOutOfScope) {
    throw new InputError(
      'a buffer has been disposed of by the engine.scope() that it was made in. Return your buffers from the scope, and start jobs, layouts and plans outside it',
    );
  }
  if (disposed) throw new InputError(`${what} has been disposed of`);
  if (failure) throw failure;
}

/** An array in device memory. */
export class DeviceBuffer<T extends NumericType = NumericType> {
  /** In a buffer of structs, what `read` gives their words as. */
  readonly type: T;
  /** The struct or matrix type of its elements, if they have one. */
  readonly struct: Compound | undefined;
  /** In elements: a buffer of ten `f32x4`, or of ten structs, has length 10. */
  readonly length: number;
  /** @internal */
  readonly lease: Lease;
  /** @internal */
  readonly isStreamed: boolean;

  /** @internal */
  constructor(lease: Lease, type: T, length: number, struct?: Compound, isStreamed = false) {
    this.struct = struct;
    this.isStreamed = isStreamed;
    this.lease = lease;
    this.type = type;
    this.length = length;
  }

  get byteLength(): number {
    return 4 * this.length * wordsPer(this.struct ?? this.type);
  }

  /** Waits for the work queued so far, and copies `length` elements from `start` to the host. */
  read(options?: ReadOptions<T>): Promise<HostArray<T>>;
  read(start?: number, length?: number, options?: ReadOptions<T>): Promise<HostArray<T>>;
  async read(
    start: number | ReadOptions<T> = 0,
    length?: number,
    options: ReadOptions<T> = {},
  ): Promise<HostArray<T>> {
    if (typeof start === 'object') return this.read(0, undefined, start);
    checkOptionNames('read', options, ['signal', 'reuse']);
    const [offset, size] = wordRange(this, start, length ?? this.length - start);
    const { signal, reuse } = options;
    if (reuse !== undefined) scalarIn(reuse);
    const spare =
      reuse?.byteLength === 4 * size
        ? new Uint32Array(reuse.buffer, reuse.byteOffset, size)
        : undefined;
    const { owner, allocation } = this.lease;
    const words = await abortable(signal, () => owner.read(allocation, offset, size, spare));
    const Typed = ARRAYS[scalarOf<NumericType>(this.type)];
    return new Typed(
      words.buffer as ArrayBuffer,
      words.byteOffset,
      (4 * size) / Typed.BYTES_PER_ELEMENT,
    ) as HostArray<T>;
  }

  /** Replaces elements from `start` on, after the work queued so far. */
  write(data: HostArray<T>, start = 0): void {
    const [offset, size] = wordRange(this, start, elementsIn(data, this.struct ?? this.type));
    const words = new Uint32Array(data.buffer, data.byteOffset, size);
    this.lease.owner.write(this.lease.allocation, offset, words);
    if (offset === 0 && this.lease.padding !== true)
      this.lease.padding = words.slice(0, SAMPLE_WORDS);
  }

  /** The same memory as another type. Disposing of either disposes of both. */
  as<U extends NumericType>(type: U | { readonly type: U }): DeviceBuffer<U>;
  as(type: Compound): DeviceBuffer<ScalarOf<T>>;
  as(type: ElementType): DeviceBuffer {
    const element = isCompound(type) ? type : numericType(type);
    const length = this.byteLength / 4 / wordsPer(element);
    if (!Number.isInteger(length)) {
      throw new InputError(
        `${this.length} elements of ${nameOf(this.struct ?? this.type)} do not make whole elements of ${nameOf(element)}`,
      );
    }
    if (typeof element === 'string') return new DeviceBuffer(this.lease, element, length);
    const scalar =
      wordsIn(element.shape) % 2 && isWide(this.type) ? 'u32' : scalarOf<NumericType>(this.type);
    return new DeviceBuffer(this.lease, scalar, length, element);
  }

  /** The first `length` elements, in the same memory. Disposing of either disposes of both. */
  first(length: number): DeviceBuffer<T> {
    wordRange(this, 0, length);
    return new DeviceBuffer(this.lease, this.type, length, this.struct);
  }

  /**
   * A view for a kernel that loads each element about once, so that the map which wrote it may as
   * well be computed there.
   */
  streamed(): DeviceBuffer<T> {
    return new DeviceBuffer(this.lease, this.type, this.length, this.struct, true);
  }

  /** Whether the two are one buffer, or views of one. */
  sharesMemoryWith(other: DeviceBuffer): boolean {
    return this.lease === other.lease;
  }

  /** Returns the memory to the engine. Work that is already queued still completes. */
  dispose(): void {
    if (this.lease.disposed) return;
    this.lease.disposed = true;
    this.lease.owner.release(this.lease);
  }
}

export type ElementType = NumericType | { readonly type: NumericType } | Compound;

export const wordsPer = (element: NumericType | Compound): number =>
  typeof element === 'string' ? wordsOf(element) : wordsIn(element.shape);

/** Whether two buffers' elements are of one type. */
export function holdAlike(a: DeviceBuffer, b: DeviceBuffer): boolean {
  if (a.struct && b.struct) return isSameLayout(a.struct.shape, b.struct.shape);
  return !a.struct && !b.struct && a.type === b.type;
}

/** For what takes numbers or vectors, and would misread the length of a buffer of structs. */
export function checkPlain(what: string, given: unknown): void {
  if (!(given instanceof DeviceBuffer && given.struct)) return;
  throw new InputError(
    `${what} must hold numbers or vectors, not ${nameOf(given.struct)}; view its words with as(), as in buffer.as(${given.type})`,
  );
}

export function numericType<T extends NumericType>(type: T | { readonly type: T }): T {
  const name = typeof type === 'string' ? type : type?.type;
  if (/^[fiu](32|64)(x[234])?$/.test(name)) return name;
  throw new InputError(
    `a buffer holds ${Object.keys(ARRAYS).join(', ')} or vectors of them, not ${name}`,
  );
}

/** The name of a typed array's class, even when it comes from another realm. */
const classOf = (data: unknown): string => Object.prototype.toString.call(data).slice(8, -1);

export function scalarIn(data: unknown): ScalarOf<NumericType> {
  const scalar = (Object.keys(ARRAYS) as ScalarOf<NumericType>[]).find(
    (name) => ARRAYS[name].name === classOf(data),
  );
  if (scalar) return scalar;
  const hint = data instanceof Promise ? ', so await it' : '';
  throw new InputError(
    `expected a Float32Array, Int32Array, Uint32Array or their 64-bit kin but got ${classOf(data)}${hint}`,
  );
}

export function elementsIn(data: HostArray, type: NumericType | Compound): number {
  const scalar = scalarIn(data);
  if (typeof type !== 'string') {
    checkPacked(data, packedTypeOf(data), type);
    return data.byteLength / 4 / wordsPer(type);
  }
  if (scalar !== scalarOf(type)) {
    throw new InputError(
      `a buffer of ${type} takes a ${ARRAYS[scalarOf(type)].name}, not ${classOf(data)}`,
    );
  }
  if (data.length % lanesOf(type) === 0) return data.length / lanesOf(type);
  throw new InputError(`${data.length} numbers do not make whole elements of ${type}`);
}

/** Checks a range of elements, and gives its offset and size in words. */
export function wordRange(buffer: DeviceBuffer, start: number, length: number): [number, number] {
  checkLive(buffer.lease, 'this buffer');
  const isWhole = Number.isInteger(start) && Number.isInteger(length) && start >= 0 && length >= 0;
  if (!isWhole || start + length > buffer.length) {
    throw new InputError(
      `${length} elements from ${start} do not lie in a buffer of ${buffer.length}`,
    );
  }
  const words = wordsPer(buffer.struct ?? buffer.type);
  return [start * words, length * words];
}

/** The buffers in a value, looking through arrays, plain objects and textures. */
export function buffersIn(value: unknown): DeviceBuffer[] {
  if (value instanceof DeviceBuffer) return [value];
  const isContainer =
    Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype);
  if (isContainer) return Object.values(value).flatMap(buffersIn);
  const texels = (value as { texels?: unknown } | undefined)?.texels;
  return texels instanceof DeviceBuffer ? [texels] : [];
}

/** Disposes of each buffer in the given values, looking through arrays and plain objects. */
export function disposeBuffers(...values: unknown[]): void {
  for (const buffer of buffersIn(values)) buffer.dispose();
}
