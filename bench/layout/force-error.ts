/** Errors in repulsion, relative to an f64 sum over all pairs, at evenly spaced nodes. */
import type { Engine } from '@isobit/engine';
import { degreesOf, type EdgeList } from '@isobit/graph';
import { repulsionOn } from '../../conformance/src/oracles/force-atlas.ts';
import { repulsionField } from '../../packages/graph/src/layout/device/repulsion.ts';

const PROBES = 1000;

const massesOf = (graph: EdgeList): Float32Array =>
  Float32Array.from(degreesOf(graph), (degree) => degree + 1);

/** `repulsion` has two numbers for each node, at a scaling of 1. */
export function repulsionError(
  graph: EdgeList,
  positions: Float32Array,
  repulsion: ArrayLike<number>,
): number {
  const masses = massesOf(graph);
  let [errors, sizes] = [0, 0];
  for (let probe = 0; probe < PROBES; probe++) {
    const node = Math.floor(((probe + 0.5) * graph.nodeCount) / PROBES);
    repulsionOn(node, positions, masses).forEach((push, axis) => {
      errors += (repulsion[2 * node + axis] - masses[node] * push) ** 2;
      sizes += (masses[node] * push) ** 2;
    });
  }
  return Math.sqrt(errors / sizes);
}

export async function ourRepulsion(
  engine: Engine,
  graph: EdgeList,
  positions: Float32Array,
  theta: number,
): Promise<Float32Array> {
  const masses = massesOf(graph);
  const packed = new Float32Array(4 * graph.nodeCount);
  masses.forEach((mass, node) =>
    packed.set([positions[2 * node], positions[2 * node + 1], 0, mass], 4 * node),
  );
  const [bodies, sizes] = [engine.buffer(packed, 'f32x4'), engine.allocate('f32', 0)];
  const field = await repulsionField(engine, { dimensions: 2, bodies, sizes }, theta).read();
  return positions.map((_, k) => masses[k >> 1] * field[4 * (k >> 1) + (k & 1)]);
}

/** What is left of ForceAtlas2's forces, with no gravity, when the springs are taken away. */
export function withoutSprings(
  { sources, targets }: EdgeList,
  positions: Float32Array,
  forces: Float32Array,
): Float64Array {
  const rest = Float64Array.from(forces);
  sources.forEach((source, edge) => {
    for (let axis = 0; axis < 2; axis++) {
      const [a, b] = [2 * source + axis, 2 * targets[edge] + axis];
      rest[a] -= positions[b] - positions[a];
      rest[b] += positions[b] - positions[a];
    }
  });
  return rest;
}
