/**
 * The phase of a term of a direct sum. One list's coordinates become steps, and the other's become
 * the fraction of a turn that one step makes, so that whole turns drop out exactly.
 */
import { f32, i32, InputError, type NumericType, type Value } from '@isobit/ir';
import { times } from './lists.ts';
import { halvesOf, product, type Pair } from './pairs.ts';
import type { HostCoordinates } from './points.ts';
import type { Precision } from './precision.ts';
import type { Word } from './spread/bins.ts';
import { turnsOfProduct } from './turns.ts';

/** Whole quarter turns, and the radians that are left. */
export interface Angle {
  readonly quarters: Word;
  readonly rest: Value<'f32'>;
}

interface Phases<Step extends NumericType, Rate extends NumericType, Share> {
  readonly step: Step;
  readonly rate: Rate;
  /** `units` are each axis's, and `turns` those in a unit of a product of coordinates. */
  stepsOf(coordinates: HostCoordinates, units: readonly number[]): Uint32Array | Float64Array;
  ratesOf(
    coordinates: HostCoordinates,
    units: readonly number[],
    turns: Pair,
  ): Uint32Array | Float64Array;
  /** One axis's share of the turns. */
  shareOf(step: Value<Step>, rate: Value<Rate>): Share;
  angleOf(turns: Share): Angle;
}

const WORD = 0x100000000;
/** The largest coordinate is from 2^62 steps to 2^63. */
const STEP_BITS = 62;

/** For each axis, the power of two at or below the largest magnitude. */
export function unitsOf(coordinates: HostCoordinates, dimensions: number): number[] {
  return times(dimensions, (axis) => {
    let unit = Number.MIN_VALUE;
    for (let at = axis; at < coordinates.length; at += dimensions)
      while (2 * unit <= Math.abs(coordinates[at])) unit *= 2;
    return unit;
  });
}

function rateOf(coordinate: number, unit: number): number {
  if (Number.isFinite(coordinate * unit)) return coordinate * unit;
  throw new InputError('the product of a point and a target is past the range of a double');
}

/**
 * A step is a 64-bit integer plus 2^63, the low word first. A rate is turns per step in 96 bits, the
 * high word first, and then the turns of 2^63 steps. Its coordinates are in radians.
 */
const inIntegers: Phases<'u32x2', 'u32x4', Word> = {
  step: 'u32x2',
  rate: 'u32x4',
  stepsOf(coordinates, units) {
    const words = new Uint32Array(2 * coordinates.length);
    const stepsPerUnit = Number(1n << BigInt(STEP_BITS));
    for (let at = 0; at < coordinates.length; at++) {
      const steps = Math.round((coordinates[at] / units[at % units.length]) * stepsPerUnit);
      const high = Math.floor(steps / WORD);
      words[2 * at] = steps - high * WORD;
      words[2 * at + 1] = high + WORD / 2;
    }
    return words;
  },
  ratesOf(coordinates, units) {
    const words = new Uint32Array(4 * coordinates.length);
    for (let at = 0; at < coordinates.length; at++) {
      const radians = rateOf(coordinates[at], units[at % units.length]);
      const [high, middle, low] = turnsOfProduct(radians, -STEP_BITS);
      words.set([high, middle, low, (middle << 31) | (low >>> 1)], 4 * at);
    }
    return words;
  },
  shareOf({ x: low, y: high }, rate) {
    const ofLow = low.mul(rate.x).add(low.mulHigh(rate.y));
    return ofLow.add(high.mul(rate.y)).add(high.mulHigh(rate.z)).sub(rate.w);
  },
  angleOf: (turns) => ({
    quarters: turns.add(0x20000000).shr(30),
    rest: f32(turns.shl(2).bitcast(i32)).mul(Math.PI / 2 / WORD),
  }),
};

function tableOf(
  length: number,
  lanes: number,
  rowAt: (at: number) => readonly number[],
): Float64Array {
  const table = new Float64Array(lanes * length);
  for (let at = 0; at < length; at++) table.set(rowAt(at), lanes * at);
  return table;
}

/** Both are cut into halves of 26 bits, whose products are exact. A rate has a third, finer part. */
const inHalves: Phases<'f64x2', 'f64x3', Value<'f64'>> = {
  step: 'f64x2',
  rate: 'f64x3',
  stepsOf: (coordinates, units) =>
    tableOf(coordinates.length, 2, (at) => halvesOf(coordinates[at] / units[at % units.length])),
  ratesOf: (coordinates, units, turns) =>
    tableOf(coordinates.length, 3, (at) => {
      const [high, low] = product([rateOf(coordinates[at], units[at % units.length]), 0], turns);
      return [...halvesOf(high), low];
    }),
  shareOf(step, rate) {
    const finest = step.y.mul(rate.y).add(step.x.add(step.y).mul(rate.z));
    return [step.x.mul(rate.x), step.x.mul(rate.y), step.y.mul(rate.x), finest]
      .map((turns) => turns.sub(turns.round()))
      .reduce((a, b) => a.add(b));
  },
  angleOf(turns) {
    const quarters = turns.mul(4);
    const whole = quarters.round();
    const rest = quarters.sub(whole).mul(Math.PI / 2);
    return { quarters: whole.to(i32).bitcast('u32'), rest: rest as never };
  },
};

export const PHASES = { single: inIntegers, double: inHalves as never } satisfies Record<
  Precision,
  typeof inIntegers
>;
