import type { Context } from '../base/context.ts';
import { checkAtMost, refuse } from '../base/errors.ts';
import { GpuObject, type Resource } from '../base/object.ts';
import { oneOf, size32 } from '../base/webidl.ts';

const MOST_QUERIES = 4096;

/** Timestamps come from the host's clock, once the work before them is done. */
export class GpuQuerySet extends GpuObject implements GPUQuerySet, Resource {
  readonly type: GPUQueryType;
  readonly count: number;
  #nanoseconds = new BigUint64Array(0);
  #isDestroyed = false;

  constructor(context: Context, descriptor: GPUQuerySetDescriptor) {
    super(context, descriptor);
    this.type = oneOf('type', descriptor.type, ['occlusion', 'timestamp']);
    this.count = size32('count', descriptor.count);
    if (this.type === 'timestamp' && !context.features.has('timestamp-query'))
      throw new TypeError('timestamps need the feature timestamp-query');
    this.initialise('createQuerySet', () => {
      checkAtMost('count', this.count, MOST_QUERIES);
      this.#nanoseconds = new BigUint64Array(this.count);
    });
  }

  get __brand(): 'GPUQuerySet' {
    return 'GPUQuerySet';
  }

  destroy(): undefined {
    this.#isDestroyed = true;
  }

  checkAvailable(): void {
    if (this.#isDestroyed) refuse(`${this.title} has been destroyed`);
  }

  checkQueries(context: Context, first: number, count: number): void {
    this.checkUsableOn(context);
    if (first >= this.count || first + count > this.count)
      refuse(`${count} queries from ${first} do not lie in ${this.title}, which has ${this.count}`);
  }

  async stamp(index: number): Promise<void> {
    await this.context.engine.finish();
    this.#nanoseconds[index] = BigInt(Math.round(1e6 * performance.now()));
  }

  bytesOf(first: number, count: number): Uint8Array {
    return new Uint8Array(this.#nanoseconds.buffer, 8 * first, 8 * count);
  }
}
