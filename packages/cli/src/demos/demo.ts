import type { Engine } from '@isobit/engine';

/** One job, run on generated input. */
export type Demo = (engine: Engine) => Promise<{
  /** One line on what was computed. */
  readonly summary: string;
  /** The arrays whose bytes the digest covers. */
  readonly result: readonly ArrayBufferView[];
  readonly computeMs: number;
  readonly png: Uint8Array;
}>;
