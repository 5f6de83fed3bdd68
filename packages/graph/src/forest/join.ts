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

/** Gives the forest's edges in ascending order, and each node's label. `labels` starts as the nodes' own numbers. */
export type Grow = (
  engine: Engine,
  graph: DeviceGraph,
  labels: DeviceBuffer<'u32'>,
  signal: AbortSignal | undefined,
) => Promise<{ edges: Uint32Array; labels: Uint32Array }>;
