/** Turns coordinates into cells and offsets. Integers reduce them by 2π, so no size loses accuracy. */
import { DeviceBuffer, type Engine } from '@isobit/engine';
import {
  f32,
  i32,
  inout,
  input,
  kernel,
  output,
  scalarOf,
  select,
  u32,
  u32x3,
  u32x4,
  uniform,
  variants,
  type Readable,
  type Value,
} from '@isobit/ir';
import { threeLanes, times } from '../lists.ts';
import type { Turns } from '../pairs.ts';
import { INFINITY_BITS } from '../scaling.ts';
import { turnsOfPowers } from '../turns.ts';
import {
  axesOf,
  binCounts,
  gridParameters,
  joinIndex,
  keyOf,
  perShape,
  type GridArguments,
  type TileShape,
  type Word,
} from './bins.ts';

/** Radians, point by point. */
export type Coordinates =
  Float32Array | Float64Array | DeviceBuffer<`${'f32' | 'f64'}${'' | 'x2' | 'x3'}`>;
export type Placed = Coordinates | Turns;

export interface FoldedPoints {
  readonly keys: DeviceBuffer<'u32'>;
  /** For each point and axis. */
  readonly offsets: DeviceBuffer<'f32'>;
}

/** A number in fixed point, the highest word first. A fraction of a turn has a word more than a float. */
type Words = readonly Word[];
type Source = 'Floats' | 'Doubles' | 'Turns';

/** The table's first row is for 2^-150 radians, which leave no trace in it. Nor do smaller powers. */
const LOWEST_POWER = -150;
const POWERS = 1000 - LOWEST_POWER + 1;
/** An offset keeps as many bits as a float holds exactly. */
const OFFSET_STEPS = 0x2000000;
const WORD = 0x100000000;

const table = variants(() => turnsOfPowers(LOWEST_POWER, POWERS));

/** It wraps. */
function sumOf(a: Words, b: Words): Words {
  const sum: Word[] = [];
  let carry: Word | undefined;
  for (let k = a.length - 1; k >= 0; k--) {
    const own = a[k].add(b[k]);
    sum[k] = carry ? own.add(carry) : own;
    carry = u32(carry ? own.lt(a[k]).or(sum[k].lt(own)) : own.lt(a[k]));
  }
  return sum;
}

/** The fraction of `whole * fraction`, cut to `count` words. */
const fractionOf = (whole: Word, fraction: Words, count: number): Words =>
  sumOf(
    times(count, (k) => whole.mul(fraction[k])),
    times(count, (k) => whole.mulHigh(fraction[k + 1])),
  );

function signed(turns: Words, signBit: Word): Words {
  const mask = signBit.bitcast(i32).shr(31).bitcast(u32);
  return turns.map((word) => word.xor(mask));
}

function turnsOfSingle(bits: Word, powers: Readable<'u32x4'>, count: number): Words {
  const significand = bits.and(0x7fffff).or(0x800000);
  return signed(fractionOf(significand, powers.at(bits.shr(23).and(0xff)).lanes(), count), bits);
}

/** The significand is cut after 24 bits, so a double that is also a float folds as the float does. */
function turnsOfDouble(low: Word, high: Word, powers: Readable<'u32x4'>, count: number): Words {
  const exponent = high.shr(20).and(0x7ff);
  const rowFor = (bias: number): Words =>
    powers.at(exponent.max(bias + LOWEST_POWER).sub(bias + LOWEST_POWER)).lanes();
  const leading = high.and(0xfffff).or(0x100000).shl(3).or(low.shr(29));
  const sum = sumOf(
    fractionOf(leading, rowFor(1023 + 23), count),
    fractionOf(low.and(0x1fffffff), rowFor(1023 + 52), count),
  );
  return signed(sum, high);
}

/** One coordinate, and the word that has its exponent. */
function loadTurns(
  source: Source,
  { coordinates, powers }: { coordinates: Pick<Readable<'u32'>, 'at'>; powers: Readable<'u32x4'> },
  at: Word,
  count: number,
): { turns: Words; leading: Word } {
  if (source === 'Turns')
    return { turns: times(count, (k) => coordinates.at(at.mul(3).add(k))), leading: u32(0) };
  const leading = coordinates.at(source === 'Doubles' ? at.mul(2).add(1) : at);
  const turns =
    source === 'Doubles'
      ? turnsOfDouble(coordinates.at(at.mul(2)), leading, powers, count)
      : turnsOfSingle(leading, powers, count);
  return { turns, leading };
}

/** A half, less a fraction of a cell. */
function offsetOf([high, low]: Words): Value<'f32'> {
  if (low) {
    const fraction = high
      .to('f64')
      .sub(WORD / 2)
      .add(low.to('f64').mul(1 / WORD));
    return fraction.mul(-1 / WORD) as never;
  }
  const steps = high.shr(6).add(1).shr(1).bitcast(i32);
  return f32(i32(OFFSET_STEPS / 2).sub(steps)).mul(1 / OFFSET_STEPS);
}

/** In place, the offsets take over the memory of the coordinates, which are floats of the same size. */
const foldKernel = perShape((shape, source: Source, inPlace: boolean) =>
  kernel(
    `fold${source}${shape.dimensions}d${inPlace ? 'InPlace' : ''}${shape.suffix}`,
    {
      coordinates: input(u32),
      powers: input(u32x4),
      ...gridParameters,
      /** Whole cells from the grid's start to the first cell of a point at 0. */
      origin: uniform(u32x3),
      keyCount: uniform(u32),
      keys: output(u32),
      offsets: inPlace
        ? inout(u32, { slot: shape.dimensions })
        : output(shape.real, { slot: shape.dimensions }),
    },
    (given, point) => {
      const [{ width, origin, offsets }, { dimensions }] = [given, shape];
      const [axes, count] = [axesOf(given, dimensions), shape.words + 1];
      const places = axes.map((axis, which) => {
        const { turns, leading } =
          'get' in offsets
            ? loadTurns(
                source,
                { ...given, coordinates: { at: () => offsets.get(which) } },
                point,
                count,
              )
            : loadTurns(source, given, point.mul(dimensions).add(which), count);
        const cells = fractionOf(axis.side, [u32(0), ...turns], count);
        const start = [origin.lane(which), axis.side.sub(width).shl(31)];
        const [whole, high] = sumOf(cells.slice(0, 2), start);
        const offset = offsetOf([high, ...cells.slice(2)]);
        if ('get' in offsets) offsets.set(offset.bitcast(u32), which);
        else offsets.set(offset, which);
        const cell = axis.wrap(whole);
        const bin = axis.binOf(cell);
        return { leading, bin, cell: cell.sub(axis.firstCell(bin)) };
      });
      const bin = joinIndex(
        places.map((place) => place.bin),
        binCounts(axes),
      );
      const cell = places.map((place) => place.cell);
      const exponent = source === 'Doubles' ? 0x7ff00000 : INFINITY_BITS;
      const isFinite = places
        .map(({ leading }) => leading.and(exponent))
        .reduce((a, b) => a.max(b))
        .lt(exponent);
      return { keys: select(isFinite, keyOf(shape, bin, cell), given.keyCount) };
    },
  ),
);

function uploaded(engine: Engine, points: Placed): [Source, DeviceBuffer<'u32'>] {
  if (points instanceof DeviceBuffer)
    return [scalarOf(points.type) === 'f64' ? 'Doubles' : 'Floats', points.as(u32)];
  if ('fractions' in points) return ['Turns', engine.buffer(points.fractions)];
  const words = new Uint32Array(points.buffer, points.byteOffset, points.byteLength / 4);
  return [points.BYTES_PER_ELEMENT === 8 ? 'Doubles' : 'Floats', engine.buffer(words)];
}

/**
 * A point at x lies at g = side·frac(x/2π + ½) and touches `width` cells from ⌊g - width/2⌋ + 1.
 * Its offset runs from ½ down to -½, and cell `k` of those is k - (width - 1)/2 + offset from it.
 * One that is not finite gets the key `keyCount`, which sorts after every cell's.
 */
export function foldPoints(
  engine: Engine,
  points: Placed,
  count: number,
  { sides, shape }: { sides: readonly number[]; shape: TileShape },
  grid: GridArguments,
  keyCount: number,
): FoldedPoints {
  return engine.scope(() => {
    const [source, coordinates] = uploaded(engine, points);
    const inPlace = source === 'Floats' && shape.words === 1 && !(points instanceof DeviceBuffer);
    const { keys, offsets } = engine.run(foldKernel(shape, source, inPlace), count, {
      ...(inPlace ? { coordinates: grid.edges, offsets: coordinates } : { coordinates }),
      powers: engine.buffer(table(), u32x4),
      ...grid,
      keyCount,
      origin: threeLanes(sides.map((side) => ((side - grid.width) >> 1) + 1)),
    });
    return { keys, offsets: offsets.as(shape.real) };
  });
}
