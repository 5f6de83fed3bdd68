import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { Components } from './components.ts';
import type { DeviceGraph } from './device-graph.ts';
import type { Band } from './edge-order.ts';

/** For each component, its cheapest edge and the component across it. The edge is `NONE` if it has none. */
export type Choices = DeviceBuffer<'u32x2'>;

/** The edges of one band that may still join two components, held as a strategy finds best. */
export interface LiveEdges {
  /** Drops the edges that the last merge made internal, and finds each component's cheapest. */
  cheapest(components: Components): Choices;
  /** Runs between batches of rounds, where waiting for the device is allowed. */
  tidy?(components: Components): Promise<void>;
  dispose(): void;
}

export type LoadEdges = (
  engine: Engine,
  graph: DeviceGraph,
  band: Band,
  components: Components,
) => LiveEdges;
