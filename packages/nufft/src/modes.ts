/** Moves modes into and out of a larger grid in the FFT's order, with a factor for each. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  construct,
  input,
  kernel,
  output,
  select,
  u32,
  u32x3,
  uniform,
  variants,
  when,
  type Handles,
  type Value,
} from '@isobit/ir';
import type { ComplexBuffer } from './complex.ts';
import { productOf, threeLanes, times } from './lists.ts';
import { floatsOf, type Precision } from './precision.ts';
import { entering, leaving, type Peak } from './scaling.ts';
import { joinIndex, splitIndex, type Word } from './spread/bins.ts';

/** `centred` rises from the most negative mode. `fft` starts at 0 and has the negatives last. */
export type ModeOrder = 'centred' | 'fft';

// oxlint-disable-next-line typescript/explicit-function-return-type
const parametersIn = (real: 'f32') => ({
  sides: uniform(u32x3),
  modes: uniform(u32x3),
  /** The index of mode 0. */
  zeros: uniform(u32x3),
  /** Axis by axis, for each |k|. */
  factors: input(real),
  peak: input(u32),
});

interface ModeAxis {
  readonly side: Word;
  readonly modes: Word;
  /** A cell's index among the modes, which is past them if it holds none. */
  indexOf(cell: Word): Word;
  cellOf(index: Word): Word;
  factorAt(cell: Word): Value<'f32'>;
}

function modeAxes(given: Handles<ReturnType<typeof parametersIn>>, dimensions: number): ModeAxis[] {
  let next = u32(0);
  return times(dimensions, (axis) => {
    const [side, modes, zero] = [given.sides, given.modes, given.zeros].map((all) =>
      all.lane(axis),
    );
    const [negatives, firstFactor] = [modes.shr(1), next];
    const others = modes.sub(negatives);
    next = next.add(negatives).add(1);
    const wrap = (index: Word): Word => index.min(index.sub(modes));
    return {
      side,
      modes,
      indexOf(cell) {
        const isNegative = cell.add(negatives).ge(side);
        const index = wrap(select(isNegative, cell.add(modes).sub(side), cell).add(zero));
        return select(isNegative.or(cell.lt(others)), index, modes);
      },
      cellOf(index) {
        const turned = wrap(index.add(modes).sub(zero));
        return select(turned.lt(others), turned, turned.add(side).sub(modes));
      },
      factorAt: (cell) => given.factors.at(firstFactor.add(cell.min(side.sub(cell)))),
    };
  });
}

const factorOf = (axes: readonly ModeAxis[], cell: readonly Word[]): Value<'f32'> =>
  axes.map((axis, which) => axis.factorAt(cell[which])).reduce((a, b) => a.mul(b));

/** Every side is a multiple of this, so an invocation's cells share a row. */
const RUN = 4;

const padModes = variants((dimensions: number, precision: Precision) => {
  const { real, complex, quad, suffix } = floatsOf(precision);
  return kernel(
    `padModes${dimensions}d${suffix}`,
    { values: input(complex), ...parametersIn(real), grid: output(quad, { slot: RUN / 2 }) },
    (given, run) => {
      const axes = modeAxes(given, dimensions);
      const enter = entering(given.peak, precision);
      const first = splitIndex(
        run.mul(RUN),
        axes.map(({ side }) => side),
      );
      const row = axes.slice(0, -1).map((axis, which) => axis.indexOf(first[which]));
      const along = axes.at(-1)!;
      const steps = times(RUN, (step) => first.at(-1)!.add(step));
      const isPadding = steps[0]
        .gt(along.modes.shr(1))
        .and(steps[RUN - 1].add(along.modes.shr(1)).lt(along.side));
      const hasModes = row.reduce(
        (all, index, k) => all.and(index.lt(axes[k].modes)),
        isPadding.not(),
      );
      when(hasModes, () => {
        const values = steps.map((cell) => {
          const index = along.indexOf(cell);
          const place = joinIndex(
            [...row, index],
            axes.map(({ modes }) => modes),
          );
          const value = enter(given.values.at(place)).mul(
            factorOf(axes, [...first.slice(0, -1), cell]),
          );
          return select(index.lt(along.modes), value, 0);
        });
        times(RUN / 2, (pair) =>
          given.grid.set(construct(quad, values.slice(2 * pair, 2 * pair + 2)), pair),
        );
      });
    },
  );
});

const cropModes = variants((dimensions: number, precision: Precision) => {
  const { real, complex, suffix } = floatsOf(precision);
  return kernel(
    `cropModes${dimensions}d${suffix}`,
    { grid: input(complex), ...parametersIn(real), values: output(complex) },
    (given, mode) => {
      const axes = modeAxes(given, dimensions);
      const cell = splitIndex(
        mode,
        axes.map(({ modes }) => modes),
      ).map((index, which) => axes[which].cellOf(index));
      const place = joinIndex(
        cell,
        axes.map(({ side }) => side),
      );
      return {
        values: leaving(given.peak, precision)(given.grid.at(place).mul(factorOf(axes, cell))),
      };
    },
  );
});

/** The grid is at its working level, and the modes are the user's. */
export interface ModeMap {
  readonly factors: DeviceBuffer<'f32'>;
  pad(values: ComplexBuffer, peak: Peak): ComplexBuffer;
  crop(grid: ComplexBuffer, peak: Peak): ComplexBuffer;
}

/** `factor` gives the factor for the modes ±k on an axis with this many cells. */
export function mapModes(
  engine: Engine,
  modes: readonly number[],
  sides: readonly number[],
  order: ModeOrder,
  factor: (k: number, side: number) => number,
  precision: Precision = 'single',
): ModeMap {
  const { complex, Holder } = floatsOf(precision);
  const table = new Holder(modes.reduce((total, count) => total + (count >> 1) + 1, 0));
  let at = 0;
  modes.forEach((count, axis) => {
    for (let k = 0; k <= count >> 1; k++) table[at++] = factor(k, sides[axis]);
  });
  const factors = engine.buffer(table);
  const given = {
    sides: threeLanes(sides),
    modes: threeLanes(modes),
    zeros: threeLanes(modes.map((count) => (order === 'fft' ? 0 : count >> 1))),
    factors,
  };
  return {
    factors,
    pad: (values, peak) =>
      engine
        .run(padModes(modes.length, precision), productOf(sides) / RUN, { ...given, values, peak })
        .grid.as(complex),
    crop: (grid, peak) =>
      engine.run(cropModes(modes.length, precision), productOf(modes), { ...given, grid, peak })
        .values,
  };
}
