/** Type 3, term by term. */
import { disposeBuffers, type Engine } from '@isobit/engine';
import {
  coerce,
  construct,
  input,
  kernel,
  output,
  range,
  select,
  shuffle,
  u32,
  uniform,
  variable,
  variants,
  type Value,
} from '@isobit/ir';
import { segmentedReduce } from '@isobit/primitives';
import type { LinearMap, Type3 } from './complex.ts';
import { PHASES, unitsOf, type Angle } from './direct-phases.ts';
import { productOf, times } from './lists.ts';
import { TURNS_PER_RADIAN } from './pairs.ts';
import type { Sign } from './periodic.ts';
import { floatsOf, type Precision } from './precision.ts';
import { atUnitLevel } from './scaling.ts';
import { exactTargets, type Type3Lists } from './type3-phases.ts';

export const MOST_TERMS = 0x100000000;
/** One invocation adds this many terms. */
const RUN = 1024;
const SERIES_TERMS = { single: 4, double: 8 };

const factorial = (n: number): number => productOf(times(n, (k) => k + 1));

/** The cosine and sine. */
function phasorOf({ quarters, rest }: Angle, precision: Precision): Value<'f32x2'> {
  const { complex } = floatsOf(precision);
  const square = rest.mul(rest);
  const series = times(SERIES_TERMS[precision], (k) =>
    construct(
      complex,
      [2, 3].map((order) => (k % 2 === 0 ? -1 : 1) / factorial(2 * k + order)),
    ),
  )
    .reduceRight((sum, term) => sum.mul(square).add(term))
    .mul(square);
  const leading = construct(complex, [1, rest]);
  const near = leading.add(leading.mul(series));
  const turned = select(quarters.and(1).eq(0), near, construct(complex, [near.y.neg(), near.x]));
  return select(quarters.and(2).eq(0), turned, turned.neg());
}

const sumRuns = variants((dimensions: number, isFromSteps: boolean, precision: Precision) => {
  const [{ real, complex, suffix }, phases] = [floatsOf(precision), PHASES[precision]];
  return kernel(
    `sumTermsFrom${isFromSteps ? 'Steps' : 'Rates'}${dimensions}d${suffix}`,
    {
      sign: uniform(real),
      runs: uniform(u32),
      steps: input(phases.step),
      rates: input(phases.rate),
      values: input(complex),
      sums: output(complex),
    },
    ({ sign, runs, steps, rates, values }, index) => {
      const [target, first] = [index.div(runs).named('target'), index.rem(runs).mul(RUN)];
      const [sum, lost] = ['sum', 'lost'].map((name) => variable(coerce(complex, 0), name));
      range(first, first.add(RUN).min(values.length), (source) => {
        const [ofSteps, ofRates] = isFromSteps ? [source, target] : [target, source];
        const turns = times(dimensions, (axis) =>
          phases.shareOf(
            steps.at(ofSteps.mul(dimensions).add(axis)),
            rates.at(ofRates.mul(dimensions).add(axis)),
          ),
        ).reduce((a, b) => a.add(b));
        const [phasor, value] = [phasorOf(phases.angleOf(turns), precision), values.at(source)];
        const across = shuffle([value], [1, 0]).mul(construct(complex, [sign.neg(), sign]));
        // Kahan's summation.
        const term = value.mul(phasor.x).add(across.mul(phasor.y)).sub(lost);
        const next = sum.add(term);
        lost.set(next.sub(sum).sub(term));
        sum.set(next);
      });
      return { sums: sum };
    },
  );
});

export function planDirectSum(
  engine: Engine,
  lists: Type3Lists,
  sign: Sign,
  precision: Precision,
): Type3 {
  const [{ points, dimensions }, phases] = [lists, PHASES[precision]];
  const [targets, turns] =
    precision === 'double' ? exactTargets(lists) : [lists.targets, TURNS_PER_RADIAN];
  // Rates take the host longer, so the shorter list gets them.
  const pointsAreSteps = points.length >= targets.length;
  const [longer, shorter] = pointsAreSteps ? [points, targets] : [targets, points];
  const units = unitsOf(longer, dimensions);
  const tables = engine.scope(() => ({
    steps: engine.buffer(phases.stepsOf(longer, units) as Uint32Array, phases.step),
    rates: engine.buffer(phases.ratesOf(shorter, units, turns) as Uint32Array, phases.rate),
    fromSteps: engine.buffer(runStarts(longer.length / dimensions, shorter.length / dimensions)),
    fromRates: engine.buffer(runStarts(shorter.length / dimensions, longer.length / dimensions)),
  }));
  const { steps, rates } = tables;
  const mapOf = (isFromSteps: boolean, sign: number): LinearMap => {
    const starts = isFromSteps ? tables.fromSteps : tables.fromRates;
    return (given) =>
      atUnitLevel(engine, given, (values) => {
        const runs = Math.ceil(values.length / RUN);
        const { sums } = engine.run(
          sumRuns(dimensions, isFromSteps, precision),
          runs * (starts.length - 1),
          {
            ...{ sign, runs, steps, rates, values },
          },
        );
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
