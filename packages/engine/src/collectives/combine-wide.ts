/** Combines records of 64-bit numbers in ways that no order can change, by collectives of integers. */
import {
  coerce,
  collective,
  DOUBLE_SUM_GUARD_BITS,
  inout,
  input,
  kernel,
  lanesOf,
  output,
  scalarOf,
  select,
  u32,
  uniform,
  variants,
  when,
  type Value,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';
import { NO_INDEX } from './lower-collectives.ts';
import type { Records } from './records.ts';

type Long = Value<'u64'>;
type Word = Value<'u32'>;
type Extreme = 'min' | 'max';
type Wide = 'f64' | 'i64' | 'u64';

const SIGN = 1n << 63n;
const INFINITY = 0x7ffn << 52n;
const NAN = 0xfffn << 51n;

const isNan = (bits: Long): Value<'bool'> => bits.and(SIGN - 1n).gt(INFINITY);
const signFill = (bits: Long): Long => bits.bitcast('i64').shr(63).bitcast('u64');

/** The greatest rank wins. A NaN beats all, and -0 is below 0. */
function rankOf(bits: Long, type: Wide, op: Extreme): Long {
  const rising = type === 'u64' ? bits : bits.xor(type === 'i64' ? SIGN : signFill(bits).or(SIGN));
  const rank = op === 'max' ? rising : rising.not();
  return type === 'f64' ? select(isNan(bits), 2n * SIGN - 1n, rank) : rank;
}

function bitsOfRank(rank: Long, type: Wide, op: Extreme): Long {
  const rising = op === 'max' ? rank : rank.not();
  if (type !== 'f64') return type === 'i64' ? rising.xor(SIGN) : rising;
  const bits = rising.xor(signFill(rising.not()).or(SIGN));
  return select(isNan(bits), NAN, bits);
}

const RECORDS = { indices: /* @__PURE__ */ input(u32), values: /* @__PURE__ */ input('u64') };

const raiseHighs = variants((type: Wide, op: Extreme) =>
  kernel(
    'raiseHighWords',
    { ...RECORDS, highs: collective(u32, 'max') },
    ({ indices, values, highs }, r) =>
      highs.emit(indices.at(r), rankOf(values.at(r), type, op).bitcast(u32).y),
  ),
);

const raiseLows = variants((type: Wide, op: Extreme) =>
  kernel(
    'raiseLowWords',
    { ...RECORDS, highs: input(u32), lows: collective(u32, 'max') },
    ({ indices, values, highs, lows }, r) => {
      const [low, high] = rankOf(values.at(r), type, op).bitcast(u32);
      when(highs.at(indices.at(r)).eq(high), () => lows.emit(indices.at(r), low));
    },
  ),
);

const takeExtremes = variants((type: Wide, op: Extreme) =>
  kernel(
    'takeExtremes',
    { highs: input(u32), lows: input(u32), target: inout('u64') },
    ({ highs, lows, target }, i) => {
      const best = highs.at(i).to('u64').shl(32).or(lows.at(i).to('u64'));
      // No double has the rank 0, and an integer that has it changes nothing.
      when(best.ne(0), () =>
        target.set(bitsOfRank(best.max(rankOf(target.get(), type, op)), type, op)),
      );
    },
  ),
);

const fieldOf = (bits: Long): Word => bits.bitcast(u32).y.shr(20).and(0x7ff);
const unitOf = (peak: Word): Word => peak.max(DOUBLE_SUM_GUARD_BITS + 1).sub(DOUBLE_SUM_GUARD_BITS);

/** Each holds 32 bits of an addend, so 2^31 addends cannot overflow it. */
const LIMBS = 3;

/** An addend in units. Infinities count in the first limb or the second, by their sign, and a NaN in both. */
function limbsOf(bits: Long, peak: Word): Value<'i64'>[] {
  const exponent = fieldOf(bits).max(1);
  const significand = bits.and(SIGN - 1n).sub(exponent.sub(1).to('u64').shl(52));
  const isNegative = bits.ge(SIGN);
  const marks = [isNegative.not(), isNegative].map((side) =>
    side.or(isNan(bits)).and(exponent.eq(0x7ff)).to('i64'),
  );
  return Array.from({ length: LIMBS }, (_, limb) => {
    const up = exponent
      .sub(unitOf(peak))
      .sub(32 * limb)
      .to('i32');
    const moved = select(
      up.lt(0),
      significand.shr(up.neg().min(63).to('u64')),
      significand.shl(up.to('u64')),
    );
    const size = moved.and(0xffffffff).to('i64');
    return select(peak.eq(0x7ff), marks[limb] ?? 0, select(isNegative, size.neg(), size));
  });
}

const raisePeaks = variants(() =>
  kernel(
    'raiseDoublePeaks',
    { ...RECORDS, old: input('u64'), peaks: collective(u32, 'max') },
    ({ indices, values, old, peaks }, r) =>
      peaks.emit(
        indices.at(r),
        fieldOf(values.at(r))
          .max(fieldOf(old.at(indices.at(r))))
          .max(1),
      ),
  ),
);

const addLimbs = variants(() =>
  kernel(
    'addDoubleLimbs',
    { ...RECORDS, peaks: input(u32), sums: collective('i64', 'add') },
    ({ indices, values, peaks, sums }, r) => {
      const index = indices.at(r);
      when(index.lt(peaks.length), () =>
        limbsOf(values.at(r), peaks.at(index)).forEach((limb, k) =>
          sums.emit(index.mul(LIMBS).add(k), limb),
        ),
      );
    },
  ),
);

/** Carries between the limbs, and gives the upper and lower 64 bits of their sum. */
function carried([first, second, third]: Value<'i64'>[]): [Value<'i64'>, Long] {
  const middle = second.add(first.shr(32));
  return [third.add(middle.shr(32)), middle.shl(32).or(first.and(0xffffffff)).to('u64')];
}

function nearestDouble(limbs: Value<'i64'>[], unit: Word): Value<'f64'> {
  const isNegative = carried(limbs)[0].lt(0);
  const [signedHigh, low] = carried(limbs.map((limb) => select(isNegative, limb.neg(), limb)));
  const high = signedHigh.to('u64');
  const room = high.leadingZeros();
  const places = room.neg().add(64);
  const sticky = low.shl(room).min(1);
  const top = select(high.eq(0), low, high.shl(room).or(low.shr(places)).or(sticky));
  const scale = select(
    unit.gt(52),
    unit.sub(52).to('u64').shl(52),
    coerce('u64', 1).shl(unit.sub(1).to('u64')),
  );
  const size = top.to('f64').mul(places.add(1023).shl(52).bitcast('f64')).mul(scale.bitcast('f64'));
  return select(isNegative, size.neg(), size);
}

const takeSums = variants(() =>
  kernel(
    'takeDoubleSums',
    { peaks: input(u32), sums: input('i64'), target: inout('u64') },
    ({ peaks, sums, target }, i) => {
      const peak = peaks.at(i);
      when(peak.gt(0), () => {
        const limbs = limbsOf(target.get(), peak).map((limb, k) =>
          limb.add(sums.at(i.mul(LIMBS).add(k))),
        );
        const infinite = select(
          limbs[0].eq(0),
          coerce('u64', INFINITY | SIGN),
          select(limbs[1].eq(0), coerce('u64', INFINITY), NAN),
        );
        target.set(
          select(peak.eq(0x7ff), infinite, nearestDouble(limbs, unitOf(peak)).bitcast('u64')),
        );
      });
    },
  ),
);

const indexLanes = variants(() =>
  kernel(
    'indexLanes',
    { lanes: uniform(u32), length: uniform(u32), indices: input(u32), byLane: output(u32) },
    ({ lanes, length, indices }, i) => {
      const index = indices.at(i.div(lanes));
      return { byLane: select(index.lt(length), index.mul(lanes).add(i.rem(lanes)), NO_INDEX) };
    },
  ),
);

/** A vector's lanes are records of their own. */
function indicesByLane(engine: Runner, { indices, target }: Records): DeviceBuffer<'u32'> {
  const lanes = lanesOf(target.type);
  if (lanes === 1) return indices;
  return engine.run(indexLanes(), indices.length * lanes, { lanes, length: target.length, indices })
    .byLane;
}

/** For `min` and `max`, and for sums of doubles. */
export function combineWide(engine: Runner, records: Records): void {
  const indices = indicesByLane(engine, records);
  const [values, target] = [records.values.as('u64'), records.target.as('u64')];
  const [count, length] = [indices.length, target.length];
  if (records.op === 'add') {
    const [peaks, sums] = [engine.allocate(u32, length), engine.allocate('i64', LIMBS * length)];
    engine.run(raisePeaks(), count, { indices, values, old: target, peaks });
    engine.run(addLimbs(), count, { indices, values, peaks, sums });
    engine.run(takeSums(), length, { peaks, sums, target });
    return;
  }
  const choices = [scalarOf(records.target.type) as Wide, records.op as Extreme] as const;
  const [highs, lows] = [engine.allocate(u32, length), engine.allocate(u32, length)];
  engine.run(raiseHighs(...choices), count, { indices, values, highs });
  engine.run(raiseLows(...choices), count, { indices, values, highs, lows });
  engine.run(takeExtremes(...choices), length, { highs, lows, target });
}
