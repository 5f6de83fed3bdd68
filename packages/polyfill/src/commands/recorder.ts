import type { Context } from '../base/context.ts';
import { Refusal, refusalOf, refuse } from '../base/errors.ts';
import { GpuObject, type Resource } from '../base/object.ts';
import type { Step } from '../base/timeline.ts';
import type { Memory } from '../resources/memory.ts';

/** What a command buffer holds. */
export class Commands {
  readonly steps: Step[] = [];
  /** All of these must be available at the submit. */
  readonly resources = new Set<Resource>();
  /** The memory that the steps use on the device. */
  readonly memories = new Set<Memory>();

  /** Adds a step that works on the device. A query set has no memory there. */
  add(step: Step, ...used: (Resource & { readonly memory?: Memory })[]): void {
    this.steps.push(step);
    for (const resource of used) {
      this.resources.add(resource);
      if (resource.memory) this.memories.add(resource.memory);
    }
  }
}

/** An encoder or a pass. An invalid command makes it invalid, which is reported when the encoder finishes. */
export abstract class Recorder extends GpuObject implements GPUDebugCommandsMixin {
  /** An encoder is locked while one of its passes is open. */
  state: 'open' | 'locked' | 'ended' = 'open';
  readonly #commands: Commands;
  #debugGroups = 0;

  constructor(context: Context, descriptor: GPUObjectDescriptorBase, commands: Commands) {
    super(context, descriptor);
    this.#commands = commands;
  }

  get commands(): Commands {
    return this.#commands;
  }

  pushDebugGroup(_groupLabel: string): undefined {
    this.record('pushDebugGroup', () => this.#debugGroups++);
  }

  popDebugGroup(): undefined {
    this.record('popDebugGroup', () => this.#debugGroups-- > 0 || refuse('no group is open'));
  }

  insertDebugMarker(_markerLabel: string): undefined {
    this.record('insertDebugMarker', () => {});
  }

  /** Checks and adds a command, if this is open. */
  protected record(call: string, work: () => void): void {
    if (this.state === 'ended')
      return this.context.report(new Refusal(`${call}: ${this.title} has ended`));
    if (this.state === 'locked')
      return this.invalidate(new Refusal(`${call}: a pass of ${this.title} is still open`));
    if (!this.refusal) this.invalidate(refusalOf(call, work));
  }

  protected checkDebugGroups(): void {
    if (this.#debugGroups > 0) refuse('a debug group is still open');
  }
}

export class GpuCommandBuffer extends GpuObject implements GPUCommandBuffer {
  #commands: Commands | undefined;

  constructor(context: Context, descriptor: GPUCommandBufferDescriptor, finish: () => Commands) {
    super(context, descriptor);
    this.initialise('finish', () => (this.#commands = finish()));
  }

  get __brand(): 'GPUCommandBuffer' {
    return 'GPUCommandBuffer';
  }

  /** It can be taken only once, whether or not the submit turns out to be valid. */
  take(): Commands | undefined {
    const commands = this.#commands;
    this.#commands = undefined;
    return commands;
  }
}
