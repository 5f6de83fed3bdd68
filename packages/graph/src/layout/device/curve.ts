/** Sorts bodies along a Morton curve through their bounding cube. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  f32,
  f32x4,
  input,
  kernel,
  output,
  select,
  u32,
  variants,
  when,
  variable,
  type Value,
} from '@isobit/ir';
import { gather, reduce, sort } from '@isobit/primitives';
import { NEAREST, spatial, type Dimensions } from './space.ts';

type Words = DeviceBuffer<'u32'>;

/** Bits per axis in each word of a key, and how many bodies the coarse word alone tells apart well. */
const RESOLUTION = {
  2: { coarse: 16, fine: 8, enoughFor: 32768 },
  3: { coarse: 10, fine: 5, enoughFor: 4096 },
};

/** Shifts and masks that open gaps between a number's bits, for the other axes to fill. */
const SPREADING = {
  2: [
    [8, 0x00ff00ff],
    [4, 0x0f0f0f0f],
    [2, 0x33333333],
    [1, 0x55555555],
  ],
  3: [
    [16, 0x030000ff],
    [8, 0x0300f00f],
    [4, 0x030c30c3],
    [2, 0x09249249],
  ],
};

function interleave(cell: Value<'u32x4'>, dimensions: Dimensions): Value<'u32'> {
  const spread = SPREADING[dimensions].reduce(
    (bits, [by, mask]) => bits.or(bits.shl(by)).and(mask),
    cell,
  );
  return spread
    .lanes()
    .slice(0, dimensions)
    .reduce((key, axis) => key.shl(1).or(axis));
}

/** With fewer bodies, all pairs cost little. */
const BODIES_WORTH_SAMPLING = 256;
/** A cube that is this many times the radius of most bodies leaves them too few cells. */
const STRETCHED = 128;

type Quad = Value<'f32x4'>;

/** The median of each three, until one is left. */
function roughMedian(values: readonly Quad[]): Quad {
  if (values.length === 1) return values[0];
  const third = values.length / 3;
  const [a, b, c] = [0, 1, 2].map((k) => roughMedian(values.slice(k * third, (k + 1) * third)));
  return a.min(b).max(a.max(b).min(c)).named('median');
}

const widest = (sides: Quad, dimensions: Dimensions): Value<'f32'> =>
  spatial(sides, dimensions)
    .lanes()
    .reduce((a, b) => a.max(b), f32(NEAREST));

/** The middle of most bodies and, in the last lane, their usual distance from it. */
const locateBulk = variants((dimensions: Dimensions) =>
  kernel(
    `locateBulk${dimensions}d`,
    { bodies: input(f32x4), bulk: output(f32x4) },
    ({ bodies }) => {
      const stride = bodies.length.div(18).named('stride');
      // Each three are far apart in the order, in which far bodies may be neighbours.
      const samples = [1, 7, 13, 3, 9, 15, 5, 11, 17].map((k) =>
        bodies.at(stride.mul(k)).named('sample'),
      );
      const middle = roughMedian(samples);
      const reaches = samples.map((sample) => f32x4(widest(sample.sub(middle).abs(), dimensions)));
      return { bulk: f32x4(middle.x, middle.y, middle.z, roughMedian(reaches).x) };
    },
  ),
);

/** Even near the bulk and logarithmic beyond it, as a float's bits are. */
function compressed(place: Quad, bulk: Quad): Quad {
  const [offset, radius] = [place.sub(bulk).named('offset'), f32x4(bulk.w)];
  const steps = offset.abs().add(radius).bitcast('i32').sub(radius.bitcast('i32')).to('f32');
  return select(offset.lt(0), steps.neg(), steps);
}

const mortonKeys = variants((dimensions: Dimensions) =>
  kernel(
    `mortonKeys${dimensions}d`,
    {
      low: input(f32x4),
      high: input(f32x4),
      bulk: input(f32x4),
      bodies: input(f32x4),
      coarse: output(u32),
      fine: output(u32),
    },
    ({ low, high, bulk, bodies }, body) => {
      const { coarse, fine } = RESOLUTION[dimensions];
      const cells = 1 << (coarse + fine);
      const side = widest(high.at(0).sub(low.at(0)), dimensions).named('side');
      const scaled = variable(bodies.at(body).sub(low.at(0)).mul(f32(cells).div(side)), 'scaled');
      const radius = bulk.at(0).w.named('radius');
      // A far body would squeeze the rest into one cell, so half of the cells are then dealt out by distance.
      when(radius.gt(0).and(side.gt(radius.mul(STRETCHED))), () => {
        const [least, most, own] = [low.at(0), high.at(0), bodies.at(body)].map((place) =>
          compressed(place, bulk.at(0)),
        );
        const dealt = own.sub(least).mul(f32(cells).div(widest(most.sub(least), dimensions)));
        scaled.set(scaled.add(dealt).mul(0.5));
      });
      const cell = scaled
        .min(cells - 1)
        .to('i32')
        .bitcast('u32')
        .named('cell');
      return {
        coarse: interleave(cell.shr(fine), dimensions),
        fine: interleave(cell.and((1 << fine) - 1), dimensions),
      };
    },
  ),
);

export interface Curve {
  /** The bodies' indices, in the curve's order. */
  readonly order: Words;
  /** Their keys in that order. `fine` is empty, and so reads as zero, for few bodies. */
  readonly coarse: Words;
  readonly fine: Words;
}

export function sortAlongCurve(
  engine: Engine,
  bodies: DeviceBuffer<'f32x4'>,
  dimensions: Dimensions,
): Curve {
  return engine.scope(() => {
    const bits = RESOLUTION[dimensions];
    const [low, high] = (['min', 'max'] as const).map((op) => reduce(engine, bodies, { op }));
    const { bulk } = engine.run(
      locateBulk(dimensions),
      Number(bodies.length >= BODIES_WORTH_SAMPLING),
      { bodies },
    );
    const { coarse, fine } = engine.run(mortonKeys(dimensions), bodies.length, {
      low,
      high,
      bulk,
      bodies,
    });
    if (bodies.length <= bits.enoughFor) {
      const { keys, values } = sort(engine, coarse, { values: 'indices' });
      return { order: values, coarse: keys, fine: engine.scratch(u32, 0) };
    }
    const byFine = sort(engine, fine, { values: 'indices', bits: dimensions * bits.fine }).values;
    const { keys, values } = sort(engine, gather(engine, coarse, byFine), { values: byFine });
    return { order: values, coarse: keys, fine: gather(engine, fine, values) };
  });
}

/** The same order, for bodies on the host. */
export async function curveOrder(
  engine: Engine,
  bodies: Float32Array,
  dimensions: Dimensions,
  signal?: AbortSignal,
): Promise<Uint32Array> {
  if (bodies.length === 0) return new Uint32Array(0);
  const order = engine.scope(
    () => sortAlongCurve(engine, engine.buffer(bodies, f32x4), dimensions).order,
  );
  return order.read({ signal }).finally(() => order.dispose());
}
