import { INTEGRATORS } from '../device/integrators.ts';
import type { Settings } from '../settings.ts';

/** All that a step changes, by node. */
export interface State {
  /** Four numbers for each node. The last is left to the simulation, which puts the mass there. */
  readonly bodies: Float32Array;
  readonly motion: Float32Array;
  readonly control: Float32Array;
  /** The nodes, in the order in which the device holds them. */
  readonly order: Uint32Array;
  readonly iteration: number;
}

/** At rest, but with a long last move, so that it is not taken to have converged. */
export function stateAtRest(bodies: Float32Array, settings: Settings, iteration = 0): State {
  const order = new Uint32Array(bodies.length / 4).map((_, node) => node);
  const motion = new Float32Array(bodies.length);
  for (let last = 3; last < motion.length; last += 4) motion[last] = settings.maxMove;
  const control = Float32Array.from(INTEGRATORS[settings.integrator].firstControl);
  return { bodies, motion, control, order, iteration };
}

/** The elements at `indices`, each of `width` numbers. */
export function picked(values: Float32Array, indices: Uint32Array, width = 1): Float32Array {
  const result = new Float32Array(width * indices.length);
  for (let k = 0; k < indices.length; k++) {
    for (let lane = 0; lane < width; lane++)
      result[width * k + lane] = values[width * indices[k] + lane];
  }
  return result;
}
