import type { Engine } from '@isobit/engine';
import { LimitError } from '@isobit/ir';
import {
  ERRORS,
  GpuDeviceLostInfo,
  operationError,
  refusalOf,
  type GpuError,
  Refusal,
} from './errors.ts';
import { Timeline, type Step } from './timeline.ts';
import { WeakList } from './weak-list.ts';

/** A program that only ever awaits its device must still let its timers and events run this often. */
const LONGEST_TURN_MS = 50;

/** Few programs destroy their devices, and an engine holds threads or a browser. */
const dropped = new FinalizationRegistry((engine: Engine) => void engine.dispose().catch(() => {}));

export interface Setting {
  readonly engine: Engine;
  readonly features: ReadonlySet<string>;
  readonly limits: Required<GPUSupportedLimits>;
  warn(message: string): void;
}

/** What the objects of one device share: its engine, the order of its work, its errors and its loss. */
export class Context implements Setting {
  readonly engine: Engine;
  readonly features: ReadonlySet<string>;
  readonly limits: Required<GPUSupportedLimits>;
  readonly warn: (message: string) => void;
  readonly timeline = new Timeline((error) => this.fail(error));
  readonly lost: Promise<GPUDeviceLostInfo>;
  /** The buffers that are mapped or about to be. Programs often drop those without unmapping them. */
  readonly mapped = new WeakList<{ unmap(): void }>();
  isLost = false;
  readonly #scopes: { readonly filter: GPUErrorFilter; error?: GpuError }[] = [];
  readonly #onUncaptured: (error: GpuError) => void;
  #resolveLost!: (info: GPUDeviceLostInfo) => void;
  #waits: Promise<unknown> = Promise.resolve();
  #turnStart = performance.now();

  constructor(setting: Setting, onUncaptured: (error: GpuError) => void) {
    ({ engine: this.engine, features: this.features } = setting);
    ({ limits: this.limits, warn: this.warn } = setting);
    this.#onUncaptured = onUncaptured;
    dropped.register(this, this.engine);
    this.lost = new Promise((resolve) => (this.#resolveLost = resolve));
  }

  /** Runs `check`, and reports and gives its refusal if it has one. */
  validate(call: string, check: () => void): Refusal | undefined {
    const refusal = refusalOf(call, check);
    if (refusal) this.report(refusal);
    return refusal;
  }

  report({ filter, message }: Refusal): void {
    if (this.isLost) return;
    const error = new ERRORS[filter](message);
    const scope = this.#scopes.findLast((each) => each.filter === filter);
    if (scope) scope.error ??= error;
    else queueMicrotask(() => this.#onUncaptured(error));
  }

  pushScope(filter: GPUErrorFilter): void {
    this.#scopes.push({ filter });
  }

  popScope(): GpuError | null {
    if (this.isLost) return null;
    const scope = this.#scopes.pop();
    if (!scope) throw operationError('there is no error scope to pop');
    return scope.error ?? null;
  }

  /** What `make` gets from the engine, or nothing if the device is lost. */
  allocate<T>(make: () => T): T | undefined {
    try {
      return this.isLost ? undefined : make();
    } catch (error) {
      if (error instanceof LimitError) throw new Refusal(error.message, 'out-of-memory');
      return void this.fail(error);
    }
  }

  /** Adds a step to the timeline, unless the device is lost by its turn. */
  enqueue(step: Step): void {
    this.timeline.add(() => (this.isLost ? undefined : step()));
  }

  /**
   * Starts a wait in its turn. Waits end in the order in which they were asked for, and with nothing
   * if the device is lost.
   */
  wait<T>(start: () => Promise<T>, onEnd: (result: T | undefined) => void): void {
    const outcome = this.timeline.ask(start).catch((error) => void this.fail(error));
    this.#waits = this.#waits.then(async () => {
      const result = await outcome;
      if (performance.now() - this.#turnStart > LONGEST_TURN_MS) await this.#endTurn();
      onEnd(this.isLost ? undefined : result);
    });
  }

  /** For an error of the engine's, after which nothing that it holds can be trusted. */
  fail(error: unknown): void {
    if (this.isLost) return;
    const message = error instanceof Error ? error.message : String(error);
    this.warn(`isobit: the WebGPU device was lost: ${message}`);
    this.lose('unknown', message);
  }

  lose(reason: GPUDeviceLostReason, message: string): void {
    if (this.isLost) return;
    this.isLost = true;
    this.#resolveLost(new GpuDeviceLostInfo(reason, message));
    // There is nobody left to tell if this fails too.
    this.engine.dispose().catch(() => {});
  }

  async #endTurn(): Promise<void> {
    // Unlike a timer, a message is not slowed in a hidden page, nor stopped by a test's fake clock.
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(0);
    });
    port1.close();
    this.#turnStart = performance.now();
  }
}
