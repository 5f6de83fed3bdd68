import type { Context } from './context.ts';
import { refuse, type Refusal } from './errors.ts';

/** Anything that a device makes. One that could not be made is invalid, and so is any use of it. */
export abstract class GpuObject implements GPUObjectBase {
  readonly #context: Context;
  #label: string;
  #refusal: Refusal | undefined;

  constructor(context: Context, descriptor?: GPUObjectDescriptorBase | null) {
    this.#context = context;
    this.#label = String(descriptor?.label ?? '');
  }

  /** Its interface's name in WebGPU. */
  abstract get __brand(): string;

  get label(): string {
    return this.#label;
  }

  set label(text: string) {
    this.#label = String(text);
  }

  get context(): Context {
    return this.#context;
  }

  /** What messages call it. */
  get title(): string {
    return this.labelled(this.__brand);
  }

  /** Why it is invalid. */
  get refusal(): Refusal | undefined {
    return this.#refusal;
  }

  invalidate(refusal: Refusal | undefined): void {
    this.#refusal ??= refusal;
  }

  checkUsableOn(context: Context): void {
    if (this.#refusal) refuse(`${this.title} is invalid, after ${this.#refusal.message}`);
    if (context !== this.#context) refuse(`${this.title} belongs to another device`);
  }

  /** Runs the checks and the work of `call`, which makes this object. */
  protected initialise(call: string, work: () => void): void {
    this.invalidate(this.#context.validate(this.labelled(call), work));
  }

  protected labelled(name: string): string {
    return this.#label ? `${name} ${JSON.stringify(this.#label)}` : name;
  }
}

/** What a command buffer uses, and may have been destroyed or mapped by the time that it is submitted. */
export interface Resource {
  checkAvailable(): void;
}
