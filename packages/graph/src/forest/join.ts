import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { DeviceGraph } from './device-graph.ts';
import type { Band } from './edge-order.ts';

export interface JoinJob {
  readonly graph: DeviceGraph;
  readonly band: Band;
  /** The components so far. */
  readonly count: number;
  /** By node, and updated in place. */
  readonly componentOf: DeviceBuffer<'u32'>;
  /** By edge: 1 once it is in the forest. */
  readonly chosen: DeviceBuffer<'u32'>;
  readonly signal: AbortSignal | undefined;
}

/** Merges components until no edge of the band joins two, and gives how many are left. */
export type Join = (engine: Engine, job: JoinJob) => Promise<number>;
