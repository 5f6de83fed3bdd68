import {
  checkOptionNames,
  InputError,
  lanesOf,
  scalarOf,
  type Allocation,
  type NumericType,
  type ScalarOf,
} from '@isobit/ir';
import { abortable, type WaitOptions } from './job-controls.ts';

const ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };

/** The typed array that holds a `T` on the host, with vectors laid end to end. */
export type HostArray<T extends NumericType = NumericType> = {
  f32: Float32Array;
  i32: Int32Array;
  u32: Uint32Array;
}[ScalarOf<T>];

export type ScalarIn<A> = A extends Float32Array ? 'f32' : A extends Int32Array ? 'i32' : 'u32';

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
  readonly allocation: Allocation;
  /** While this can be reached, the pool leaves the allocation alone. */
  anchor?: object;
  disposed: boolean;
}

/** An array in device memory. */
export class DeviceBuffer<T extends NumericType = NumericType> {
  readonly type: T;
  /** In elements: a buffer of ten `f32x4` has length 10. */
  readonly length: number;
  /** @internal */
  readonly lease: Lease;
  /** @internal */
  readonly isStreamed: boolean;

  /** @internal */
  constructor(lease: Lease, type: T, length: number, isStreamed = false) {
    this.isStreamed = isStreamed;
    this.lease = lease;
    this.type = type;
    this.length = length;
  }

  get byteLength(): number {
    return 4 * this.length * lanesOf(this.type);
  }

  /** Waits for the work queued so far, and copies `length` elements from `start` to the host. */
  read(options?: WaitOptions): Promise<HostArray<T>>;
  read(start?: number, length?: number, options?: WaitOptions): Promise<HostArray<T>>;
  async read(
    start: number | WaitOptions = 0,
    length?: number,
    options: WaitOptions = {},
  ): Promise<HostArray<T>> {
    if (typeof start === 'object') return this.read(0, undefined, start);
    checkOptionNames('read', options, ['signal']);
    const [offset, size] = wordRange(this, start, length ?? this.length - start);
    const { owner, allocation } = this.lease;
    const words = await abortable(options.signal, () => owner.read(allocation, offset, size));
    const Typed = ARRAYS[scalarOf<NumericType>(this.type)];
    return new Typed(words.buffer as ArrayBuffer, words.byteOffset, size) as HostArray<T>;
  }

  /**
   * Reads all the words, into `spare` if it has their length and the device can. A stream of reads
   * then makes no garbage.
   * @internal
   */
  async readReusing(spare: Uint32Array | undefined, signal?: AbortSignal): Promise<Uint32Array> {
    const [, size] = wordRange(this, 0, this.length);
    const { owner, allocation } = this.lease;
    const into = spare?.length === size ? spare : undefined;
    return abortable(signal, () => owner.read(allocation, 0, size, into));
  }

  /** Replaces elements from `start` on, after the work queued so far. */
  write(data: HostArray<T>, start = 0): void {
    const [offset, size] = wordRange(this, start, elementsIn(data, this.type));
    this.lease.owner.write(
      this.lease.allocation,
      offset,
      new Uint32Array(data.buffer, data.byteOffset, size),
    );
  }

  /** The same memory as another type. Disposing of either disposes of both. */
  as<U extends NumericType>(type: U | { readonly type: U }): DeviceBuffer<U> {
    const name = numericType(type);
    const length = this.byteLength / 4 / lanesOf(name);
    if (!Number.isInteger(length)) {
      throw new InputError(
        `${this.length} elements of ${this.type} do not make whole elements of ${name}`,
      );
    }
    return new DeviceBuffer(this.lease, name, length);
  }

  /** The first `length` elements, in the same memory. Disposing of either disposes of both. */
  first(length: number): DeviceBuffer<T> {
    wordRange(this, 0, length);
    return new DeviceBuffer(this.lease, this.type, length);
  }

  /**
   * A view for a kernel that loads each element about once, so that the map which wrote it may as
   * well be computed there.
   * @internal
   */
  streamed(): DeviceBuffer<T> {
    return new DeviceBuffer(this.lease, this.type, this.length, true);
  }

  /** Returns the memory to the engine. Work that is already queued still completes. */
  dispose(): void {
    if (this.lease.disposed) return;
    this.lease.disposed = true;
    this.lease.owner.release(this.lease);
  }
}

export function numericType<T extends NumericType>(type: T | { readonly type: T }): T {
  const name = typeof type === 'string' ? type : type?.type;
  if (/^[fiu]32(x[234])?$/.test(name)) return name;
  throw new InputError(`a buffer holds f32, i32, u32 or vectors of them, not ${name}`);
}

/** The name of a typed array's class, even when it comes from another realm. */
const classOf = (data: unknown): string => Object.prototype.toString.call(data).slice(8, -1);

export function scalarIn(data: unknown): 'f32' | 'i32' | 'u32' {
  const scalar = (['f32', 'i32', 'u32'] as const).find(
    (name) => ARRAYS[name].name === classOf(data),
  );
  if (scalar) return scalar;
  throw new InputError(
    `expected a Float32Array, Int32Array or Uint32Array but got ${classOf(data)}`,
  );
}

export function elementsIn(data: HostArray, type: NumericType): number {
  if (scalarIn(data) !== scalarOf(type)) {
    throw new InputError(
      `a buffer of ${type} takes a ${ARRAYS[scalarOf(type)].name}, not ${classOf(data)}`,
    );
  }
  if (data.length % lanesOf(type) === 0) return data.length / lanesOf(type);
  throw new InputError(`${data.length} numbers do not make whole elements of ${type}`);
}

/** Checks a range of elements, and gives its offset and size in words. */
export function wordRange(buffer: DeviceBuffer, start: number, length: number): [number, number] {
  if (buffer.lease.disposed) throw new InputError('this buffer has been disposed of');
  const isWhole = Number.isInteger(start) && Number.isInteger(length) && start >= 0 && length >= 0;
  if (!isWhole || start + length > buffer.length) {
    throw new InputError(
      `${length} elements from ${start} do not lie in a buffer of ${buffer.length}`,
    );
  }
  return [start * lanesOf(buffer.type), length * lanesOf(buffer.type)];
}

/** The buffers in a value, looking through arrays and plain objects. */
export function buffersIn(value: unknown): DeviceBuffer[] {
  if (value instanceof DeviceBuffer) return [value];
  const isContainer =
    Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype);
  return isContainer ? Object.values(value).flatMap(buffersIn) : [];
}

/** Disposes of each buffer in the given values, looking through arrays and plain objects. */
export function disposeBuffers(...values: unknown[]): void {
  for (const buffer of buffersIn(values)) buffer.dispose();
}
