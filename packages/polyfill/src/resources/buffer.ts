import type { Context } from '../base/context.ts';
import { checkAtMost, checkMultiple, operationError, refuse } from '../base/errors.ts';
import { BufferUsage, hasUnknownBits, MapMode } from '../base/flags.ts';
import { GpuObject, type Resource } from '../base/object.ts';
import { optional, size32, size64 } from '../base/webidl.ts';
import { Mapping } from './mapping.ts';
import { Memory } from './memory.ts';

/** Some libraries give every buffer every usage, and those should not all be held twice. */
const MOST_MIRRORED_BYTES = 4 << 20;
const MOST_MIRRORED_STORAGE_BYTES = 64 << 10;

export class GpuBuffer extends GpuObject implements GPUBuffer, Resource {
  readonly size: number;
  readonly usage: number;
  #memory: Memory | undefined;
  #mapping: Mapping | undefined;
  /** `isValid` is false for a request that is only waiting to be rejected. */
  #pending: { readonly isValid: boolean; reject(error: DOMException): void } | undefined;
  #isDestroyed = false;

  constructor(context: Context, descriptor: GPUBufferDescriptor) {
    super(context, descriptor);
    const size = (this.size = size64('size', descriptor.size));
    const usage = (this.usage = size32('usage', descriptor.usage));
    if (descriptor.mappedAtCreation) {
      if (size % 4 !== 0)
        throw new RangeError(`a mapped buffer's size must be a multiple of 4, not ${size}`);
      this.#mapping = new Mapping(0, new ArrayBuffer(size), true);
      context.mapped.add(this);
    }
    this.initialise('createBuffer', () => {
      checkUsage(usage);
      checkAtMost('size', size, context.limits.maxBufferSize);
      this.#memory = context.allocate(() => new Memory(context.engine, size, isMirrored(this)));
    });
  }

  get __brand(): 'GPUBuffer' {
    return 'GPUBuffer';
  }

  get mapState(): GPUBufferMapState {
    return this.#mapping ? 'mapped' : this.#pending ? 'pending' : 'unmapped';
  }

  get memory(): Memory {
    return this.#memory!;
  }

  async mapAsync(mode: number, offset: number = 0, size?: number): Promise<undefined> {
    const { context } = this;
    const [flags, start] = [size32('mode', mode), size64('offset', offset)];
    const length = optional(size64, 'size', size) ?? Math.max(this.size - start, 0);
    const refusal = context.validate('mapAsync', () => {
      if (this.mapState !== 'unmapped') refuse(`${this.title} is already ${this.mapState}`);
      this.#checkMappable(flags, start, length);
    });
    if (this.mapState !== 'unmapped') throw operationError(refusal!.message);
    return new Promise((resolve, reject) => {
      const pending = (this.#pending = { isValid: !refusal, reject });
      context.mapped.add(this);
      const end = (data?: ArrayBuffer): void => {
        if (this.#pending !== pending) return;
        this.#pending = undefined;
        if (data) {
          this.#mapping = new Mapping(start, data, flags === MapMode.WRITE);
          return resolve(undefined);
        }
        context.mapped.delete(this);
        reject(context.isLost ? aborted('the device was lost') : operationError(refusal!.message));
      };
      context.wait<ArrayBuffer | undefined>(
        async () => (refusal ? undefined : this.memory.read(start, length)),
        end,
      );
    });
  }

  getMappedRange(offset: number = 0, size?: number): ArrayBuffer {
    const start = size64('offset', offset);
    const length = optional(size64, 'size', size) ?? Math.max(this.size - start, 0);
    if (!this.#mapping) throw operationError(`${this.title} is not mapped`);
    return this.#mapping.piece(start, length);
  }

  unmap(): undefined {
    const [mapping, memory] = [this.#mapping, this.#memory];
    this.#pending?.reject(aborted(`${this.title} was unmapped before it was mapped`));
    this.#mapping = this.#pending = undefined;
    this.context.mapped.delete(this);
    const pieces = mapping?.close() ?? [];
    if (!memory || !mapping?.isWritable) return;
    for (const [offset, bytes] of pieces) this.context.enqueue(() => memory.write(offset, bytes));
  }

  destroy(): undefined {
    this.unmap();
    this.#isDestroyed = true;
    this.context.enqueue(() => this.#memory?.dispose());
  }

  checkAvailable(): void {
    if (this.#isDestroyed) refuse(`${this.title} has been destroyed`);
    if (this.#mapping || this.#pending?.isValid) refuse(`${this.title} is mapped`);
  }

  /** Checks that a device may use some of its bytes in this way. */
  checkUse(context: Context, usage: keyof typeof BufferUsage, offset: number, size: number): void {
    this.checkUsableOn(context);
    if (!(this.usage & BufferUsage[usage])) refuse(`${this.title} lacks the usage ${usage}`);
    if (size < 0 || offset + size > this.size)
      refuse(`${size} bytes from ${offset} do not lie in ${this.title}, which has ${this.size}`);
  }

  #checkMappable(mode: number, offset: number, size: number): void {
    if (mode !== MapMode.READ && mode !== MapMode.WRITE)
      refuse(`mode must be READ or WRITE, not ${mode}`);
    this.checkUse(this.context, mode === MapMode.READ ? 'MAP_READ' : 'MAP_WRITE', offset, size);
    this.checkAvailable();
    checkMultiple('offset', offset, 8);
    checkMultiple('size', size, 4);
  }
}

const aborted = (message: string): DOMException => new DOMException(message, 'AbortError');

function checkUsage(usage: number): void {
  const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST } = BufferUsage;
  if (usage === 0 || hasUnknownBits(usage, BufferUsage))
    refuse(`usage must be one or more flags of GPUBufferUsage, not ${usage}`);
  if (usage & MAP_READ && usage & ~(MAP_READ | COPY_DST))
    refuse('MAP_READ goes with no usage but COPY_DST');
  if (usage & MAP_WRITE && usage & ~(MAP_WRITE | COPY_SRC))
    refuse('MAP_WRITE goes with no usage but COPY_SRC');
}

function isMirrored({ size, usage }: GpuBuffer): boolean {
  const { UNIFORM, INDIRECT, MAP_WRITE, STORAGE } = BufferUsage;
  const most = usage & STORAGE ? MOST_MIRRORED_STORAGE_BYTES : MOST_MIRRORED_BYTES;
  return (usage & (UNIFORM | INDIRECT | MAP_WRITE)) !== 0 && size <= most;
}
