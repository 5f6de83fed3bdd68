/** ForceAtlas2 by Gephi's formulas, over all pairs and in f64. */
import type { EdgeList, LayoutSettings } from '@isobit/graph';

export interface Physics extends Partial<LayoutSettings> {
  readonly dimensions: 2 | 3;
  readonly scalingRatio: number;
  readonly gravity: number;
  readonly sizes?: ArrayLike<number>;
  readonly pinned?: readonly number[];
}

type Numbers = ArrayLike<number>;

function massesOf({ nodeCount, sources, targets }: EdgeList): Float64Array {
  const masses = new Float64Array(nodeCount).fill(1);
  sources.forEach((source, edge) => {
    if (source !== targets[edge]) for (const end of [source, targets[edge]]) masses[end]++;
  });
  return masses;
}

function distance(positions: Numbers, a: number, b: number, dimensions: number): number {
  let square = 0;
  for (let k = 0; k < dimensions; k++)
    square += (positions[dimensions * a + k] - positions[dimensions * b + k]) ** 2;
  return Math.sqrt(square);
}

/** The push of all the others on one node, for each unit of its mass and of the scaling. */
export function repulsionOn(
  node: number,
  positions: Numbers,
  masses: Numbers,
  sizes?: Numbers,
): number[] {
  const dimensions = positions.length / masses.length;
  const push = Array<number>(dimensions).fill(0);
  for (let other = 0; other < masses.length; other++) {
    const gap =
      distance(positions, node, other, dimensions) - (sizes ? sizes[node] + sizes[other] : 0);
    const factor = masses[other] * (gap > 0 ? 1 / (gap * gap) : gap < 0 ? 100 : 0);
    for (let k = 0; k < dimensions; k++)
      push[k] += factor * (positions[dimensions * node + k] - positions[dimensions * other + k]);
  }
  return push;
}

function forcesOn(graph: EdgeList, positions: Numbers, physics: Physics): Float64Array {
  const { dimensions, scalingRatio, gravity, edgeWeightInfluence = 1 } = physics;
  const sizes = physics.adjustSizes ? physics.sizes : undefined;
  const masses = massesOf(graph);
  const meanMass = masses.reduce((a, b) => a + b) / masses.length;
  const forces = new Float64Array(positions.length);
  masses.forEach((mass, node) => {
    const push = repulsionOn(node, positions, masses, sizes);
    const place = push.map((_, k) => positions[dimensions * node + k]);
    const inwards = gravity / (physics.strongGravityMode ? 1 : Math.hypot(...place));
    place.forEach((x, k) => {
      forces[dimensions * node + k] = mass * (scalingRatio * push[k] - inwards * x);
    });
  });
  graph.sources.forEach((a, edge) => {
    const b = graph.targets[edge];
    const gap = distance(positions, a, b, dimensions) - (sizes ? sizes[a] + sizes[b] : 0);
    if (gap <= 0) return;
    const factor =
      (graph.weights?.[edge] ?? 1) ** edgeWeightInfluence *
      (physics.linLogMode ? Math.log(1 + gap) / gap : 1) *
      (physics.outboundAttractionDistribution ? meanMass / masses[a] : 1);
    for (let k = 0; k < dimensions; k++) {
      const pull = factor * (positions[dimensions * b + k] - positions[dimensions * a + k]);
      forces[dimensions * a + k] += pull;
      forces[dimensions * b + k] -= pull;
    }
  });
  return forces;
}

/** The positions after some steps at Gephi's adaptive speed. */
export function adaptiveSteps(
  graph: EdgeList,
  start: Numbers,
  physics: Physics,
  steps: number,
): Float64Array {
  const { dimensions, jitterTolerance = 1, slowDown = 1, adjustSizes, pinned = [] } = physics;
  const [positions, masses] = [Float64Array.from(start), massesOf(graph)];
  const free = [...masses.keys()].filter((node) => !pinned.includes(node));
  let earlier: Float64Array = new Float64Array(positions.length);
  for (let step = 0, speed = 1, efficiency = 1; step < steps; step++) {
    const forces = forcesOn(graph, positions, physics);
    const sizeOf = (node: number, sign: number): number =>
      Math.hypot(
        ...forces
          .subarray(dimensions * node, dimensions * (node + 1))
          .map((force, k) => force + sign * earlier[dimensions * node + k]),
      );
    const swing = free.reduce((sum, node) => sum + masses[node] * sizeOf(node, -1), 0);
    const traction = free.reduce((sum, node) => sum + (masses[node] * sizeOf(node, 1)) / 2, 0);
    const optimal = 0.05 * Math.sqrt(masses.length);
    const estimate = Math.min(10, (optimal * traction) / masses.length ** 2);
    let jitter = jitterTolerance * Math.max(Math.sqrt(optimal), estimate);
    if (swing / traction > 2) {
      if (efficiency > 0.05) efficiency /= 2;
      jitter = Math.max(jitter, jitterTolerance);
    }
    const target = (jitter * efficiency * traction) / swing;
    if (swing > jitter * traction) efficiency *= efficiency > 0.05 ? 0.7 : 1;
    else if (speed < 1000) efficiency *= 1.3;
    speed = Math.min(target, 1.5 * speed);
    for (const node of free) {
      let factor = speed / (1 + Math.sqrt(speed * masses[node] * sizeOf(node, -1))) / slowDown;
      if (adjustSizes) factor = Math.min(factor / 10, 10 / sizeOf(node, 0));
      for (let k = dimensions * node; k < dimensions * (node + 1); k++)
        positions[k] += factor * forces[k];
    }
    earlier = forces;
  }
  return positions;
}

/** The positions after some steps of kick, drift, kick, from rest. Weights must have influence 1. */
export function leapfrogSteps(
  graph: EdgeList,
  start: Numbers,
  physics: Physics & Pick<LayoutSettings, 'timeStep' | 'damping' | 'cooling' | 'maxAcceleration'>,
  steps: number,
): Float64Array {
  const { dimensions, gravity, damping, cooling, maxAcceleration } = physics;
  const inertias = massesOf(graph).map(
    (mass) => 1 + (physics.strongGravityMode ? gravity * mass : 0),
  );
  graph.sources.forEach((source, edge) => {
    if (source === graph.targets[edge]) return;
    for (const end of [source, graph.targets[edge]]) inertias[end] += graph.weights?.[edge] ?? 1;
  });
  const positions = Float64Array.from(start);
  const velocities = new Float64Array(positions.length);
  const kick = (time: number): void => {
    const forces = forcesOn(graph, positions, physics);
    inertias.forEach((inertia, node) => {
      const force = forces.subarray(dimensions * node, dimensions * (node + 1));
      const factor = Math.min(1 / inertia, maxAcceleration / Math.hypot(...force));
      force.forEach((part, k) => (velocities[dimensions * node + k] += time * factor * part));
    });
  };
  for (let step = 0, time = physics.timeStep; step < steps; step++, time *= 1 - cooling) {
    kick(time / 2);
    velocities.forEach((velocity, k) => (positions[k] += time * velocity));
    kick(time / 2);
    velocities.forEach((velocity, k) => (velocities[k] = (1 - damping) * velocity));
  }
  return positions;
}
