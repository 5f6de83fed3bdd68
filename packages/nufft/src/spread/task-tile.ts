/** What the CPU strategies share: a tile in scratch memory, and the rows that join it to the grid. */
import {
  coerce,
  range,
  u32,
  variable,
  when,
  workgroupArray,
  type Handles,
  type KernelOptions,
  type Readable,
  type Value,
  type Writable,
} from '@isobit/ir';
import { times } from '../lists.ts';
import { floatsOf, precisionOf } from '../precision.ts';
import {
  CHUNK,
  cellInBin,
  splitIndex,
  binCounts,
  type Axis,
  type TileShape,
  type Word,
} from './bins.ts';
import type { pointParameters } from './sorted-points.ts';
import { WeightRows } from './weights.ts';

/** The largest 3D tile and the weights beside it. */
export const TASK_SCRATCH_BYTES = 0x1c0000;

/** Of doubles, `normalFloats` only leaves a NaN's bits alone. They matter only in a result. */
export const taskOptions = ({ precision }: TileShape): KernelOptions => ({
  workgroupSize: 1,
  anyOrder: true,
  normalFloats: precision === 'double',
});

/** Counted in floats. */
export function scratchTile(shape: TileShape): Writable<'f32'> {
  return workgroupArray(shape.real, 2 * shape.cells + 4, 'tile');
}

/** The first float of the first cell that a point touches. */
export function cornerInTile(shape: TileShape, key: Word): Word {
  return cellInBin(shape, key)
    .map((cell, axis) => cell.mul(2 * shape.strides[axis]))
    .reduce((a, b) => a.add(b));
}

/** Goes through a subproblem in chunks, with the weights of each chunk ready. */
export function eachChunk(
  { offsets, polynomials }: Handles<ReturnType<typeof pointParameters>>,
  shape: TileShape,
  width: number,
  subproblem: Value<'u32x4'>,
  body: (first: Word, count: Word, weights: WeightRows) => void,
): void {
  const { dimensions } = shape;
  const weights = new WeightRows(polynomials, shape, width, CHUNK);
  const chunk = (first: Word): void => {
    const count = subproblem.z.sub(first).min(CHUNK).named('count');
    range(0, count, (point) => {
      for (let axis = 0; axis < dimensions; axis++)
        weights.compute(point, axis, offsets.at(first.add(point).mul(dimensions).add(axis)));
    });
    body(first, count, weights);
  };
  range(subproblem.y, subproblem.z, chunk, { step: CHUNK });
}

/** Cells of the grid, by axis. They may wrap round its end. */
export type Box = readonly { readonly first: Word; readonly length: Word }[];

/** The cells that a bin's tile covers. */
export function boxOfTile(axes: readonly Axis[], bin: Word, width: Word): Box {
  return splitIndex(bin, binCounts(axes)).map((place, which) => {
    const first = axes[which].firstCell(place);
    return { first, length: axes[which].firstCell(place.add(1)).sub(first).add(width).sub(1) };
  });
}

/** Visits each unbroken run of a box, with its first cell in the grid and in the tile. */
export function eachRun(
  axes: readonly Axis[],
  { strides }: TileShape,
  box: Box,
  visit: (inGrid: Word, inTile: Word, cells: Word) => void,
): void {
  const descend = (which: number, outer: Word, inTile: Word): void => {
    const [{ first, length }, axis] = [box[which], axes[which]];
    const row = outer.mul(axis.side);
    if (which < axes.length - 1) {
      return range(0, length, (step) =>
        descend(
          which + 1,
          row.add(axis.wrap(first.add(step))),
          inTile.add(step.mul(strides[which])),
        ),
      );
    }
    const beforeSeam = axis.side.sub(first).min(length);
    visit(row.add(first), inTile, beforeSeam);
    when(beforeSeam.lt(length), () => visit(row, inTile.add(beforeSeam), length.sub(beforeSeam)));
  };
  descend(0, u32(0), u32(0));
}

const LINE_FLOATS = 16;

/**
 * Brings a box of the grid into the cache. Its rows lie far apart, and only in a loop as short as
 * this do their misses overlap. WebAssembly has no instruction for it.
 */
export function prefetchBox(
  axes: readonly Axis[],
  shape: TileShape,
  box: Box,
  grid: Readable<'f32'>,
): void {
  if (shape.dimensions === 1) return;
  const step = LINE_FLOATS / shape.words;
  const seen = variable(coerce(shape.real, 0), 'seen');
  eachRun(axes, shape, box, (inGrid, _, cells) =>
    times(Math.ceil((2 * shape.extents.at(-1)!) / step) + 1, (line) => {
      const at = inGrid.mul(2).add(
        cells
          .mul(2)
          .sub(1)
          .min(line * step),
      );
      seen.set(seen.add(grid.at(at)));
    }),
  );
  // Unless something is stored, the loads are optimised away.
  workgroupArray(shape.real, 1, 'sink').put(0, seen);
}

/** Copies or adds complex cells, and touches no others, since another task may own them. */
export function moveCells(
  how: 'copy' | 'add',
  [source, from]: readonly [Readable<'f32'>, Word],
  [target, to]: readonly [Writable<'f32'>, Word],
  cells: Word,
): void {
  const move = (at: Word, lanes: 2 | 4): void => {
    const place = to.mul(2).add(at);
    const value = source.vectorAt(from.mul(2).add(at), lanes) as Value<'f32x4'>;
    const old = how === 'add' && (target.vectorAt(place, lanes) as Value<'f32x4'>);
    target.put(place, old ? old.add(value) : value);
  };
  if (floatsOf(precisionOf(source)).lanes < 4)
    return range(0, cells, (cell) => move(cell.mul(2), 2));
  const pairs = cells.shr(1);
  range(0, pairs, (pair) => move(pair.mul(4), 4));
  when(cells.and(1).eq(1), () => move(pairs.mul(4), 2));
}
