import { naturalRadius, type Settings } from '../settings.ts';
import { stiffnessOf, type Model } from './model.ts';
import { asCoordinate, scatter } from './placement.ts';
import { picked } from './state.ts';

const SMOOTHING_ROUNDS = 2;

/** Start positions for a graph, from the bodies of its clusters. */
export function refine(
  coarse: Float32Array,
  clusterOf: Uint32Array,
  model: Model,
  settings: Settings,
  random: () => number,
): Float32Array {
  const bodies = picked(coarse, clusterOf, 4);
  const stiffness = stiffnessOf(model);
  for (let round = 0; round < SMOOTHING_ROUNDS; round++) smooth(bodies, model, stiffness);
  for (let node = 0; node < model.nodeCount; node++) {
    const radius = naturalRadius(settings, bodies[4 * node + 3]) / 2;
    scatter(bodies, node, radius, settings.dimensions, random);
  }
  const scale = balancingScale(bodies, model, settings);
  return bodies.map((value) => asCoordinate(scale * value));
}

/** Moves each node halfway to the weighted mean of its neighbours. */
function smooth(
  bodies: Float32Array,
  { sources, targets, weights }: Model,
  stiffness: Float64Array,
): void {
  const pulls = new Float32Array(bodies.length);
  for (let edge = 0; edge < sources.length; edge++) {
    const a = 4 * sources[edge];
    const b = 4 * targets[edge];
    for (let axis = 0; axis < 3; axis++) {
      const pull = (weights ? weights[edge] : 1) * (bodies[b + axis] - bodies[a + axis]);
      pulls[a + axis] += pull;
      pulls[b + axis] -= pull;
    }
  }
  for (let k = 0; k < bodies.length; k++)
    if (pulls[k] !== 0) bodies[k] += pulls[k] / (2 * stiffness[k >> 2]);
}

/**
 * The zoom at which the picture neither swells nor shrinks, which steps would be slow to find. Force
 * times distance is a constant for repulsion, and grows with the zoom or its square for the rest.
 */
function balancingScale(bodies: Float32Array, model: Model, settings: Settings): number {
  const { sources, targets, weights, masses } = model;
  let [quadratic, linear, outward, massSoFar] = [0, 0, 0, 0];
  for (let edge = 0; edge < sources.length; edge++) {
    for (let axis = 0; axis < 3; axis++) {
      const span = bodies[4 * sources[edge] + axis] - bodies[4 * targets[edge] + axis];
      quadratic += (weights ? weights[edge] : 1) * span * span;
    }
  }
  masses.forEach((mass, node) => {
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += bodies[4 * node + axis] * bodies[4 * node + axis];
    if (settings.strongGravityMode) quadratic += settings.gravity * mass * square;
    else linear += settings.gravity * mass * Math.sqrt(square);
    outward += settings.scalingRatio * mass * massSoFar;
    massSoFar += mass;
  });
  const scale = (2 * outward) / (linear + Math.sqrt(linear * linear + 4 * quadratic * outward));
  // Parts that nothing holds together have no balance to find.
  return scale > 0 ? Math.min(scale, 4) : 1;
}
