/**
 * Spreading on a GPU: each cell gathers from the points that touch it. They are sorted by cell, so
 * in each row those points lie together, and none is looked at in vain.
 */
import {
  breakLoop,
  coerce,
  input,
  kernel,
  loop,
  output,
  range,
  select,
  u32,
  u32x4,
  variable,
  variants,
  when,
  type Handles,
  type Value,
} from '@isobit/ir';
import { productOf, times } from '../lists.ts';
import { floatsOf, type Precision } from '../precision.ts';
import { entering } from '../scaling.ts';
import {
  axesOf,
  binCounts,
  cellInBin,
  CHUNK,
  coveringBin,
  gridParameters,
  joinIndex,
  keyOf,
  opensWithPile,
  parityOf,
  perShape,
  sidesOf,
  splitIndex,
  type TileShape,
  type Word,
} from './bins.ts';
import type { MergeParts } from './merge-parts.ts';
import { pointParameters, startsOf } from './sorted-points.ts';
import type { Prepare } from './spread-job.ts';
import { NOT_DENSE } from './subproblems.ts';
import { pieceAt, quadsInPiece, weightOf } from './weights.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type
const gatherParameters = (shape: TileShape) => ({
  strengths: input(shape.complex),
  /** For each key, the first point that has it or a higher one. */
  cellStarts: input(u32),
  ...pointParameters(shape),
  ...gridParameters,
});

/** One cell of a subproblem's tile. */
function sumOfShares(
  {
    strengths,
    cellStarts,
    keys,
    offsets,
    polynomials,
    width,
  }: Handles<ReturnType<typeof gatherParameters>>,
  shape: TileShape,
  { x: bin, y: first, z: end }: Value<'u32x4'>,
  cell: readonly Word[],
): Value<'f32x2'> {
  const last = shape.dimensions - 1;
  const lows = cell.map((own) => own.add(1).max(width).sub(width));
  const lengths = cell.map((own, axis) =>
    own
      .add(1)
      .min(1 << shape.sideBits)
      .max(lows[axis])
      .sub(lows[axis]),
  );
  const rows = lengths.slice(0, last).reduce((a, b) => a.mul(b), lengths[last].min(1));
  const [sum, beforePile] = ['sum', 'beforePile'].map((name) =>
    variable(coerce(shape.complex, 0), name),
  );
  const pileEnd = variable(u32(0), 'pileEnd');
  const [row, point, stop] = ['row', 'point', 'stop'].map((name) => variable(u32(0), name));
  const pieces = cell
    .slice(0, last)
    .map(() => times(quadsInPiece(shape), () => variable(coerce(shape.quad, 0))));

  const nextRow = (): void => {
    when(row.ge(rows), breakLoop);
    const steps = last > 0 ? splitIndex(row.get(), lengths.slice(0, last)) : [];
    const source = steps.map((step, axis) => lows[axis].add(step));
    const key = keyOf(shape, bin, [...source, lows[last]]).named('key');
    point.set(cellStarts.at(key).max(first));
    stop.set(cellStarts.at(key.add(lengths[last])).min(end));
    source.forEach((own, axis) =>
      pieceAt(shape, polynomials, cell[axis].sub(own)).forEach((half, k) =>
        pieces[axis][k].set(half),
      ),
    );
    row.set(row.add(1));
  };
  const addPoint = (): void => {
    const key = keys.at(point).named('key');
    when(
      point
        .sub(first)
        .and(CHUNK - 1)
        .eq(0),
      () =>
        when(opensWithPile(keys, point.get(), first, end), () => {
          pileEnd.set(
            point
              .add(CHUNK)
              .min(cellStarts.at(key.add(1)))
              .min(end),
          );
          beforePile.set(sum);
          sum.set(0);
        }),
    );
    const offset = (axis: number): Value<'f32'> => offsets.at(point.mul(last + 1).add(axis));
    const along = pieceAt(shape, polynomials, cell[last].sub(cellInBin(shape, key)[last]));
    const share = pieces.reduce(
      (weighed, piece, axis) => weighed.mul(weightOf(shape, piece, offset(axis))),
      strengths.at(point).mul(weightOf(shape, along, offset(last))),
    );
    sum.set(sum.add(share));
    point.set(point.add(1));
    when(point.eq(pileEnd), () => sum.set(beforePile.add(sum)));
  };
  // One flat loop, so that lanes which meet a crowd in different rows do not wait for each other.
  loop(() => when(point.lt(stop), addPoint, nextRow));
  return sum.get();
}

const sortStrengths = variants((precision: Precision) => {
  const { complex, suffix } = floatsOf(precision);
  return kernel(
    `sortStrengths${suffix}`,
    { values: input(complex), order: input(u32), peak: input(u32), strengths: output(complex) },
    ({ values, order, peak }, point) => ({
      strengths: entering(peak, precision)(values.at(order.at(point))),
    }),
  );
});

const gatherParts = perShape((shape) =>
  kernel(
    `gatherParts${shape.dimensions}d${shape.suffix}`,
    { ...gatherParameters(shape), subproblems: input(u32x4), tiles: output(shape.complex) },
    (given, index) => {
      const [part, ...cell] = splitIndex(index, [1, ...shape.extents]);
      return { tiles: sumOfShares(given, shape, given.subproblems.at(part), cell) };
    },
  ),
);

const gatherGrid = perShape((shape) =>
  kernel(
    `gatherGrid${shape.dimensions}d${shape.suffix}`,
    {
      ...gatherParameters(shape),
      bins: input(u32x4),
      merged: input(shape.complex),
      grid: output(shape.complex),
    },
    (given, index) => {
      const { dimensions } = shape;
      const axes = axesOf(given, dimensions);
      const places = splitIndex(index, sidesOf(axes)).map((cell, which) => {
        const bin = axes[which].binOf(cell);
        return { bin, cell: cell.sub(axes[which].firstCell(bin)) };
      });
      const total = variable(coerce(shape.complex, 0), 'total');
      range(0, 1 << dimensions, (colour) => {
        const covers = axes.map((axis, which) =>
          coveringBin(axis, places[which].bin, parityOf(colour, which, dimensions)),
        );
        const isCovered = covers
          .map(({ lead }, which) => lead.eq(0).or(places[which].cell.add(1).lt(given.width)))
          .reduce((a, b) => a.and(b));
        const bin = joinIndex(
          covers.map((cover) => cover.bin),
          binCounts(axes),
        );
        const entry = select(isCovered, given.bins.at(bin), u32x4(0));
        when(entry.y.lt(entry.z), () => {
          const cell = covers.map(({ lead }, which) => lead.add(places[which].cell));
          const merged = (): Value<'f32x2'> =>
            given.merged.at(joinIndex([entry.w, ...cell], [1, ...shape.extents]));
          when(
            entry.w.eq(NOT_DENSE),
            () => total.set(total.add(sumOfShares(given, shape, entry, cell))),
            () => total.set(total.add(merged())),
          );
        });
      });
      return { grid: total };
    },
  ),
);

export function spreadByGathering(mergeParts: MergeParts): Prepare {
  return (engine, sorted) => {
    const { count, shape, points, order, bins, subproblems, partCount } = sorted;
    const cellStarts = startsOf(engine, points.keys, 0, bins.length * (1 << shape.cellBits));
    return {
      tables: cellStarts,
      run(values, peak) {
        const { strengths } = engine.run(sortStrengths(shape.precision), count, {
          values,
          order,
          peak,
        });
        const given = { strengths, cellStarts, ...points, ...sorted.grid };
        const merged = engine.scope(() => {
          if (partCount === 0) return strengths.first(0);
          const { tiles } = engine.run(gatherParts(shape), partCount * shape.cells, {
            ...given,
            subproblems,
          });
          return mergeParts(engine, sorted, tiles.as(shape.quad)).as(shape.complex);
        });
        const cells = productOf(sorted.sides);
        return engine.run(gatherGrid(shape), cells, { ...given, bins, merged }).grid;
      },
    };
  };
}
