/**
 * How a grid is cut into bins. A point belongs to the bin of the first cell that it touches, and a
 * bin's tile is its own cells and the `width - 1` after them on each axis.
 *
 * An axis has an even number of bins of nearly equal size, none shorter than that overhang. So
 * tiles of one colour (the parity of the bin on every axis) never overlap, even round the seam.
 */
import type { Arguments } from '@isobit/engine';
import {
  input,
  u32,
  u32x3,
  uniform,
  variants,
  type Handles,
  type Readable,
  type Value,
} from '@isobit/ir';
import { productOf, threeLanes, times } from '../lists.ts';
import { floatsOf, type Floats, type Precision } from '../precision.ts';
import { roomFor, type Window } from '../window.ts';

export type Word = Value<'u32'>;

/** By the number of axes. These fix the order of the sums, so changing one changes results. */
const NARROW = { sideBits: [8, 5, 4], points: [2048, 2048, 3072] };
/** A window of over 8 cells needs longer bins, and their tiles need more points to be worth keeping. */
const WIDE = { sideBits: [8, 5, 5], points: [2048, 2048, 24576] };
/** A subproblem is taken in chunks of this many points. */
export const CHUNK = 64;
const PILE_LEAD = 16;

/**
 * Whether the chunk at `point`, of a subproblem from `first` to `end`, opens with a pile: points of
 * one cell that fill it, or that carry on a long run. A pile is summed apart and then added, since
 * equal terms that join a large sum one by one all round the same way.
 */
export function opensWithPile(
  keys: Readable<'u32'>,
  point: Word,
  first: Word,
  end: Word,
): Value<'bool'> {
  const key = keys.at(point);
  const fills = point
    .add(CHUNK)
    .le(end)
    .and(keys.at(point.add(CHUNK - 1)).eq(key));
  return fills.or(point.gt(first).and(keys.at(point.sub(PILE_LEAD)).eq(key)));
}

export interface TileShape extends Floats {
  readonly dimensions: number;
  /** The widest window that it is for. */
  readonly room: number;
  /** A bin is at most 2^sideBits cells long. */
  readonly sideBits: number;
  /** A point's key is its bin, followed by this many bits for its cell within the bin. */
  readonly cellBits: number;
  readonly mostPoints: number;
  /** Of a tile in memory. */
  readonly extents: readonly number[];
  readonly strides: readonly number[];
  readonly cells: number;
  /** A tile is a stack of layers along its first axis, or in 1D a single one. */
  readonly layers: number;
  readonly layerCells: number;
}

const shapeOf = variants((dimensions: number, precision: Precision, room: number): TileShape => {
  const sizes = room > 8 ? WIDE : NARROW;
  const sideBits = sizes.sideBits[dimensions - 1];
  const extents = times(
    dimensions,
    (axis) => (1 << sideBits) + room - (axis < dimensions - 1 ? 1 : 0),
  );
  const cells = productOf(extents);
  const layers = dimensions > 1 ? extents[0] : 1;
  return {
    ...floatsOf(precision),
    dimensions,
    room,
    sideBits,
    cellBits: dimensions * sideBits,
    mostPoints: sizes.points[dimensions - 1],
    extents,
    strides: extents.map((_, axis) => productOf(extents.slice(axis + 1))),
    cells,
    layers,
    layerCells: cells / layers,
  };
});

export const tileShape = (dimensions: number, { precision, width }: Window): TileShape =>
  shapeOf(dimensions, precision, roomFor(width));

/** Like `variants`, for kernels that also depend on the shape of a tile. */
export function perShape<A extends (string | number | boolean)[], K>(
  build: (shape: TileShape, ...choices: A) => K,
): (shape: TileShape, ...choices: A) => K {
  const built = variants((dimensions: number, precision: Precision, room: number, ...choices: A) =>
    build(shapeOf(dimensions, precision, room), ...choices),
  );
  return ({ dimensions, precision, room }, ...choices) =>
    built(dimensions, precision, room, ...choices);
}

const WORD = 0x100000000;

export function binCountsOf(sides: readonly number[], { sideBits }: TileShape): number[] {
  return sides.map((side) => 2 * Math.ceil(side / (2 << sideBits)));
}

type Lanes = [number, number, number];

/** The uniforms of `gridParameters`, and the numbers for its `edges`. */
export function describeBins(
  sides: readonly number[],
  shape: TileShape,
): {
  uniforms: Record<'sides' | 'binCounts' | 'binsPerCell', Lanes>;
  edges: Uint32Array;
} {
  const counts = binCountsOf(sides, shape);
  const rates = sides.map((side, axis) =>
    Math.min(Math.floor((WORD * counts[axis]) / side), WORD - 1),
  );
  const edges = sides.flatMap((side, axis) =>
    times(counts[axis] + 1, (bin) => Math.min(Math.ceil((bin * WORD) / rates[axis]), side)),
  );
  return {
    uniforms: {
      sides: threeLanes(sides),
      binCounts: threeLanes(counts),
      binsPerCell: threeLanes(rates),
    },
    edges: Uint32Array.from(edges),
  };
}

export const gridParameters = {
  width: uniform(u32),
  sides: uniform(u32x3),
  binCounts: uniform(u32x3),
  /** With 32 bits after the point. */
  binsPerCell: uniform(u32x3),
  /** Axis by axis, each bin's first cell and then the side. */
  edges: input(u32),
};

export type GridArguments = Arguments<typeof gridParameters> & { readonly width: number };

/** One axis of the grid, inside a kernel. */
export interface Axis {
  readonly side: Word;
  readonly bins: Word;
  binOf(cell: Word): Word;
  firstCell(bin: Word): Word;
  /** For a cell less than one side past the end. */
  wrap(cell: Word): Word;
}

export function axesOf(grid: Handles<typeof gridParameters>, dimensions: number): Axis[] {
  let next = u32(0);
  return times(dimensions, (axis) => {
    const [side, bins, firstEdge] = [grid.sides.lane(axis), grid.binCounts.lane(axis), next];
    next = next.add(bins).add(1);
    return {
      side,
      bins,
      binOf: (cell) => cell.mulHigh(grid.binsPerCell.lane(axis)),
      firstCell: (bin) => grid.edges.at(firstEdge.add(bin)),
      wrap: (cell) => cell.min(cell.sub(side)),
    };
  });
}

/** A row-major index from its coordinates. */
export function joinIndex(coordinates: readonly Word[], sides: readonly (Word | number)[]): Word {
  return coordinates.reduce((index, each, axis) => index.mul(sides[axis]).add(each));
}

export function splitIndex(index: Word, sides: readonly (Word | number)[]): Word[] {
  if (sides.length === 1) return [index];
  const outer = index.div(sides.at(-1)!);
  return [...splitIndex(outer, sides.slice(0, -1)), index.sub(outer.mul(sides.at(-1)!))];
}

export const binCounts = (axes: readonly Axis[]): Word[] => axes.map(({ bins }) => bins);
export const sidesOf = (axes: readonly Axis[]): Word[] => axes.map(({ side }) => side);

/** Where a point's first cell lies within its bin. */
export function cellInBin({ dimensions, sideBits }: TileShape, key: Word): Word[] {
  return times(dimensions, (axis) =>
    key.shr((dimensions - 1 - axis) * sideBits).and((1 << sideBits) - 1),
  );
}

export function keyOf({ sideBits }: TileShape, bin: Word, cell: readonly Word[]): Word {
  return cell.reduce((key, each) => key.shl(sideBits).or(each), bin);
}

/** On one axis, the parity that a colour stands for. The last axis has the lowest bit. */
export function parityOf(colour: Word, axis: number, dimensions: number): Word {
  return colour.shr(dimensions - 1 - axis).and(1);
}

/** Of `bin` and the one before it, the one with this parity, and where `bin` starts in its tile. */
export function coveringBin(axis: Axis, bin: Word, parity: Word): { bin: Word; lead: Word } {
  const covering = bin.sub(bin.xor(parity).and(1)).min(axis.bins.sub(1));
  const lead = axis.firstCell(bin).sub(axis.firstCell(covering));
  return { bin: covering, lead: lead.min(lead.add(axis.side)) };
}
