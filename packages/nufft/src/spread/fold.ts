/** Turns coordinates into cells and offsets. Integers reduce them by 2π, so no size loses accuracy. */
import { DeviceBuffer, type Engine } from '@isobit/engine';
import {
  add64,
  f32,
  i32,
  input,
  kernel,
  mulWide,
  output,
  select,
  u32,
  u32x2,
  u32x3,
  u32x4,
  uniform,
  variants,
  type Readable,
  type Value,
} from '@isobit/ir';
import { threeLanes } from '../lists.ts';
import { INFINITY_BITS } from '../scaling.ts';
import { turnsOfPowers } from '../turns.ts';
import {
  axesOf,
  binCounts,
  gridParameters,
  joinIndex,
  keyOf,
  tileShape,
  type Word,
  type GridArguments,
} from './bins.ts';

/** Radians, point by point. */
export type Coordinates = Float32Array | Float64Array | DeviceBuffer<'f32' | 'f32x2' | 'f32x3'>;

export interface FoldedPoints {
  readonly keys: DeviceBuffer<'u32'>;
  /** For each point and axis. */
  readonly offsets: DeviceBuffer<'f32'>;
}

/** A fraction of a turn in 64 bits, the low word first. */
type Turns = Value<'u32x2'>;

/** The table's first row is for 2^-150 radians, which leave no trace in it. Nor do smaller powers. */
const LOWEST_POWER = -150;
const POWERS = 1000 - LOWEST_POWER + 1;
/** An offset keeps as many bits as a float holds exactly. */
const OFFSET_STEPS = 0x2000000;

const table = variants(() => turnsOfPowers(LOWEST_POWER, POWERS));

function turnsOf(whole: Word, unit: Value<'u32x4'>): Turns {
  const upper = add64(mulWide(whole, unit.y), u32x2(whole.mulHigh(unit.z), 0));
  return u32x2(upper.x, upper.y.add(whole.mul(unit.x)));
}

function signed(turns: Turns, signBit: Word): Turns {
  const mask = signBit.bitcast(i32).shr(31).bitcast(u32);
  return u32x2(turns.x.xor(mask), turns.y.xor(mask));
}

function turnsOfSingle(bits: Word, powers: Readable<'u32x4'>): Turns {
  const significand = bits.and(0x7fffff).or(0x800000);
  return signed(turnsOf(significand, powers.at(bits.shr(23).and(0xff))), bits);
}

/** The significand is cut after 24 bits, so a double that is also a float folds as the float does. */
function turnsOfDouble(low: Word, high: Word, powers: Readable<'u32x4'>): Turns {
  const exponent = high.shr(20).and(0x7ff);
  const rowFor = (bias: number): Word => exponent.max(bias + LOWEST_POWER).sub(bias + LOWEST_POWER);
  const leading = high.and(0xfffff).or(0x100000).shl(3).or(low.shr(29));
  const sum = add64(
    turnsOf(leading, powers.at(rowFor(1023 + 23))),
    turnsOf(low.and(0x1fffffff), powers.at(rowFor(1023 + 52))),
  );
  return signed(sum, high);
}

const foldKernel = variants((dimensions: number, isDouble: boolean) =>
  kernel(
    `fold${isDouble ? 'Doubles' : 'Floats'}${dimensions}d`,
    {
      coordinates: input(u32),
      powers: input(u32x4),
      ...gridParameters,
      /** Whole cells from the grid's start to the first cell of a point at 0. */
      origin: uniform(u32x3),
      keyCount: uniform(u32),
      keys: output(u32),
      offsets: output(f32, { slot: dimensions }),
    },
    (given, point) => {
      const { coordinates, powers, width, origin, offsets } = given;
      const axes = axesOf(given, dimensions);
      const places = axes.map((axis, which) => {
        const at = point.mul(dimensions).add(which);
        const leading = coordinates.at(isDouble ? at.mul(2).add(1) : at);
        const turns = isDouble
          ? turnsOfDouble(coordinates.at(at.mul(2)), leading, powers)
          : turnsOfSingle(leading, powers);
        const cells = add64(mulWide(turns.y, axis.side), u32x2(turns.x.mulHigh(axis.side), 0));
        const half = axis.side.sub(width).shl(31);
        const position = add64(cells, u32x2(half, origin.lane(which)));
        const steps = position.x.shr(6).add(1).shr(1).bitcast(i32);
        offsets.set(f32(i32(OFFSET_STEPS / 2).sub(steps)).mul(1 / OFFSET_STEPS), which);
        const cell = axis.wrap(position.y);
        const bin = axis.binOf(cell);
        return { leading, bin, cell: cell.sub(axis.firstCell(bin)) };
      });
      const bin = joinIndex(
        places.map((place) => place.bin),
        binCounts(axes),
      );
      const cell = places.map((place) => place.cell);
      const exponent = isDouble ? 0x7ff00000 : INFINITY_BITS;
      const isFinite = places
        .map(({ leading }) => leading.and(exponent))
        .reduce((a, b) => a.max(b))
        .lt(exponent);
      return { keys: select(isFinite, keyOf(tileShape(dimensions), bin, cell), given.keyCount) };
    },
  ),
);

/**
 * A point at x lies at g = side·frac(x/2π + ½) and touches `width` cells from ⌊g - width/2⌋ + 1.
 * Its offset runs from ½ down to -½, and cell `k` of those is k - (width - 1)/2 + offset from it.
 * One that is not finite gets the key `keyCount`, which sorts after every cell's.
 */
export function foldPoints(
  engine: Engine,
  points: Coordinates,
  count: number,
  sides: readonly number[],
  grid: GridArguments,
  keyCount: number,
): FoldedPoints {
  const isOnDevice = points instanceof DeviceBuffer;
  const isDouble = !isOnDevice && points.BYTES_PER_ELEMENT === 8;
  return engine.scope(() =>
    engine.run(foldKernel(sides.length, isDouble), count, {
      coordinates: isOnDevice
        ? points.as(u32)
        : engine.buffer(new Uint32Array(points.buffer, points.byteOffset, points.byteLength / 4)),
      powers: engine.buffer(table(), u32x4),
      ...grid,
      keyCount,
      origin: threeLanes(sides.map((side) => ((side - grid.width) >> 1) + 1)),
    }),
  );
}
