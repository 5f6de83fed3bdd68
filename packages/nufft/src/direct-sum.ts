/**
 * Type 3, term by term. One list's coordinates become 64-bit integers, and the other's become the
 * fraction of a turn that one step of those makes, so a phase is reduced by 2π exactly.
 */
import { disposeBuffers, type Engine } from '@isobit/engine';
import {
  f32,
  f32x2,
  i32,
  input,
  InputError,
  kernel,
  output,
  range,
  select,
  shuffle,
  u32,
  u32x2,
  u32x4,
  uniform,
  variable,
  variants,
  type Value,
} from '@isobit/ir';
import { segmentedReduce } from '@isobit/primitives';
import type { LinearMap, Type3 } from './complex.ts';
import { times } from './lists.ts';
import type { Sign } from './periodic.ts';
import type { HostCoordinates } from './points.ts';
import { atUnitLevel } from './scaling.ts';
import type { Word } from './spread/bins.ts';
import { turnsOfProduct } from './turns.ts';

export const MOST_TERMS = 0x100000000;
/** One invocation adds this many terms. */
const RUN = 1024;
const WORD = 0x100000000;
/** The largest coordinate is from 2^62 steps to 2^63. */
const STEP_BITS = 62;

/** The cosine and sine of a fraction of a turn in 32 bits. */
function phasorOf(turns: Word): Value<'f32x2'> {
  const quarters = turns.add(0x20000000).shr(30);
  const angle = f32(turns.shl(2).bitcast(i32)).mul(Math.PI / 2 / WORD);
  const square = angle.mul(angle);
  const series = [f32x2(-1 / 2, -1 / 6), f32x2(1 / 24, 1 / 120), f32x2(-1 / 720, -1 / 5040)]
    .reduceRight((sum, term) => sum.mul(square).add(term), f32x2(1 / 40320, 1 / 362880))
    .mul(square);
  const leading = f32x2(1, angle);
  const near = leading.add(leading.mul(series));
  const turned = select(quarters.and(1).eq(0), near, f32x2(near.y.neg(), near.x));
  return select(quarters.and(2).eq(0), turned, turned.neg());
}

const sumRuns = variants((dimensions: number, isFromSteps: boolean) =>
  kernel(
    `sumTermsFrom${isFromSteps ? 'Steps' : 'Rates'}${dimensions}d`,
    {
      sign: uniform(f32),
      runs: uniform(u32),
      /** Each plus 2^63, the low word first. */
      steps: input(u32x2),
      /** Turns per step in 96 bits, the high word first, and then the turns of 2^63 steps. */
      rates: input(u32x4),
      values: input(f32x2),
      sums: output(f32x2),
    },
    ({ sign, runs, steps, rates, values }, index) => {
      const [target, first] = [index.div(runs).named('target'), index.rem(runs).mul(RUN)];
      const [sum, lost] = ['sum', 'lost'].map((name) => variable(f32x2(0), name));
      range(first, first.add(RUN).min(values.length), (source) => {
        const [ofSteps, ofRates] = isFromSteps ? [source, target] : [target, source];
        const turns = times(dimensions, (axis) => {
          const { x: low, y: high } = steps.at(ofSteps.mul(dimensions).add(axis));
          const rate = rates.at(ofRates.mul(dimensions).add(axis));
          const ofLow = low.mul(rate.x).add(low.mulHigh(rate.y));
          return ofLow.add(high.mul(rate.y)).add(high.mulHigh(rate.z)).sub(rate.w);
        }).reduce((a, b) => a.add(b));
        const [phasor, value] = [phasorOf(turns), values.at(source)];
        const across = shuffle([value], [1, 0]).mul(f32x2(sign.neg(), sign));
        // Kahan's summation.
        const term = value.mul(phasor.x).add(across.mul(phasor.y)).sub(lost);
        const next = sum.add(term);
        lost.set(next.sub(sum).sub(term));
        sum.set(next);
      });
      return { sums: sum };
    },
  ),
);

/** For each axis, the power of two at or below the largest magnitude. */
function unitsOf(coordinates: HostCoordinates, dimensions: number): number[] {
  return times(dimensions, (axis) => {
    let unit = Number.MIN_VALUE;
    for (let at = axis; at < coordinates.length; at += dimensions)
      while (2 * unit <= Math.abs(coordinates[at])) unit *= 2;
    return unit;
  });
}

function stepsOf(coordinates: HostCoordinates, units: readonly number[]): Uint32Array {
  const words = new Uint32Array(2 * coordinates.length);
  const stepsPerUnit = Number(1n << BigInt(STEP_BITS));
  for (let at = 0; at < coordinates.length; at++) {
    const steps = Math.round((coordinates[at] / units[at % units.length]) * stepsPerUnit);
    const high = Math.floor(steps / WORD);
    words[2 * at] = steps - high * WORD;
    words[2 * at + 1] = high + WORD / 2;
  }
  return words;
}

function ratesOf(coordinates: HostCoordinates, units: readonly number[]): Uint32Array {
  const words = new Uint32Array(4 * coordinates.length);
  for (let at = 0; at < coordinates.length; at++) {
    const radians = coordinates[at] * units[at % units.length];
    if (!Number.isFinite(radians))
      throw new InputError('the product of a point and a target is past the range of a double');
    const [high, middle, low] = turnsOfProduct(radians, -STEP_BITS);
    words.set([high, middle, low, (middle << 31) | (low >>> 1)], 4 * at);
  }
  return words;
}

export function planDirectSum(
  engine: Engine,
  points: HostCoordinates,
  targets: HostCoordinates,
  dimensions: number,
  sign: Sign,
): Type3 {
  // Rates take the host longer, so the shorter list gets them.
  const pointsAreSteps = points.length >= targets.length;
  const [longer, shorter] = pointsAreSteps ? [points, targets] : [targets, points];
  const units = unitsOf(longer, dimensions);
  const tables = engine.scope(() => ({
    steps: engine.buffer(stepsOf(longer, units), u32x2),
    rates: engine.buffer(ratesOf(shorter, units), u32x4),
    fromSteps: engine.buffer(runStarts(longer.length / dimensions, shorter.length / dimensions)),
    fromRates: engine.buffer(runStarts(shorter.length / dimensions, longer.length / dimensions)),
  }));
  const { steps, rates } = tables;
  const mapOf = (isFromSteps: boolean, sign: number): LinearMap => {
    const starts = isFromSteps ? tables.fromSteps : tables.fromRates;
    return (given) =>
      atUnitLevel(engine, given, (values) => {
        const runs = Math.ceil(values.length / RUN);
        const { sums } = engine.run(sumRuns(dimensions, isFromSteps), runs * (starts.length - 1), {
          ...{ sign, runs, steps, rates, values },
        });
        return runs > 1 ? segmentedReduce(engine, sums, starts) : sums;
      });
  };
  return {
    grid: [],
    forward: mapOf(pointsAreSteps, sign),
    adjoint: mapOf(!pointsAreSteps, -sign),
    dispose: () => disposeBuffers(tables),
  };
}

/** Where each sum's runs begin, and where the last one's end. */
function runStarts(terms: number, sums: number): Uint32Array {
  return new Uint32Array(sums + 1).map((_, sum) => sum * Math.ceil(terms / RUN));
}
