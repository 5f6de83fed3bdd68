/**
 * Generated levels of detail. Each splat draws a priority, its weight over a uniform number, and a
 * level keeps the highest. So each level is part of the one before.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  exp,
  f32x2,
  input,
  kernel,
  log,
  output,
  philox,
  select,
  u32,
  u32x2,
  u32x4,
  uniform,
  unitFloat,
  variants,
} from '@isobit/ir';
import { histogram } from '@isobit/primitives';
import { NO_CELL, rowParameters, tamed, tripleAt, type Chunk } from './rows.ts';

/** A priority is a natural logarithm in fixed point, with `STEPS` steps to 1 and from `-FLOOR` up. */
export const PRIORITIES = 1 << 15;
const STEPS = 256;
const FLOOR = 72;
/** Log scales and logits count up to here, which keeps every priority in range. */
const MOST_EXPONENT = 32;

const drawPriorities = variants(() =>
  kernel(
    'drawSplatPriorities',
    {
      ...rowParameters,
      seed: uniform(u32),
      first: uniform(u32),
      places: input(u32x2),
      priorities: output(u32),
    },
    (given, index) => {
      const row = index.mul(given.stride).named('row');
      const bits = tripleAt(given, row.add(given.scale), given.rows.at(row.add(given.opacity)));
      const [a, b, c, logit] = tamed(bits, MOST_EXPONENT).lanes();
      // The mean of the two longest axes, since flat splats are as visible as round ones.
      const logWidth = a.add(b).max(b.add(c)).max(a.add(c)).mul(0.5).named('logWidth');
      const word = philox(u32x4(given.first.add(index), 0, 0, 0), u32x2(given.seed, 0)).x;
      const divisors = log(f32x2(exp(logit.neg()).add(1), unitFloat(word.or(0x100))));
      const priority = logWidth.sub(divisors.x).sub(divisors.y).add(FLOOR).mul(STEPS).to(u32);
      return { priorities: select(given.places.at(index).x.eq(NO_CELL), NO_CELL, priority) };
    },
  ),
);

const thinCells = variants(() =>
  kernel(
    'thinSplatCells',
    { least: uniform(u32), priorities: input(u32), cells: input(u32), kept: output(u32) },
    ({ least, priorities, cells }, index) => ({
      kept: select(priorities.at(index).ge(least), cells.at(index), NO_CELL),
    }),
  ),
);

export interface Sampling {
  readonly seed: number;
  /** The least priority that each generated level keeps. */
  readonly thresholds: readonly number[];
}

function prioritiesOf(
  engine: Engine,
  { args, count, first }: Chunk,
  places: DeviceBuffer<'u32x2'>,
  seed: number,
): DeviceBuffer<'u32'> {
  return engine.run(drawPriorities(), count, { ...args, seed, first, places }).priorities;
}

export function countPriorities(
  engine: Engine,
  chunk: Chunk,
  places: DeviceBuffer<'u32x2'>,
  seed: number,
): DeviceBuffer<'u32'> {
  return histogram(engine, prioritiesOf(engine, chunk, places, seed), { bins: PRIORITIES });
}

/** Thresholds that halve the count at each level, rounding up. */
export function halvingThresholds(counts: Float64Array, total: number, levels: number): number[] {
  let wanted = total;
  return Array.from({ length: levels }, () => {
    wanted = Math.ceil(wanted / 2);
    let least = PRIORITIES;
    for (let taken = 0; taken < wanted;) taken += counts[--least];
    return least;
  });
}

/** For each generated level, `cells` with `NO_CELL` for the splats that it leaves out. */
export function sampleCells(
  engine: Engine,
  chunk: Chunk,
  places: DeviceBuffer<'u32x2'>,
  cells: DeviceBuffer<'u32'>,
  { seed, thresholds }: Sampling,
): DeviceBuffer<'u32'>[] {
  const priorities = prioritiesOf(engine, chunk, places, seed);
  return thresholds.map(
    (least) => engine.run(thinCells(), chunk.count, { least, priorities, cells }).kept,
  );
}
