/** The order in which a merge takes the blocks of two sorted runs: that of their first keys, or heads. */
import {
  input,
  kernel,
  output,
  partitionPoint,
  range,
  select,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  type Handles,
  type Value,
} from '@isobit/ir';

type Word = Value<'u32'>;

/** `run` and all places are in blocks. `heads` has the first four keys of each. */
export const runParameters = { run: uniform(u32), heads: input(u32x4) };

/** The next block on each side, and whether that on the left is taken first. */
export type Turn = [left: Word, right: Word, isLeft: Value<'bool'>];

/** The two runs that are merged into the place of a block. */
export class RunPair {
  readonly start: Word;
  readonly middle: Word;
  readonly end: Word;
  readonly #heads: Handles<typeof runParameters>['heads'];

  constructor({ run, heads }: Handles<typeof runParameters>, block: Word) {
    this.start = block.and(run.add(run).neg()).named('start');
    this.middle = this.start.add(run).min(heads.length).named('split');
    this.end = this.middle.add(run).min(heads.length).named('end');
    this.#heads = heads;
  }

  head(block: Word): Word {
    return this.#heads.at(block).x;
  }

  /** The next block on each side, once as many are taken as reach to `block` and include it. */
  placesAfter(block: Word): [left: Word, right: Word] {
    const { start, middle, end } = this;
    const reach = block.add(1).named('reach');
    const partner = (left: Word): Word => middle.add(reach).sub(left);
    const lowest = reach.sub(reach.sub(start).min(end.sub(middle)));
    const left = partitionPoint(lowest, reach.min(middle), (k) =>
      this.head(k).le(this.head(partner(k).sub(1))),
    ).named('left');
    return [left, partner(left).named('right')];
  }

  turnAfter(block: Word): Turn {
    const [left, right] = this.placesAfter(block);
    return [left, right, this.takesLeft(left, right, [this.head(left), this.head(right)])];
  }

  takesLeft(left: Word, right: Word, heads: readonly Word[]): Value<'bool'> {
    return right.ge(this.end).or(left.lt(this.middle).and(heads[0].le(heads[1])));
  }
}

/** A route has a bit for each of its blocks, so at most 2^5. */
export const MOST_ROUTE_LEVELS = 5;

/**
 * Spares each of 2^`levels` blocks a search. A route is the first one's place on each side, and a bit
 * for each turn that takes from the left.
 */
export const findRoutes = variants(() =>
  kernel(
    'findMergeRoutes',
    { ...runParameters, levels: uniform(u32), routes: output(u32x4) },
    (given, route) => {
      const first = route.shl(given.levels).named('first');
      const pair = new RunPair(given, first);
      const starts = pair.placesAfter(first);
      const [left, right] = starts.map((start) => variable(start, 'next'));
      const heads = starts.map((start) => variable(pair.head(start), 'head'));
      const [turns, bit] = [variable(u32(0), 'turns'), variable(u32(1), 'bit')];
      range(0, u32(1).shl(given.levels), () => {
        const isLeft = pair.takesLeft(left, right, heads).named('isLeft');
        turns.set(turns.or(select(isLeft, bit, 0)));
        bit.set(bit.add(bit));
        left.set(left.add(u32(isLeft)));
        right.set(right.add(u32(isLeft.not())));
        const head = pair.head(select(isLeft, left, right)).named('newHead');
        heads[0].set(select(isLeft, head, heads[0]));
        heads[1].set(select(isLeft, heads[1], head));
      });
      return { routes: u32x4(...starts, turns, 0) };
    },
  ),
);

export const routeParameters = { levels: uniform(u32), routes: input(u32x4) };

/** What `RunPair.turnAfter` would give. */
export function turnOnRoute(
  { levels, routes }: Handles<typeof routeParameters>,
  block: Word,
): Turn {
  const route = block.shr(levels).named('route');
  const [left, right, turns] = routes.at(route).lanes();
  const step = block.sub(route.shl(levels)).named('step');
  const bit = u32(1).shl(step).named('bit');
  const lefts = turns.and(bit.sub(1)).countOnes().named('lefts');
  return [left.add(lefts), right.add(step).sub(lefts), turns.and(bit).ne(0)];
}
