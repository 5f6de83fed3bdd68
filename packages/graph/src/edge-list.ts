/** A graph as parallel arrays: edge `e` joins `sources[e]` and `targets[e]`. */
export interface EdgeList {
  /** Nodes are numbered from 0 to `nodeCount - 1`. */
  readonly nodeCount: number;
  readonly sources: Uint32Array;
  readonly targets: Uint32Array;
  /** Absent when every edge weighs 1. */
  readonly weights?: Float32Array | Float64Array;
}
