/**
 * What interpolation means, to the bit: each column along the last axis is weighed and summed over
 * the other axes, the inner one first. The columns are then weighed and summed. Of singles, those
 * at even and at odd steps are summed apart, and the two sums are added.
 */
import { collective, type Engine } from '@isobit/engine';
import {
  coerce,
  input,
  kernel,
  output,
  range,
  select,
  shuffle,
  storage,
  u32,
  u32x4,
  variable,
  variants,
  when,
  workgroupArray,
  type Readable,
  type Value,
  type Variable,
} from '@isobit/ir';
import { gather } from '@isobit/primitives';
import { times } from '../lists.ts';
import type { ComplexBuffer } from '../complex.ts';
import { leaving, type Peak } from '../scaling.ts';
import {
  axesOf,
  binCounts,
  cellInBin,
  CHUNK,
  gridParameters,
  perShape,
  splitIndex,
  type TileShape,
  type Word,
} from './bins.ts';
import { pointParameters, type SortedPoints } from './sorted-points.ts';
import type { Prepare } from './spread-job.ts';
import {
  boxOfTile,
  cornerInTile,
  eachChunk,
  eachRun,
  moveCells,
  prefetchBox,
  scratchTile,
  taskOptions,
} from './task-tile.ts';
import { pieceAt, weightOf } from './weights.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type
const shared = (shape: TileShape) => ({
  ...pointParameters(shape),
  ...gridParameters,
  peak: input(u32),
});

/** Their sums and the loads of one row fill the vector registers of x86-64. */
const MOST_COLUMNS = 7;

/** The sums of a wide window's columns, each of which fills a vector. They are taken a few at a time. */
function wideColumns(
  shape: TileShape,
  width: number,
  tile: Readable<'f32'>,
  corner: Word,
  weightAt: (axis: number, piece: Word) => Value<'f32x4'>,
): Value<'f32x4'>[] {
  const summed = (axis: number, start: Word, count: number): Value<'f32x4'>[] => {
    if (axis === shape.dimensions - 1)
      return times(count, (k) => tile.vectorAt(start.add(2 * k), shape.lanes));
    const totals = times(count, () => variable(coerce(shape.vector, 0), 'column'));
    range(0, width, (piece) => {
      const lower = summed(axis + 1, start.add(piece.mul(2 * shape.strides[axis])), count);
      const weight = weightAt(axis, piece);
      totals.forEach((total, k) => total.set(total.add(lower[k].mul(weight))));
    });
    return totals.map((total) => total.get());
  };
  const groups = Math.ceil(width / MOST_COLUMNS);
  const edges = times(groups + 1, (group) => Math.floor((group * width) / groups));
  return times(groups, (group) =>
    summed(0, corner.add(2 * edges[group]), edges[group + 1] - edges[group]),
  ).flat();
}

const interpolateTiles = perShape((shape, width: number) =>
  kernel(
    `interpolateTiles${shape.dimensions}dWidth${width}${shape.suffix}`,
    {
      ...shared(shape),
      order: input(u32),
      subproblems: input(u32x4),
      grid: input(shape.real),
      values: storage(shape.complex),
    },
    (given, task) => {
      const { dimensions, lanes } = shape;
      const axes = axesOf(given, dimensions);
      const [tile, sums] = [scratchTile(shape), workgroupArray(shape.complex, CHUNK, 'sums')];
      const subproblem = given.subproblems.at(task);
      const leave = leaving(given.peak, shape.precision);
      const [vectors, rowCells] = [Math.ceil(width / (lanes / 2)), shape.extents.at(-1)!];
      const box = boxOfTile(axes, subproblem.x, given.width);
      prefetchBox(axes, shape, box, given.grid);
      eachRun(axes, shape, box, (inGrid, inTile, cells) =>
        moveCells('copy', [given.grid, inGrid], [tile, inTile], cells),
      );

      eachChunk(given, shape, width, subproblem, (first, count, weights) => {
        range(0, count, (point) => {
          const corner = cornerInTile(shape, given.keys.at(first.add(point)));
          const rows = times(dimensions > 1 ? width : 0, (k) =>
            weights.across(point, dimensions - 2, k),
          );
          const inPlane = (place: Word): Value<'f32x4'> =>
            dimensions === 1
              ? tile.vectorAt(place, lanes)
              : rows
                  .map((weight, row) =>
                    tile.vectorAt(place.add(2 * row * rowCells), lanes).mul(weight),
                  )
                  .reduce((a, b) => a.add(b));
          // Unrolled, this would have every load hoisted ahead of the arithmetic, and spilled.
          const throughPlanes = (place: Word): Value<'f32x4'> => {
            const total = variable(coerce(shape.vector, 0), 'total');
            range(0, width, (plane) => {
              const sum = inPlane(place.add(plane.mul(2 * shape.layerCells)));
              total.set(total.add(sum.mul(weights.across(point, 0, plane))));
            });
            return total.get();
          };
          const columns =
            shape.room > 8 && dimensions > 1
              ? wideColumns(shape, width, tile, corner, (axis, piece) =>
                  weights.across(point, axis, piece),
                )
              : times(vectors, (k) =>
                  (dimensions === 3 ? throughPlanes : inPlane)(corner.add(lanes * k)),
                );
          const both = weights
            .along(point, vectors, 1)
            .map((weight, k) => columns[k].mul(weight))
            .reduce((a, b) => a.add(b));
          const cells = times(lanes / 2, (k) => shuffle([both], [2 * k, 2 * k + 1]));
          const value = leave(cells.reduce((a, b) => a.add(b)));
          sums.put(
            point,
            shape.precision === 'double' ? select(value.ne(value), NaN, value) : value,
          );
        });
        // A loop of its own keeps many cache misses in flight.
        range(0, count, (point) =>
          given.values.put(given.order.at(first.add(point)), sums.at(point)),
        );
      });
    },
    taskOptions(shape),
  ),
);

/** Each task copies a subproblem's tile into its scratch memory. */
export const interpolateByTiles: Prepare = (engine, sorted) => ({
  run(grid, peak) {
    const { shape, subproblems, order, count } = sorted;
    return engine.run(interpolateTiles(shape, sorted.grid.width), subproblems.length, {
      ...{ ...sorted.points, ...sorted.grid, peak, order, subproblems },
      grid: grid.as(shape.real),
      values: engine.scratch(shape.complex, count),
    }).values;
  },
});

/** With stores, a value goes straight to its point's place in the input. */
const interpolatePoints = perShape((shape, hasStores: boolean) =>
  kernel(
    `interpolatePoints${shape.dimensions}d${shape.suffix}`,
    {
      grid: input(shape.complex),
      ...shared(shape),
      order: input(u32),
      values: hasStores ? storage(shape.complex) : output(shape.complex),
    },
    (given, point) => {
      const { dimensions } = shape;
      const [axes, last] = [axesOf(given, dimensions), dimensions - 1];
      const key = given.keys.at(point).named('key');
      const bin = splitIndex(key.shr(shape.cellBits), binCounts(axes));
      const corner = cellInBin(shape, key).map((cell, k) => axes[k].firstCell(bin[k]).add(cell));
      const offsets = times(dimensions, (axis) =>
        given.offsets.at(point.mul(dimensions).add(axis)),
      );
      const weight = (axis: number, piece: Word): Value<'f32'> =>
        weightOf(shape, pieceAt(shape, given.polynomials, piece), offsets[axis]);
      const cellAt = (axis: number, outer: Word, piece: Word | number): Word =>
        outer.mul(axes[axis].side).add(axes[axis].wrap(corner[axis].add(piece)));
      const eachColumn = (body: (column: number) => void): void =>
        void times(shape.room, (column) => when(given.width.gt(column), () => body(column)));

      const columns = (axis: number, outer: Word): ((column: number) => Value<'f32x2'>) => {
        if (axis === last) return (column) => given.grid.at(cellAt(last, outer, column));
        const totals = times(shape.room, () => variable(coerce(shape.complex, 0), 'column'));
        range(0, given.width, (piece) => {
          const [lower, factor] = [
            columns(axis + 1, cellAt(axis, outer, piece)),
            weight(axis, piece),
          ];
          eachColumn((column) => addTo(totals[column], lower(column).mul(factor)));
        });
        return (column) => totals[column];
      };
      const summed = columns(0, u32(0));
      const halves = ['even', 'odd']
        .slice(0, shape.lanes / 2)
        .map((name) => variable(coerce(shape.complex, 0), name));
      eachColumn((column) =>
        addTo(halves[column % halves.length], summed(column).mul(weight(last, u32(column)))),
      );
      const value = leaving(
        given.peak,
        shape.precision,
      )((halves as Value<'f32x2'>[]).reduce((a, b) => a.add(b)));
      if ('put' in given.values) given.values.put(given.order.at(point), value);
      else given.values.set(value);
    },
    { anyOrder: true },
  ),
);

function addTo(sum: Variable<'f32x2'>, addend: Value<'f32x2'>): void {
  sum.set(sum.add(addend));
}

const invertOrder = variants(() =>
  kernel(
    'invertOrder',
    { order: input(u32), places: collective(u32, 'store') },
    ({ order, places }, place) => places.emit(order.at(place), place),
  ),
);

/** Each point reads the grid for itself, in the sorted order so that neighbours share the cache. */
function readGrid(
  engine: Engine,
  { count, shape, order, ...sorted }: SortedPoints,
  hasStores: boolean,
  grid: ComplexBuffer,
  peak: Peak,
): ComplexBuffer {
  const values = engine.scratch(shape.complex, count);
  const given = { grid, ...sorted.points, ...sorted.grid, peak, order, values };
  engine.run(interpolatePoints(shape, hasStores), count, given);
  return values;
}

export const interpolateByStores: Prepare = (engine, sorted) => ({
  run: (grid, peak) => readGrid(engine, sorted, true, grid, peak),
});

/** The values come in the sorted order, and a gather puts them back. */
export const interpolateByPoints: Prepare = (engine, sorted) => {
  const { count, order } = sorted;
  const { places } = engine.run(invertOrder(), count, {
    order,
    places: engine.scratch(u32, count),
  });
  return {
    tables: places,
    run: (grid, peak) => gather(engine, readGrid(engine, sorted, false, grid, peak), places),
  };
};
