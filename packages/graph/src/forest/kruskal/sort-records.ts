/**
 * A stable sort of each bucket by weight. Two passes over the leading bits of the ranks leave it all
 * but sorted, and insertion finishes it. Where that takes too long, every bit of the weights gets a pass.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  breakLoop,
  input,
  kernel,
  loop,
  range,
  select,
  storage,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  when,
  workgroupArray,
  type Handles,
  type Value,
  type Writable,
} from '@isobit/ir';
import { NONE, precedes } from '../edge-order.ts';
import type { Buckets } from './buckets.ts';
import { TASK, weightOf, weightParameters, type Word } from './ordering.ts';

type Record = Value<'u32x4'>;

const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;
/** A weight has this many pieces of 16 bits. */
const PIECES = 4;
/** For each record, how many places insertion may move records by. */
const MOST_MOVES = 4;
const TASKS_PER_THREAD = 8;

const parameters = {
  ...weightParameters,
  isShort: uniform(u32),
  buckets: uniform(u32),
  bucketsPerTask: uniform(u32),
  blocks: uniform(u32),
  starts: input(u32),
  records: storage(u32x4),
  spare: storage(u32x4),
};
type Given = Handles<typeof parameters>;

function sortByRank({ records, spare }: Given, first: Word, end: Word, spareFirst: Word): void {
  const [least, most] = [variable(u32x4(NONE), 'least'), variable(u32x4(0), 'most')];
  range(first, end, (at) => {
    least.set(least.min(records.at(at)));
    most.set(most.max(records.at(at)));
  });
  const [base, bits] = [least.w, u32(32).sub(most.w.sub(least.w).leadingZeros())];
  when(bits.gt(0), () => {
    const width = u32(31).sub(end.sub(first).leadingZeros()).clamp(8, DIGIT_BITS).named('width');
    const [ignored, digits] = [bits.max(width.mul(2)).sub(width.mul(2)), u32(1).shl(width)];
    const tables = [0, 1].map(() => workgroupArray(u32, DIGITS, 'next'));
    const advance = (pass: number, { w: rank }: Record): Word => {
      const shifted = rank.sub(base).shr(ignored.add(width.mul(pass)));
      const digit = shifted.and(digits.sub(1)).and(DIGITS - 1);
      const place = tables[pass].at(digit);
      tables[pass].put(digit, place.add(1));
      return place;
    };
    const move = (pass: number, to: Writable<'u32x4'>, record: Record): void =>
      to.put(advance(pass, record), record);
    range(0, digits, (digit) => tables.forEach((table) => table.put(digit, u32x4(0))), { step: 4 });
    range(first, end, (at) => {
      const record = records.at(at);
      tables.forEach((_, pass) => advance(pass, record));
    });
    const totals = [spareFirst, first].map((start) => variable(start, 'total'));
    range(0, digits, (digit) =>
      tables.forEach((table, pass) => {
        const count = table.at(digit);
        table.put(digit, totals[pass]);
        totals[pass].set(totals[pass].add(count));
      }),
    );
    range(first, end, (at) => move(0, spare, records.at(at)));
    range(spareFirst, totals[0].get(), (at) => move(1, records, spare.at(at)));
  });
}

/** Tells whether it got through. If not, equal weights are still in their order. */
function insert(given: Given, first: Word, end: Word): Value<'bool'> {
  const { records, isShort } = given;
  const isBefore = (a: Record, b: Record): Value<'bool'> => {
    const answer = variable(a.w.lt(b.w), 'isBefore');
    when(a.w.xor(b.w).or(isShort).eq(0), () =>
      answer.set(precedes(weightOf(given, a.z), weightOf(given, b.z))),
    );
    return answer.get();
  };
  const [moves, mostMoves] = [variable(u32(0), 'moves'), end.sub(first).mul(MOST_MOVES)];
  range(first.add(1), end, (at) => {
    const [record, place] = [records.at(at), variable(at, 'place')];
    loop(() => {
      const earlier = records.at(place.sub(1));
      when(isBefore(record, earlier).not(), breakLoop);
      records.put(place, earlier);
      place.set(place.sub(1));
      records.put(place, record);
      moves.set(moves.add(1));
      when(place.eq(first), breakLoop);
    });
    when(moves.gt(mostMoves), breakLoop);
  });
  return moves.le(mostMoves);
}

function rankByPiece(given: Given, first: Word, end: Word, piece: Word): void {
  range(first, end, (at) => {
    const { x: source, y: target, z: edge } = given.records.at(at);
    const [high, low] = weightOf(given, edge);
    const rank = select(piece.lt(2), low, high).shr(piece.mul(16)).and(0xffff);
    given.records.put(at, u32x4(source, target, edge, rank));
  });
}

const sortBuckets = variants(() =>
  kernel(
    'forestSortBuckets',
    parameters,
    (given, task) => {
      const startOf = (bucket: Word): Word => given.starts.at(bucket.mul(given.blocks));
      const firstBucket = task.mul(given.bucketsPerTask);
      range(firstBucket, firstBucket.add(given.bucketsPerTask).min(given.buckets), (bucket) => {
        const [first, end] = [startOf(bucket), startOf(bucket.add(1))];
        range(0, select(end.gt(first), u32(1 + PIECES), 0), (round) => {
          when(round.gt(0), () => rankByPiece(given, first, end, round.sub(1)));
          // All of a task's buckets use the start of its share, so the rest is seldom even touched.
          sortByRank(given, first, end, startOf(firstBucket));
          when(round.eq(0), () => when(insert(given, first, end), breakLoop));
        });
      });
    },
    TASK,
  ),
);

export function sortRecords(
  engine: Engine,
  { weights, flip, isDouble, isShort, buckets, blocks, starts }: Buckets,
  records: DeviceBuffer<'u32x4'>,
): void {
  const bucketsPerTask = Math.ceil(buckets / (TASKS_PER_THREAD * engine.info.threads));
  engine.run(sortBuckets(), Math.ceil(buckets / bucketsPerTask), {
    ...{ weights, flip, isDouble, isShort, buckets, bucketsPerTask, blocks, starts, records },
    spare: engine.scratch(u32x4, records.length),
  });
}
