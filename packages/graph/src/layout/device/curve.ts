/** Sorts bodies along a Morton curve through their bounding cube. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { f32, f32x4, input, kernel, output, u32, variants, type Value } from '@isobit/ir';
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

const mortonKeys = variants((dimensions: Dimensions) =>
  kernel(
    `mortonKeys${dimensions}d`,
    {
      low: input(f32x4),
      high: input(f32x4),
      bodies: input(f32x4),
      coarse: output(u32),
      fine: output(u32),
    },
    ({ low, high, bodies }, body) => {
      const { coarse, fine } = RESOLUTION[dimensions];
      const cells = 1 << (coarse + fine);
      const sides = spatial(high.at(0).sub(low.at(0)), dimensions).lanes();
      const side = sides.reduce((a, b) => a.max(b), f32(NEAREST)).named('side');
      const scaled = bodies.at(body).sub(low.at(0)).mul(f32(cells).div(side));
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
    const { coarse, fine } = engine.run(mortonKeys(dimensions), bodies.length, {
      low,
      high,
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
): Promise<Uint32Array> {
  if (bodies.length === 0) return new Uint32Array(0);
  const order = engine.scope(
    () => sortAlongCurve(engine, engine.buffer(bodies, f32x4), dimensions).order,
  );
  return order.read().finally(() => order.dispose());
}
