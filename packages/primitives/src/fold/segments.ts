/**
 * The tree over each segment, counted from the segment's start.
 *
 * Whole subtrees of three sizes, called chunks, are totalled first, so no invocation has much to
 * do. Chunks of one size never overlap, so each has the slot `start / size` to itself, and no
 * table of them has to be built. Then each segment joins its chunks and what is left over.
 */
import { partitionPoint, type DeviceBuffer, type Engine } from '@isobit/engine';
import { input, kernel, output, range, u32, uniform, variable, when } from '@isobit/ir';
import type { NumericType, Readable } from '@isobit/ir';
import { kernelName } from '../names.ts';
import type { Word } from '../ordering.ts';
import { identityOf, perMonoid, type Item, type Monoid } from './monoid.ts';
import { foldRun, growingTree, loadWhole, RUN } from './order.ts';

/** A chunk is 2^8 times the size before it, starting from one element. */
const CHUNK_LEVELS = 8;
const FAN = 256;
/** A smallest chunk holds 2^5 runs. */
const RUN_LEVELS = 5;

type Memory = Readable<NumericType>;

/** The tree over `count` nodes, fewer than 2^levels, followed by `rest`. */
function foldNodes(
  monoid: Monoid,
  { count, levels, rest }: { count: Word; levels: number; rest: Item },
  node: (position: Word) => Item,
): Item {
  const tree = growingTree(monoid, levels);
  range(0, count, (position) => tree.push(node(position), position), { name: 'position' });
  return tree.total(count, rest);
}

function runsFrom(monoid: Monoid, values: Memory, first: Word): (run: Word) => Item {
  return (run) => foldRun(monoid, loadWhole(monoid, values, first.add(run.mul(RUN)), RUN));
}

const totalChunks = perMonoid((monoid, isSmallest: boolean) =>
  kernel(
    kernelName(isSmallest ? 'totalSmallChunks' : 'totalChunks', monoid.name),
    {
      size: uniform(u32),
      offsets: input(u32),
      below: input(isSmallest ? monoid.element : monoid.partial),
      totals: output(monoid.partial),
    },
    ({ size, offsets, below, totals }, slot) => {
      // Any chunk that starts in this slot's range covers the last element of the range.
      const last = slot.add(1).mul(size).sub(1).named('last');
      const after = partitionPoint(u32(0), offsets.length, (k) => offsets.at(k).le(last));
      const first = last.sub(last.sub(offsets.at(after.sub(1))).and(size.sub(1))).named('first');
      when(after.gt(0).and(first.add(size).le(offsets.at(after))), () => {
        const levels = isSmallest ? RUN_LEVELS : CHUNK_LEVELS;
        const whole = { count: u32(1 << levels), levels: levels + 1, rest: identityOf(monoid) };
        const child = first.div(size.div(FAN)).named('child');
        const node = (k: Word): Item => below.at(child.add(k));
        totals.set(foldNodes(monoid, whole, isSmallest ? runsFrom(monoid, below, first) : node));
      });
    },
  ),
);

const totalSegments = perMonoid((monoid) =>
  kernel(
    kernelName('totalSegments', monoid.name),
    {
      offsets: input(u32),
      values: input(monoid.element),
      small: input(monoid.partial),
      medium: input(monoid.partial),
      large: input(monoid.partial),
      totals: output(monoid.result),
    },
    ({ offsets, values, small, medium, large }, segment) => {
      const end = offsets.at(segment.add(1)).min(values.length).named('end');
      const start = offsets.at(segment).min(end).named('start');
      const length = end.sub(start).named('length');
      const total = variable(identityOf(monoid), 'total');
      range(end.sub(length.rem(RUN)), end, (index) =>
        total.set(monoid.combine(total.get(), monoid.enter(values.at(index), index))),
      );

      /** Puts the nodes of `size` that fill no larger one in front of the total so far. */
      const prepend = (
        size: number,
        levels: number,
        nodes: (first: Word) => (k: Word) => Item,
      ): void => {
        const count = length
          .div(size)
          .rem(1 << levels)
          .named('count');
        when(count.gt(0), () => {
          const first = end.sub(length.rem(size)).sub(count.mul(size)).named('first');
          total.set(foldNodes(monoid, { count, levels, rest: total.get() }, nodes(first)));
        });
      };
      prepend(RUN, RUN_LEVELS, (first) => runsFrom(monoid, values, first));
      when(length.ge(FAN), () =>
        [small, medium, large].forEach((chunks, tier) => {
          const size = FAN << (CHUNK_LEVELS * tier);
          prepend(size, CHUNK_LEVELS, (first) => (k) => chunks.at(first.div(size).add(k)));
        }),
      );
      return { totals: monoid.leave(total.get()) };
    },
  ),
);

/** It runs in a scope. */
export function foldSegments(
  engine: Engine,
  monoid: Monoid,
  values: DeviceBuffer,
  offsets: DeviceBuffer<'u32'>,
): DeviceBuffer {
  const chunksOf = (below: DeviceBuffer, size: number): DeviceBuffer => {
    const slots = Math.floor(values.length / size);
    if (slots === 0) return engine.scratch(monoid.partial, 0);
    return engine.run(totalChunks(monoid, size === FAN), slots, { size, offsets, below }).totals;
  };
  const small = chunksOf(values, FAN);
  const medium = chunksOf(small, FAN * FAN);
  const large = chunksOf(medium, FAN * FAN * FAN);
  const buffers = { offsets, values, small, medium, large };
  return engine.run(totalSegments(monoid), offsets.length - 1, buffers).totals;
}
