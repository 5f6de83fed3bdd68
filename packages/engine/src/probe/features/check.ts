import {
  buffersOf,
  lower,
  type Allocation,
  type Command,
  type Device,
  type DeviceOptions,
  type Kernel,
} from '@isobit/ir';

/** What a device is opened with, so that it does not use what it gets wrong. */
export type Cure = Pick<DeviceOptions, 'without' | 'limits'>;

export interface Fault {
  readonly description: string;
  /** With none, the device cannot be used. */
  readonly cure?: Cure & { readonly outcome: string };
}

/** Gives the first fault that it finds. A check that does not apply to the device runs nothing. */
export type Check = (bench: Bench) => Promise<Fault | undefined>;

/** Distinct words with every bit in use. */
export const patternWord = (k: number): number => Math.imul(k + 1, 0x9e3779b1) >>> 0;

export const pattern = (length: number, first = 0): Uint32Array =>
  Uint32Array.from({ length }, (_, k) => patternWord(first + k));

/** Says where words first differ from those expected. */
export function difference(
  what: string,
  got: ArrayLike<number>,
  expected: ArrayLike<number>,
): string | undefined {
  const at = Array.from(expected).findIndex((word, k) => got[k] !== word >>> 0);
  return at < 0 ? undefined : `${what} gave ${got[at]}, not ${expected[at] >>> 0}, at word ${at}`;
}

/** A device under test, less what it has been found to get wrong, and the memory that checks take. */
export class Bench {
  readonly device: Device;
  readonly info: Device['info'];
  readonly #held: Allocation[] = [];
  readonly #batch: Command[] = [];

  constructor(device: Device, info: Device['info']) {
    this.device = device;
    this.info = info;
  }

  allocate(words: number): Allocation {
    this.#held.push(this.device.allocate(words));
    return this.#held.at(-1)!;
  }

  upload(words: Uint32Array): Allocation {
    const allocation = this.allocate(words.length);
    this.device.write(allocation, 0, words);
    return allocation;
  }

  /** All checks' commands go out as one batch, so that their shaders compile side by side. */
  async submit(...commands: Command[]): Promise<void> {
    this.#batch.push(...commands);
    await Promise.resolve();
    if (this.#batch.length > 0) this.device.submit(this.#batch.splice(0));
  }

  /** Takes each buffer's contents by name, and gives them back as the kernel left them. */
  async run(
    kernel: Kernel,
    count: number,
    contents: Record<string, Uint32Array>,
  ): Promise<Record<string, Uint32Array>> {
    const lowered = lower(kernel, this.info.target);
    const memories = buffersOf(lowered);
    const buffers = memories.map(({ name, stride }) => ({
      allocation: this.upload(contents[name]),
      length: contents[name].length / stride,
    }));
    const uniforms = new Uint32Array(0);
    await this.submit({ kind: 'dispatch', kernel: lowered, count, buffers, uniforms });
    const reads = memories.map(async ({ name, access }, slot) => {
      if (access === 'input') return [name, contents[name]];
      return [name, await this.device.read(buffers[slot].allocation, 0, contents[name].length)];
    });
    return Object.fromEntries(await Promise.all(reads));
  }

  release(): void {
    for (const allocation of this.#held.splice(0)) this.device.free(allocation);
  }
}
