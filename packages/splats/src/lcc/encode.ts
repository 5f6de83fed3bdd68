/**
 * LCC's records. No sum or product here overflows for a splat that is kept, and where one is
 * subnormal it is too small to change a code, so devices that flush agree with those that do not.
 */
import type { Engine } from '@isobit/engine';
import {
  dot,
  f32,
  f32x4,
  i32,
  input,
  kernel,
  output,
  select,
  shuffle,
  toBits,
  u32,
  u32x4,
  uniform,
  variants,
  type Value,
} from '@isobit/ir';
import { C0, coefficientsOf, type ShDegree } from '../files/splat-file.ts';
import {
  across,
  INFINITY,
  linearShape,
  MAGNITUDE,
  rowParameters,
  SIGN,
  tamed,
  tripleAt,
  type Word,
  type Words,
} from '../grid/rows.ts';
import type { Range } from '../grid/survey.ts';
import type { Encoding } from '../output/spread.ts';

type Floats = Value<'f32x4'>;

export const RECORD_WORDS = 8;
export const SH_WORDS = 16;
export const MOST_SCALE_CODE = 65535;
/** For red, green and blue. */
export const SH_FIELDS = [
  { most: 2047, shift: 0 },
  { most: 1023, shift: 11 },
  { most: 2047, shift: 21 },
];

/** A narrower range counts as one value. */
const NARROWEST = 1e-24;
const EXPONENT_STEP = 0x00800000;

const quantiserParameters = { halfLow: uniform(f32x4), factor: uniform(f32x4) };

/** Ranges are halved, since the width of a whole one might overflow. */
function quantiser(
  { min, max }: Range,
  most: readonly number[],
): Record<'halfLow' | 'factor', number[]> {
  const factor = min.map((low, k) =>
    max[k] - low < NARROWEST ? 0 : (2 * most[k]) / (max[k] - low),
  );
  return { halfLow: [...min.map((low) => low / 2), 0], factor: [...factor, 0] };
}

const codesOf = (shifted: Floats, most: number): Words =>
  shifted.to(i32).clamp(0, most).bitcast(u32);

const quantise = (
  values: Floats,
  halfLow: Floats | Value<'f32'>,
  factor: Floats | Value<'f32'>,
  most: number,
): Words => codesOf(values.mul(0.5).sub(halfLow).mul(factor).add(0.5), most);

/** The three smaller components of the unit quaternion, and which is the largest. */
function packRotation(bits: Words): Word {
  const given = bits.and(MAGNITUDE);
  const isZero = across(given, 'max').lt(EXPONENT_STEP);
  const sizes = select(isZero, u32x4(toBits('f32', 1), 0, 0, 0), given).named('sizes');
  const largest = across(sizes, 'max').named('largest');
  // A power of two brings the largest to between 1 and 2, and negligible ones become zero.
  const scaled = sizes.sub(largest.and(INFINITY)).add(toBits('f32', 1));
  const counts = scaled.bitcast(i32).gt(toBits('f32', 1e-9)).and(sizes.ge(EXPONENT_STEP));
  const quaternion = select(counts, scaled.or(bits.and(SIGN)), 0)
    .bitcast(f32)
    .named('quaternion');

  const isLargest = sizes.eq(largest);
  const [isW, isX, isY] = isLargest.lanes();
  const pick = <T extends 'u32' | 'f32'>([w, x, y, z]: Value<T>[]): Value<T> =>
    select(isW, w, select(isX, x, select(isY, y, z)));
  const omitted = pick([u32(3), u32(0), u32(1), u32(2)]).named('omitted');
  const factor = f32(1023 * Math.SQRT1_2).div(dot(quaternion, quaternion).sqrt());
  const signed = select(pick(quaternion.lanes()).lt(0), factor.neg(), factor);
  const [w, x, y, z] = codesOf(quaternion.mul(signed).add(512), 1023).lanes();
  return select(omitted.gt(0), x, y)
    .or(select(omitted.gt(1), y, z).shl(10))
    .or(select(omitted.gt(2), z, w).shl(20))
    .or(omitted.shl(30));
}

const encodeRecords = variants(() =>
  kernel(
    'encodeLccRecords',
    { ...rowParameters, ...quantiserParameters, records: output(u32x4, { slot: 2 }) },
    (given, index) => {
      const { rows, records } = given;
      const row = index.mul(given.stride).named('row');
      const { sizes, alpha } = linearShape(
        tripleAt(given, row.add(given.scale), rows.at(row.add(given.opacity))),
      );
      const colour = tamed(rows.vectorAt(row.add(given.colour), 4), 4)
        .mul(255 * C0)
        .add(128);
      const shifted = shuffle([colour, f32x4(alpha.mul(255).add(0.5))], [0, 1, 2, 4]);
      const [red, green, blue, opacity] = codesOf(shifted, 255).lanes();
      const rgba = red.or(green.shl(8)).or(blue.shl(16)).or(opacity.shl(24)).named('rgba');
      records.set(tripleAt(given, row.add(given.position), rgba), 0);

      const threeSizes = shuffle([sizes], [0, 1, 2, 2]);
      const scale = quantise(threeSizes, given.halfLow, given.factor, MOST_SCALE_CODE);
      const rotation = packRotation(rows.vectorAt(row.add(given.rotation), 4)).named('rotation');
      records.set(
        u32x4(scale.x.or(scale.y.shl(16)), scale.z.or(rotation.shl(16)), rotation.shr(16), 0),
        1,
      );
    },
  ),
);

/** Four invocations for a splat, each with four coefficients of every channel. */
const encodeHarmonics = variants(() =>
  kernel(
    'encodeLccHarmonics',
    { ...rowParameters, ...quantiserParameters, coefficients: uniform(u32), words: output(u32x4) },
    (given, index) => {
      const first = index.and(3).shl(2).named('first');
      const start = index.shr(2).mul(given.stride).add(given.sh).add(first).named('start');
      const numbers = u32x4(0, 1, 2, 3).add(first).bitcast(i32);
      const isStored = numbers.lt(given.coefficients.bitcast(i32)).named('isStored');
      const fields = SH_FIELDS.map(({ most, shift }, channel) => {
        const bits = given.rows.vectorAt(start.add(given.coefficients.mul(channel)), 4);
        const values = select(isStored, bits, 0).bitcast(f32);
        return quantise(values, given.halfLow.lane(channel), given.factor.lane(channel), most).shl(
          shift,
        );
      });
      return {
        words: select(
          numbers.lt(15),
          fields.reduce((a, b) => a.or(b)),
          0,
        ),
      };
    },
  ),
);

/** Encoding in this order to begin with would miss the cache far more often. */
const reorder = variants((words: number) =>
  kernel(
    `reorderLccRecordsOf${words}`,
    { order: input(u32), records: input(u32x4), ordered: output(u32x4, { slot: words / 4 }) },
    ({ order, records, ordered }, index) => {
      const start = order
        .at(index)
        .mul(words / 4)
        .named('start');
      for (let k = 0; k < words / 4; k++) ordered.set(records.at(start.add(k)), k);
    },
  ),
);

/** The records of a chunk, and if there is a range for them, its harmonics. */
export function lccEncoder(
  engine: Engine,
  degree: ShDegree,
  scale: Range,
  sh: Range | undefined,
): Encoding['encode'] {
  const sizes = quantiser(scale, [MOST_SCALE_CODE, MOST_SCALE_CODE, MOST_SCALE_CODE]);
  const harmonics = sh && {
    ...quantiser(
      sh,
      SH_FIELDS.map(({ most }) => most),
    ),
    coefficients: coefficientsOf(degree),
  };
  return ({ args, count }, order) => {
    const { records } = engine.run(encodeRecords(), count, { ...args, ...sizes });
    const parts = [{ records, words: RECORD_WORDS }];
    if (harmonics) {
      const { words } = engine.run(encodeHarmonics(), 4 * count, { ...args, ...harmonics });
      parts.push({ records: words, words: SH_WORDS });
    }
    return parts.map((part) =>
      engine
        .run(reorder(part.words), order.length, { records: part.records, order })
        .ordered.as(u32),
    );
  };
}
