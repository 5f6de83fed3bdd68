import type { DeviceBuffer, Engine } from '@isobit/engine';
import { f32, f32x4, input, kernel, output, select, uniform, variants } from '@isobit/ir';
import { reduce } from '@isobit/primitives';
import type { Settings } from '../settings.ts';
import { bounded, NEAREST, norm, pack, spatial, type Dimensions } from './space.ts';

type Quads = DeviceBuffer<'f32x4'>;

const STRONGEST_PART = 0x4000000000000;
const STRONGEST_FORCE = 0x10000000000;

const addForces = variants((dimensions: Dimensions, strongGravity: boolean) =>
  kernel(
    `addForces${dimensions}d${strongGravity ? 'StrongGravity' : ''}`,
    {
      scaling: uniform(f32),
      gravity: uniform(f32),
      pullScale: uniform(f32),
      bodies: input(f32x4),
      motion: input(f32x4),
      mobility: input(f32),
      field: input(f32x4),
      pulls: input(f32x4),
      forces: output(f32x4),
      measures: output(f32x4),
    },
    ({ scaling, gravity, pullScale, bodies, motion, mobility, field, pulls }, node) => {
      const [body, earlier] = [bodies.at(node).named('body'), motion.at(node).named('earlier')];
      const [position, mass] = [spatial(body, dimensions), body.w];
      const [push, pull] = [field, pulls].map((part) =>
        bounded(spatial(part.at(node), dimensions), -60, STRONGEST_PART),
      );
      const weight = gravity.mul(mass).named('weight');
      const inwards = position.mul(
        strongGravity ? weight : weight.div(norm(position).max(NEAREST)),
      );
      const sum = push.mul(scaling.mul(mass)).add(pull.mul(pullScale)).sub(inwards);
      const force = bounded(sum, -30, STRONGEST_FORCE).named('force');

      const swing = mass.mul(norm(force.sub(spatial(earlier, dimensions)))).named('swing');
      const traction = mass
        .mul(norm(force.add(spatial(earlier, dimensions))))
        .mul(0.5)
        .named('traction');
      return {
        forces: pack(force, swing),
        measures: select(mobility.at(node).gt(0), f32x4(swing, traction, earlier.w, 1), 0),
      };
    },
  ),
);

export interface Forces {
  /** Each node's force, and its swing. */
  readonly forces: Quads;
  /** Over the nodes that are free: the sums of swing, traction and the last move, and their number. */
  readonly totals: Quads;
}

export function totalForces(
  engine: Engine,
  parts: Record<'bodies' | 'motion' | 'field' | 'pulls', Quads> & { mobility: DeviceBuffer<'f32'> },
  { dimensions, strongGravityMode, scalingRatio, gravity, edgeFraction }: Settings,
): Forces {
  const { forces, measures } = engine.run(
    addForces(dimensions, strongGravityMode),
    parts.bodies.length,
    {
      scaling: scalingRatio,
      gravity,
      pullScale: 1 / edgeFraction,
      ...parts,
    },
  );
  return { forces, totals: reduce(engine, measures) };
}
