import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  fromBits,
  fromWords,
  input,
  InputError,
  isWide,
  kernel,
  output,
  range as countUp,
  select,
  toBits,
  toWords,
  u32,
  uniform,
  variable,
  variants,
} from '@isobit/ir';
import { checkOptions, checkScalars, checkWhole } from './checks.ts';
import { monoidFor, type Monoid } from './fold/monoid.ts';
import { kernelName, times } from './names.ts';
import { rankOf, unsignedOf, type NumericScalar } from './ordering.ts';
import { tally } from './scatter/tally.ts';
import { widened } from './widening.ts';

export interface HistogramOptions {
  /** At most 2^28, or 2^24 with a range. */
  readonly bins: number;
  /**
   * Bin `k` starts at `low + k * ((high - low) / bins)`, computed in f64, and the last bin includes
   * `high`. Floats need it. Without it, an integer is its own bin.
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
  u64: [0, 0xffffffffffffffffn],
  i64: [-0x8000000000000000n, 0x7fffffffffffffffn],
  f64: [-Number.MAX_VALUE, Number.MAX_VALUE],
};

type Binned = keyof typeof BOUNDS;

const recordCount = variants((): Monoid => ({
  ...monoidFor('histogram', 'sum', 'u32'),
  name: 'count',
  isCount: true,
  enter: () => u32(1),
}));

/**
 * Searches the edges, where arithmetic would round some values into the wrong bin. Every value
 * takes the same number of rounds, so neighbours can share SIMD lanes.
 */
const findBins = variants((scalar: Binned) =>
  kernel(
    kernelName('findBins', scalar),
    {
      highest: uniform(unsignedOf(scalar)),
      edges: input(unsignedOf(scalar)),
      values: input(unsignedOf(scalar)),
      bins: output(u32),
    },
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
function atLeast(scalar: Binned, x: number): number {
  if (scalar[0] !== 'f') return Math.ceil(x);
  const nearest = scalar === 'f32' ? Math.fround(x) : x;
  if (nearest >= x) return nearest === 0 ? -0 : nearest;
  return fromBits('f32', toBits('f32', nearest) + (nearest < 0 ? -1 : 1));
}

function binsOf(
  engine: Engine,
  values: DeviceBuffer<Binned>,
  bins: number,
  range: readonly number[],
): DeviceBuffer<'u32'> {
  const [low, high] = Array.isArray(range) && range.length === 2 ? range : [];
  if (!(low < high) || ![low, high, high - low].every(Number.isFinite))
    throw new InputError(`histogram: the range must be two finite numbers that rise, not ${range}`);
  const { type } = values;
  const [least, most] = BOUNDS[type];
  const width = (high - low) / bins;
  const edges = times(high < least ? 0 : bins, (bin) => Math.max(low + bin * width, Number(least)))
    .filter((edge) => edge <= most)
    .flatMap((edge) => toWords(type, atLeast(type, edge)));
  const highest = high >= most ? most : -atLeast(type, -Math.max(high, Number(least)));
  const words = unsignedOf(type);
  return engine.run(findBins(type), values.length, {
    highest: fromWords(words, toWords(type, highest))[0] as number,
    edges: engine.buffer(Uint32Array.from(edges)).as(words),
    values: values.as(words),
  }).bins;
}

/** What is past the last word is past the last bin. */
const clampLongs = variants(() =>
  kernel('clampLongs', { values: input('u64'), bins: output(u32) }, ({ values }, i) => ({
    bins: values.at(i).min(0xffffffff).to(u32),
  })),
);

function ownBins(engine: Engine, values: DeviceBuffer): DeviceBuffer<'u32'> {
  if (!isWide(values.type)) return values.as(u32);
  return engine.run(clampLongs(), values.length, { values: values.as('u64') }).bins;
}

/** How many values fall in each bin. Those that fall in none, NaN included, are not counted. */
export function histogram(
  engine: Engine,
  values: DeviceBuffer<NumericScalar>,
  options: HistogramOptions,
): DeviceBuffer<'u32'> {
  checkScalars('histogram: values', values);
  checkOptions('histogram', options, ['bins', 'range']);
  const { bins, range } = options;
  checkWhole('histogram: bins', bins, 0, range ? MOST_RANGE_BINS : MOST_BINS);
  if (!range && values.type[0] === 'f')
    throw new InputError('histogram: floats need a range, as in { bins: 10, range: [0, 1] }');
  return engine.scope(() => {
    const numbers = widened(engine, values) as DeviceBuffer<Binned>;
    const indices = range ? binsOf(engine, numbers, bins, range) : ownBins(engine, numbers);
    return tally(engine, recordCount(), { indices, values: indices, size: bins }).as(u32);
  });
}
