/** Spreading on the CPU: each task sums one subproblem into a tile in its scratch memory. */
import type { Arguments, DeviceBuffer, Engine } from '@isobit/engine';
import {
  atomic,
  input,
  kernel,
  range,
  select,
  storage,
  u32,
  u32x2,
  u32x4,
  uniform,
  when,
  type Handles,
  type Readable,
} from '@isobit/ir';
import type { ComplexBuffer } from '../complex.ts';
import { productOf } from '../lists.ts';
import type { Peak } from '../scaling.ts';
import {
  axesOf,
  binCounts,
  coveringBin,
  gridParameters,
  joinIndex,
  parityOf,
  perShape,
  splitIndex,
  type Axis,
  type TileShape,
  type Word,
} from './bins.ts';
import { mergeBySegments } from './merge-parts.ts';
import type { SortedPoints } from './sorted-points.ts';
import type { Prepare } from './spread-job.ts';
import { NOT_DENSE } from './subproblems.ts';
import { sourceParameters, sumSubproblem } from './sum-subproblem.ts';
import {
  boxOfTile,
  eachRun,
  moveCells,
  prefetchBox,
  scratchTile,
  taskOptions,
} from './task-tile.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type
const binParameters = (shape: TileShape) => ({
  ...sourceParameters(shape),
  ...gridParameters,
  bins: input(u32x4),
  merged: input(shape.real),
  grid: storage(shape.real),
});

type BinParameters = ReturnType<typeof binParameters>;

const spreadParts = perShape((shape, width: number) =>
  kernel(
    `spreadParts${shape.dimensions}dWidth${width}${shape.suffix}`,
    {
      ...sourceParameters(shape),
      subproblems: input(u32x4),
      layers: input(u32x2),
      tiles: storage(shape.real),
    },
    (given, part) => {
      const tile = scratchTile(shape);
      sumSubproblem(given, shape, width, given.subproblems.at(part), tile);
      const { x: first, y: end } = given.layers.at(part).mul(shape.layerCells);
      const place = part.mul(shape.cells).add(first);
      moveCells('copy', [tile, first], [given.tiles, place], end.sub(first));
    },
    taskOptions(shape),
  ),
);

function tileOfBin(
  given: Handles<BinParameters>,
  shape: TileShape,
  width: number,
  bin: Word,
): Readable<'f32'> {
  const tile = scratchTile(shape);
  const entry = given.bins.at(bin);
  when(
    entry.w.eq(NOT_DENSE),
    () => sumSubproblem(given, shape, width, entry, tile),
    () =>
      moveCells('add', [given.merged, entry.w.mul(shape.cells)], [tile, u32(0)], u32(shape.cells)),
  );
  return tile;
}

const spreadColour = perShape((shape, width: number) =>
  kernel(
    `spreadColour${shape.dimensions}dWidth${width}${shape.suffix}`,
    { ...binParameters(shape), first: uniform(u32), binsByColour: input(u32) },
    (given, task) => {
      const axes = axesOf(given, shape.dimensions);
      const bin = given.binsByColour.at(given.first.add(task));
      const tile = tileOfBin(given, shape, width, bin);
      const box = boxOfTile(axes, bin, given.width);
      prefetchBox(axes, shape, box, given.grid);
      eachRun(axes, shape, box, (inGrid, inTile, cells) =>
        moveCells('add', [tile, inTile], [given.grid, inGrid], cells),
      );
    },
    taskOptions(shape),
  ),
);

/** Adds the tiles that cover one bin's own cells. */
function addCoveringTiles(
  given: Handles<BinParameters> & { readonly tiles: Readable<'f32'> },
  shape: TileShape,
  axes: readonly Axis[],
  place: readonly Word[],
): void {
  range(0, 1 << axes.length, (colour) => {
    const covers = axes.map((axis, which) =>
      coveringBin(axis, place[which], parityOf(colour, which, axes.length)),
    );
    const box = axes.map((axis, which) => {
      const first = axis.firstCell(place[which]);
      const own = axis.firstCell(place[which].add(1)).sub(first);
      return { first, length: select(covers[which].lead.eq(0), own, given.width.sub(1)) };
    });
    const bin = joinIndex(
      covers.map((cover) => cover.bin),
      binCounts(axes),
    );
    const corner = joinIndex([bin, ...covers.map(({ lead }) => lead)], [1, ...shape.extents]);
    eachRun(axes, shape, box, (inGrid, inTile, cells) =>
      moveCells('add', [given.tiles, corner.add(inTile)], [given.grid, inGrid], cells),
    );
  });
}

const spreadSynchronised = perShape((shape, width: number) =>
  kernel(
    `spreadSynchronised${shape.dimensions}dWidth${width}${shape.suffix}`,
    { ...binParameters(shape), tiles: storage(shape.real), arrivals: atomic(u32) },
    (given, bin) => {
      const axes = axesOf(given, shape.dimensions);
      const tile = tileOfBin(given, shape, width, bin);
      moveCells('copy', [tile, u32(0)], [given.tiles, bin.mul(shape.cells)], u32(shape.cells));
      const own = splitIndex(bin, binCounts(axes));
      range(0, 1 << axes.length, (steps) => {
        const covered = axes.map(({ bins }, which) =>
          own[which].add(parityOf(steps, which, axes.length)).rem(bins),
        );
        const earlier = given.arrivals.update('add', joinIndex(covered, binCounts(axes)), 1);
        when(earlier.eq((1 << axes.length) - 1), () =>
          addCoveringTiles(given, shape, axes, covered),
        );
      });
    },
    taskOptions(shape),
  ),
);

/** Spreads and merges the dense bins, and gives the arguments for a pass over the bins. */
function begin(
  engine: Engine,
  sorted: SortedPoints,
  values: ComplexBuffer,
  peak: Peak,
): Arguments<BinParameters> {
  const { shape, partCount, subproblems, partLayers: layers, order, bins } = sorted;
  const source = { ...sorted.points, order, values, peak };
  const merged = engine.scope((): DeviceBuffer<'f32'> => {
    const tiles = engine.scratch(shape.real, 2 * partCount * shape.cells);
    if (partCount === 0) return tiles;
    const parts = spreadParts(shape, sorted.grid.width);
    engine.run(parts, partCount, { ...source, subproblems, layers, tiles });
    return mergeBySegments(engine, sorted, tiles.as(shape.quad)).as(shape.real);
  });
  const grid = engine.allocate(shape.real, 2 * productOf(sorted.sides));
  return { ...source, ...sorted.grid, bins, merged, grid };
}

/** One pass for each colour, whose tasks add straight into the grid. */
export const spreadByColours: Prepare = (engine, sorted) => ({
  run(values, peak) {
    const { shape, colourStarts, binsByColour } = sorted;
    const given = { ...begin(engine, sorted, values, peak), binsByColour };
    const pass = spreadColour(shape, sorted.grid.width);
    colourStarts.slice(1).forEach((end, colour) => {
      const first = colourStarts[colour];
      if (end > first) engine.run(pass, end - first, { ...given, first });
    });
    return given.grid.as(shape.complex);
  },
});

/**
 * One pass in all. Each task publishes its tile and counts itself in at the bins that it covers,
 * and the last to arrive at a bin adds them all. A lock would let arrival decide the rounding.
 */
export const spreadBySynchronising: Prepare = (engine, sorted) => ({
  run(values, peak) {
    const { shape, bins } = sorted;
    const given = begin(engine, sorted, values, peak);
    engine.run(spreadSynchronised(shape, sorted.grid.width), bins.length, {
      ...given,
      tiles: engine.scratch(shape.real, 2 * bins.length * shape.cells),
      arrivals: engine.allocate(u32, bins.length),
    });
    return given.grid.as(shape.complex);
  },
});
