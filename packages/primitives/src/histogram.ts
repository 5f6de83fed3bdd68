import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  fromBits,
  input,
  InputError,
  kernel,
  output,
  range as countUp,
  select,
  toBits,
  u32,
  uniform,
  variable,
  variants,
} from '@isobit/ir';
import { checkBuffer, checkOptions, checkWhole, SCALARS } from './checks.ts';
import { monoidFor, type Monoid } from './fold/monoid.ts';
import { kernelName, times } from './names.ts';
import { rankOf, type Scalar32 } from './ordering.ts';
import { tally } from './scatter/tally.ts';

export interface HistogramOptions {
  readonly bins: number;
  /**
   * Cut into equal bins, each of which includes its lower edge, and the last its upper edge too.
   * Without it, an integer is its own bin.
   */
  readonly range?: readonly [low: number, high: number];
}

const MOST_BINS = 0x10000000;
const MOST_RANGE_BINS = 0x1000000;
const LARGEST_FLOAT = 3.4028234663852886e38;
const BOUNDS = {
  u32: [0, 0xffffffff],
  i32: [-0x80000000, 0x7fffffff],
  f32: [-LARGEST_FLOAT, LARGEST_FLOAT],
};

const recordCount = variants((): Monoid => ({
  ...monoidFor('histogram', 'sum', 'u32'),
  name: 'count',
  enter: () => u32(1),
}));

/**
 * Searches the edges, where arithmetic would round some values into the wrong bin. Every value
 * takes the same number of rounds, so neighbours can share SIMD lanes.
 */
const findBins = variants((scalar: Scalar32) =>
  kernel(
    kernelName('findBins', scalar),
    { highest: uniform(u32), edges: input(u32), values: input(u32), bins: output(u32) },
    ({ highest, edges, values }, index) => {
      const rank = rankOf(values.at(index), scalar).named('rank');
      const passed = variable(u32(0), 'passed');
      const skipped = edges.length.leadingZeros().named('skipped');
      countUp(skipped, 32, (round) => {
        const further = passed.add(u32(0x80000000).shr(round)).min(edges.length).named('further');
        passed.set(select(rankOf(edges.at(further.sub(1)), scalar).le(rank), further, passed));
      });
      return { bins: select(rank.le(rankOf(highest, scalar)), passed, 0).sub(1) };
    },
  ),
);

/** The least value of the type that is not below `x`. Of the float zeros, that is -0. */
function atLeast(scalar: Scalar32, x: number): number {
  if (scalar !== 'f32') return Math.ceil(x);
  const nearest = Math.fround(x);
  if (nearest >= x) return nearest === 0 ? -0 : nearest;
  return fromBits('f32', toBits('f32', nearest) + (nearest < 0 ? -1 : 1));
}

function binsOf(
  engine: Engine,
  values: DeviceBuffer<Scalar32>,
  bins: number,
  range: readonly number[],
): DeviceBuffer<'u32'> {
  const [low, high] = Array.isArray(range) && range.length === 2 ? range : [];
  if (!(low < high) || ![low, high, high - low].every(Number.isFinite))
    throw new InputError(`histogram: the range must be two finite numbers that rise, not ${range}`);
  const { type } = values;
  const [least, most] = BOUNDS[type];
  const width = (high - low) / bins;
  const edges = times(high < least ? 0 : bins, (bin) => Math.max(low + bin * width, least))
    .filter((edge) => edge <= most)
    .map((edge) => toBits(type, atLeast(type, edge)));
  return engine.run(findBins(type), values.length, {
    highest: toBits(type, -atLeast(type, -Math.min(Math.max(high, least), most))),
    edges: engine.buffer(Uint32Array.from(edges)),
    values: values.as(u32),
  }).bins;
}

/** How many values fall in each bin. Those that fall in none, NaN included, are not counted. */
export function histogram(
  engine: Engine,
  values: DeviceBuffer<Scalar32>,
  options: HistogramOptions,
): DeviceBuffer<'u32'> {
  checkBuffer('histogram: values', values, SCALARS);
  checkOptions('histogram', options, ['bins', 'range']);
  const { bins, range } = options;
  checkWhole('histogram: bins', bins, 0, range ? MOST_RANGE_BINS : MOST_BINS);
  if (!range && values.type === 'f32')
    throw new InputError('histogram: floats need a range, as in { bins: 10, range: [0, 1] }');
  return engine.scope(() => {
    const indices = range ? binsOf(engine, values, bins, range) : values.as(u32);
    return tally(engine, recordCount(), { indices, values: indices, size: bins }).as(u32);
  });
}
