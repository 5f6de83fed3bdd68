import {
  bytesOf,
  checkOptionNames,
  InputError,
  isCompound,
  isNarrow,
  isWide,
  named,
  narrow,
  scalarOf,
  wordsIn,
  type Allocation,
  type Compound,
  type NumericType,
  type ScalarOf,
} from '@isobit/ir';
import {
  ARRAYS,
  elementsIn,
  numericType,
  scalarIn,
  wordsFrom,
  wordsPer,
  type HostArray,
  type HostData,
} from './host-arrays.ts';
import { abortable, type WaitOptions } from './job-controls.ts';
import { isSameLayout, nameOf, SAMPLE_WORDS } from './layouts.ts';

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
  /** The same for a range that starts or ends within a word. */
  writeLanes(lease: Lease, offset: number, size: number, words: Uint32Array): void;
  release(lease: Lease): void;
}

/** One allocation's time as a buffer. All views of the buffer share it. */
export interface Lease {
  readonly owner: BufferOwner;
  /** `Engine.swap` changes it, with its anchor. */
  allocation: Allocation;
  /** While this can be reached, the pool leaves the allocation alone. */
  anchor?: object;
  /** Narrow lanes may end within a word, and then it has a fraction. So may any offset or size. */
  readonly words: number;
  /** Whether it was made from a `Uint8ClampedArray`. */
  isClamped?: boolean;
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

/**
 * An array in device memory. It may be larger than one binding or texture, up to
 * `engine.info.limits.bufferBytes`.
 */
export class DeviceBuffer<T extends NumericType = NumericType> {
  /** In a buffer of structs, what `read` gives their words as. */
  readonly type: T;
  /** The struct or matrix type of its elements, if they have one. */
  readonly struct: Compound | undefined;
  /** In elements: a buffer of ten `f32x4`, or of ten structs, has length 10. */
  readonly length: number;
  readonly byteLength: number;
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
    this.byteLength = 4 * length * wordsPer(struct ?? type);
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
      reuse?.byteLength === 4 * size && !isNarrow(this.type)
        ? new Uint32Array(reuse.buffer, reuse.byteOffset, size)
        : undefined;
    const { owner, allocation } = this.lease;
    const first = Math.floor(offset);
    const span = size && Math.ceil(offset + size) - first;
    const words = await abortable(signal, () => owner.read(allocation, first, span, spare));
    const scalar = scalarOf<NumericType>(this.type);
    const skipped = words.byteOffset + 4 * (offset - first);
    const [bytes, from] =
      span === size && offset === first
        ? [words.buffer as ArrayBuffer, skipped]
        : [words.buffer.slice(skipped, skipped + 4 * size) as ArrayBuffer, 0];
    const Typed = ARRAYS[scalar];
    if (Typed.BYTES_PER_ELEMENT > bytesOf(scalar))
      return named(narrow.valuesOfHalves)(new Uint16Array(bytes)) as HostArray<T>;
    return new Typed(bytes, from, (4 * size) / bytesOf(scalar)) as HostArray<T>;
  }

  /** Replaces elements from `start` on, after the work queued so far. */
  write(data: HostData<T>, start = 0): void {
    const { lease, type } = this;
    const [offset, size] = wordRange(this, start, elementsIn(data, this.struct ?? type));
    const words = wordsFrom(data, this.struct ?? type);
    if (isOfWords(lease, offset, size)) lease.owner.write(lease.allocation, offset, words);
    else lease.owner.writeLanes(lease, offset, size, words);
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
      (wordsIn(element.shape) % 2 && isWide(this.type)) || isNarrow(this.type)
        ? 'u32'
        : scalarOf<NumericType>(this.type);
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

/** Whether a range can be changed as whole words. What follows a buffer's last lane is never seen. */
const isOfWords = ({ words }: Lease, offset: number, size: number): boolean =>
  offset % 1 === 0 && (size % 1 === 0 || offset + size === words);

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

/**
 * Disposes of each buffer in the given values, looking through arrays and plain objects. It is for
 * work that awaits, and so cannot use `engine.scope`.
 */
export function disposeBuffers(...values: unknown[]): void {
  for (const buffer of buffersIn(values)) buffer.dispose();
}
