/**
 * Both integrators keep an `f32x4` of motion for each node, whose last lane is the length of its
 * last move, and one of control, whose last lane is the mean of those lengths.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  exit,
  f32,
  f32x4,
  inout,
  input,
  kernel,
  select,
  uniform,
  variants,
  when,
  type Value,
} from '@isobit/ir';
import type { Settings } from '../settings.ts';
import type { Forces } from './forces.ts';
import {
  asPosition,
  bounded,
  FARTHEST,
  NEAREST,
  norm,
  pack,
  spatial,
  type Dimensions,
  type Vector,
} from './space.ts';

export interface Moving {
  readonly bodies: DeviceBuffer<'f32x4'>;
  readonly motion: DeviceBuffer<'f32x4'>;
  /** One over a node's inertia, or 0 if it is pinned. */
  readonly mobility: DeviceBuffer<'f32'>;
  readonly control: DeviceBuffer<'f32x4'>;
}

export interface Integrator {
  readonly firstControl: readonly number[];
  advance(engine: Engine, moving: Moving, forces: Forces, settings: Settings): void;
}

/** The speed and its efficiency stay within this factor of 1, or its square. */
const WIDE = 0x100000;

const meanMove = (totals: Value<'f32x4'>): Value<'f32'> => totals.z.div(totals.w.max(1));
const moveParameters = {
  maxMove: uniform(f32),
  control: input(f32x4),
  forces: input(f32x4),
  mobility: input(f32),
  bodies: inout(f32x4),
  motion: inout(f32x4),
};

/** Gephi's rule. The control is the speed and its efficiency. */
const adaptSpeed = variants(() =>
  kernel(
    'adaptSpeed',
    {
      tolerance: uniform(f32),
      leastJitter: uniform(f32),
      jitterPerTraction: uniform(f32),
      totals: input(f32x4),
      control: inout(f32x4),
    },
    ({ tolerance, leastJitter, jitterPerTraction, totals, control }) => {
      const [swing, traction] = totals.at(0).max(NEAREST).lanes();
      const [speed, efficiency] = control.get().lanes();
      const estimate = tolerance.mul(jitterPerTraction.mul(traction).min(10).max(leastJitter));
      const steadiness = traction
        .div(swing)
        .clamp(1 / WIDE, WIDE)
        .named('steadiness');
      const isErratic = swing.gt(traction.mul(2)).named('isErratic');
      const halved = select(isErratic.and(efficiency.gt(0.05)), efficiency.mul(0.5), efficiency);
      const jitter = select(isErratic, estimate.max(tolerance), estimate).named('jitter');
      const target = jitter.mul(halved).mul(steadiness).named('target');
      const lowered = select(halved.gt(0.05), halved.mul(0.7), halved);
      const raised = select(speed.lt(1000), halved.mul(1.3).min(WIDE), halved);
      return {
        control: f32x4(
          target.min(speed.mul(1.5)).clamp(1 / WIDE / WIDE, WIDE),
          select(jitter.mul(steadiness).lt(1), lowered, raised),
          0,
          meanMove(totals.at(0)),
        ),
      };
    },
  ),
);

/** The motion is the last force. */
const moveAtSpeed = variants((dimensions: Dimensions) =>
  kernel(
    `moveAtSpeed${dimensions}d`,
    { pace: uniform(f32), ...moveParameters },
    (handles, node) => {
      const { pace, maxMove, control, forces, mobility, bodies } = handles;
      when(mobility.at(node).eq(0), exit);
      const [speed, swing] = [control.at(0).x, forces.at(node).w];
      const force = spatial(forces.at(node), dimensions).named('force');
      const strength = norm(force).named('strength');
      const damped = pace.mul(speed).div(speed.mul(swing).sqrt().add(1));
      const factor = damped.min(maxMove.div(strength.max(NEAREST))).named('factor');
      const position = asPosition(spatial(bodies.get(), dimensions).add(force.mul(factor)));
      return { bodies: pack(position, bodies.get().w), motion: pack(force, strength.mul(factor)) };
    },
  ),
);

const adaptive: Integrator = {
  firstControl: [1, 1, 0, 0],
  advance(
    engine,
    moving,
    { forces, totals },
    { dimensions, jitterTolerance, adjustSizes, slowDown, maxMove },
  ) {
    const count = moving.bodies.length;
    const optimal = 0.05 * Math.sqrt(count);
    engine.run(adaptSpeed(), 1, {
      tolerance: jitterTolerance,
      leastJitter: Math.sqrt(optimal),
      jitterPerTraction: optimal / count / count,
      totals,
      control: moving.control,
    });
    const pace = (adjustSizes ? 0.1 : 1) / slowDown;
    engine.run(moveAtSpeed(dimensions), count, { pace, maxMove, forces, ...moving });
  },
};

/** The control is this step's length in time, and the last one's. */
const coolDown = variants(() =>
  kernel(
    'coolDown',
    { timeStep: uniform(f32), cooling: uniform(f32), totals: input(f32x4), control: inout(f32x4) },
    ({ timeStep, cooling, totals, control }) => {
      const last = control.get().x.named('last');
      const cooled = last.sub(last.mul(cooling)).max(timeStep.mul(1 / 1024));
      return {
        control: f32x4(select(last.eq(0), timeStep, cooled), last, 0, meanMove(totals.at(0))),
      };
    },
  ),
);

/** The vector, shortened to `most` if it is longer. */
function noLongerThan(given: Vector, most: Value<'f32'>): Vector {
  const vector = bounded(given, -30, 0x10000000000);
  return vector.mul(most.div(norm(vector).max(most)));
}

/** The motion is the velocity in mid-step, so the last step's closing kick shares this one's force. */
const kickAndDrift = variants((dimensions: Dimensions) =>
  kernel(
    `kickAndDrift${dimensions}d`,
    { kept: uniform(f32), maxAcceleration: uniform(f32), ...moveParameters },
    ({ kept, maxAcceleration, maxMove, control, forces, mobility, bodies, motion }, node) => {
      when(mobility.at(node).eq(0), exit);
      const [step, lastStep] = control.at(0).lanes();
      const unlimited = spatial(forces.at(node), dimensions).mul(mobility.at(node));
      const halfKick = bounded(noLongerThan(unlimited, maxAcceleration), -40, FARTHEST)
        .mul(0.5)
        .named('halfKick');
      const closed = spatial(motion.get(), dimensions).add(halfKick.mul(lastStep)).named('closed');
      const opened = noLongerThan(closed.mul(kept).add(halfKick.mul(step)), maxMove.div(step));
      const velocity = bounded(opened, -30, FARTHEST).named('velocity');
      const position = asPosition(spatial(bodies.get(), dimensions).add(velocity.mul(step)));
      return {
        bodies: pack(position, bodies.get().w),
        motion: pack(velocity, norm(velocity).mul(step)),
      };
    },
  ),
);

const kdk: Integrator = {
  firstControl: [0, 0, 0, 0],
  advance(engine, moving, { forces, totals }, settings) {
    const { dimensions, timeStep, cooling, damping, maxAcceleration, maxMove } = settings;
    engine.run(coolDown(), 1, { timeStep, cooling, totals, control: moving.control });
    const args = { kept: 1 - damping, maxAcceleration, maxMove, forces, ...moving };
    engine.run(kickAndDrift(dimensions), moving.bodies.length, args);
  },
};

export const INTEGRATORS = { adaptive, kdk } as const;
