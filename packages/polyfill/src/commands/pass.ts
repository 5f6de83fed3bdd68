import { refusalOf, refuse } from '../base/errors.ts';
import { Recorder } from './recorder.ts';

/** What passes share: each locks its encoder until it ends, and hands on its first mistake. */
export abstract class Pass extends Recorder {
  /** Absent if the encoder was not open, so that this pass never began. */
  readonly #encoder: Recorder | undefined;

  constructor(encoder: Recorder, descriptor: GPUObjectDescriptorBase, hasBegun: boolean) {
    super(encoder.context, descriptor, encoder.commands);
    this.#encoder = hasBegun ? encoder : undefined;
    if (hasBegun) encoder.state = 'locked';
    else this.invalidate(refusalOf('a pass', () => refuse('its encoder was not open')));
  }

  end(): undefined {
    const encoder = this.#encoder;
    const refusal = this.context.validate('end', () => {
      if (this.state === 'ended') refuse(`${this.title} has already ended`);
      this.state = 'ended';
      if (encoder?.state !== 'locked') refuse(`the encoder of ${this.title} was not open for it`);
    });
    if (refusal) return;
    encoder!.state = 'open';
    encoder!.invalidate(this.refusal ?? refusalOf('end', () => this.close()));
  }

  protected close(): void {
    this.checkDebugGroups();
  }
}
