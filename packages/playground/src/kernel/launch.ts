import type { Written } from '@isobit/io/run/dispatch';
import type { Kernel, Shape } from '@isobit/ir';
import type { Engine } from 'isobit';

export interface Output extends Written {
  /** How its values lie. */
  readonly shape: Shape;
}

/** A kernel with its input, which is made once, so that every back end gets the same even if it is random. */
export interface Launch {
  readonly kernel: Kernel;
  readonly count: readonly number[];
  /** As `checkKernel` takes them. It takes no textures. */
  readonly args?: Readonly<Record<string, unknown>>;
  run(engine: Engine, count: readonly number[]): Promise<Output[]>;
}
