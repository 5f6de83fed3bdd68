import {
  buffersOf,
  lower,
  type Allocation,
  type Binding,
  type Device,
  type DeviceCount,
  type DeviceOptions,
  type DispatchCommand,
  type Feature,
  type Kernel,
} from '@isobit/ir';
import { describeDifference } from '../mismatch.ts';

export interface DeviceCase {
  readonly name: string;
  readonly needs?: readonly Feature[];
  /** Rejects if the device breaks its contract. */
  run(rig: Rig): Promise<void>;
}

/** Small enough that buffers of a few thousand words span bindings, layers and dispatch rows. */
export const LOWERED_LIMITS: DeviceOptions = {
  limits: { bindingBytes: 16384, gridSide: 32, outputs: 2 },
};

export const listOf = (length: number, word: (index: number) => number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => word(index));

/** Shorthands over a device, which remember what they allocated. */
export class Rig {
  readonly device: Device;
  readonly #allocations: Allocation[] = [];

  constructor(device: Device) {
    this.device = device;
  }

  upload(words: ArrayLike<number>): Allocation {
    const allocation = this.device.allocate(words.length);
    this.#allocations.push(allocation);
    this.device.write(allocation, 0, Uint32Array.from(words));
    return allocation;
  }

  /** A bare allocation is bound whole. */
  dispatch(
    kernel: Kernel,
    count: number | DeviceCount,
    buffers: readonly (Allocation | Binding)[],
    uniforms: readonly number[] = [],
  ): DispatchCommand {
    return {
      kind: 'dispatch',
      kernel: lower(kernel, this.device.info.target),
      count,
      buffers: buffersOf(kernel).map(({ stride }, slot) => {
        const given = buffers[slot];
        return 'allocation' in given
          ? given
          : { allocation: given, length: Math.floor(given.words / stride) };
      }),
      uniforms: Uint32Array.from(uniforms),
    };
  }

  run(...dispatch: Parameters<Rig['dispatch']>): void {
    this.device.submit([this.dispatch(...dispatch)]);
  }

  async expect(source: Allocation, words: ArrayLike<number>, offset = 0): Promise<void> {
    expectWords(await this.device.read(source, offset, words.length), words);
  }

  release(): void {
    for (const allocation of this.#allocations.splice(0)) this.device.free(allocation);
  }
}

export function expectWords(actual: ArrayLike<number>, expected: ArrayLike<number>): void {
  const difference = describeDifference('u32', Uint32Array.from(expected), actual);
  if (difference) throw new Error(difference);
}
