/** Start positions. They are held as bodies: four numbers for each node. */
import { InputError } from '@isobit/ir';
import { FARTHEST, NEAREST, type Dimensions } from '../device/space.ts';
import { naturalRadius, type Settings } from '../settings.ts';
import { totalMass, type Network } from './model.ts';
import { picked } from './state.ts';

type Random = () => number;

/** How many edges away from a placed node another can be and still start near it. */
const PLACING_ROUNDS = 8;

export function asCoordinate(value: number): number {
  return Math.abs(value) < NEAREST ? 0 : Math.min(Math.max(value, -FARTHEST), FARTHEST);
}

/** A node with a NaN among its coordinates has no position yet, and its x is NaN. */
export function bodiesAt(
  positions: ArrayLike<number> | undefined,
  nodeCount: number,
  dimensions: Dimensions,
): Float32Array {
  const bodies = new Float32Array(4 * nodeCount);
  if (positions !== undefined && positions?.length !== dimensions * nodeCount) {
    throw new InputError(
      `expected ${dimensions * nodeCount} coordinates, ${dimensions} for each node, but got ${positions?.length}`,
    );
  }
  for (let node = 0; node < nodeCount; node++) {
    for (let axis = 0; axis < dimensions; axis++) {
      const value = positions ? positions[dimensions * node + axis] : NaN;
      if (typeof value !== 'number' || Math.abs(value) > FARTHEST)
        throw new InputError(
          `a coordinate must be a number from -${FARTHEST} to ${FARTHEST}, not ${value}`,
        );
      bodies[4 * node + (Number.isNaN(value) ? 0 : axis)] = asCoordinate(value);
    }
  }
  return bodies;
}

/** The nodes that were given a position, and their bodies in that order. */
export interface Anchors {
  readonly nodes: Uint32Array;
  readonly bodies: Float32Array;
}

export function anchorsIn(bodies: Float32Array): Anchors {
  const nodes = new Uint32Array(bodies.length / 4)
    .map((_, node) => node)
    .filter((node) => !Number.isNaN(bodies[4 * node]));
  return { nodes, bodies: picked(bodies, nodes, 4) };
}

/** Puts the anchored nodes at their positions, and gives a flag for each node that is one. */
export function dropAnchors(bodies: Float32Array, anchors: Anchors): Uint8Array {
  const isHeld = new Uint8Array(bodies.length / 4);
  anchors.nodes.forEach((node, k) => {
    bodies.set(anchors.bodies.subarray(4 * k, 4 * k + 3), 4 * node);
    isHeld[node] = 1;
  });
  return isHeld;
}

/** Moves a node to a random place in the ball around it. */
export function scatter(
  bodies: Float32Array,
  node: number,
  radius: number,
  dimensions: Dimensions,
  random: Random,
): void {
  for (;;) {
    const offset = [2 * random() - 1, 2 * random() - 1, dimensions === 3 ? 2 * random() - 1 : 0];
    if (offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2] > 1) continue;
    for (let axis = 0; axis < dimensions; axis++)
      bodies[4 * node + axis] = asCoordinate(bodies[4 * node + axis] + radius * offset[axis]);
    return;
  }
}

/** Puts each node that has no position beside a neighbour that has one, or else at random. */
export function placeTheRest(
  bodies: Float32Array,
  network: Network,
  settings: Settings,
  random: Random,
): void {
  const { nodeCount, sources, targets } = network;
  const isPlaced = (node: number): boolean => !Number.isNaN(bodies[4 * node]);
  for (let round = 0, placed = 1; round < PLACING_ROUNDS && placed > 0; round++) {
    placed = 0;
    for (let edge = 0; edge < sources.length; edge++) {
      if (isPlaced(sources[edge]) === isPlaced(targets[edge])) continue;
      const from = isPlaced(sources[edge]) ? sources[edge] : targets[edge];
      const node = sources[edge] + targets[edge] - from;
      bodies.copyWithin(4 * node, 4 * from, 4 * from + 3);
      scatter(bodies, node, naturalRadius(settings, 4), settings.dimensions, random);
      placed++;
    }
  }
  const radius = naturalRadius(settings, totalMass(network));
  for (let node = 0; node < nodeCount; node++) {
    if (isPlaced(node)) continue;
    bodies.fill(0, 4 * node, 4 * node + 3);
    scatter(bodies, node, radius, settings.dimensions, random);
  }
}

/** The same for coordinates a few ulps apart, and for those too near zero to tell apart. */
function roughly(bodies: Float32Array): Float32Array {
  const rounded = bodies.map((x) => (x < 0 ? x - 1 : x + 1));
  const bits = new Uint32Array(rounded.buffer);
  for (let k = 0; k < bits.length; k++) bits[k] &= ~7;
  return rounded;
}

/**
 * Coincident nodes do not repel, and those that nearly are can be thrown on to one spot. So they
 * are moved apart, except for one of them and any that are pinned.
 */
export function separateCoincident(
  bodies: Float32Array,
  { nodeCount, pinned }: Network,
  settings: Settings,
  random: Random,
): void {
  const places = roughly(bodies);
  const compare = (a: number, b: number): number =>
    places[4 * a] - places[4 * b] ||
    places[4 * a + 1] - places[4 * b + 1] ||
    places[4 * a + 2] - places[4 * b + 2];
  const sorted = new Uint32Array(nodeCount)
    .map((_, node) => node)
    .sort((a, b) => compare(a, b) || pinned[b] - pinned[a] || a - b);
  for (let first = 0, end = 0; first < nodeCount; first = end) {
    while (end < nodeCount && compare(sorted[first], sorted[end]) === 0) end++;
    for (let k = first + 1; k < end; k++) {
      if (!pinned[sorted[k]])
        scatter(
          bodies,
          sorted[k],
          naturalRadius(settings, end - first),
          settings.dimensions,
          random,
        );
    }
  }
}
