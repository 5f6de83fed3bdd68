/**
 * The one order in which a row is summed: runs of 8 entries in sequence, then an aligned pairwise
 * tree over the runs. A shard is a power of two of runs, so it is a whole subtree whatever its size.
 * Each run starts from +0, so no partial sum is -0, and padding a tree with zeros changes nothing.
 */
import {
  construct,
  i32x4,
  localArray,
  loopWhile,
  range,
  select,
  variable,
  when,
  type FloatType,
  type Value,
} from '@isobit/ir';

export const RUN = 8;

type Index = Value<'u32'>;
export type Sum = Value<FloatType>;

export const zeroOf = (type: FloatType): Sum => construct(type, [0]);

/** The tree over a power of two of values, written out. */
export function pairUp(values: readonly Sum[]): Sum {
  if (values.length === 1) return values[0];
  const half = values.length / 2;
  return pairUp(values.slice(0, half)).add(pairUp(values.slice(half)));
}

/** The tree over `count` leaves, which is at most `most`. Finished subtrees wait on a stack. */
export function treeSum(
  type: FloatType,
  count: Index,
  most: number,
  leaf: (index: Index) => Sum,
): Sum {
  const subtrees = localArray(type, 32 - Math.clz32(most), 'subtrees');
  const total = variable(zeroOf(type), 'total');
  const depth = variable(construct('u32', [0]), 'depth');
  range(0, count, (index) => {
    total.set(leaf(index));
    // The last leaf closes every subtree; any other closes one for each trailing 1 of its index.
    const closed = index.not().trailingZeros();
    const remaining = depth.sub(closed).mul(index.add(1).lt(count).to('u32')).named('remaining');
    loopWhile(
      () => depth.gt(remaining),
      () => {
        depth.set(depth.sub(1));
        total.set(subtrees.at(depth).add(total));
      },
    );
    subtrees.put(depth, total);
    depth.set(depth.add(1));
  });
  return total.get();
}

/** The terms of one row, by the entry's place in the arrays. */
export interface RowTerms {
  term(entry: Index): Sum;
  /** The same for four entries in a row, with zero for those that are absent. */
  fourTerms(first: Index, isPresent: Value<'boolx4'>): Sum[];
  /** Whether a run counts, by its number within the row. Absent when all do. */
  keepsRun?(run: Index): Value<'bool'>;
}

export interface Stretch {
  readonly start: Index;
  readonly length: Index;
  /** The most that `length` can be. */
  readonly longest: number;
  /** How far apart its entries are stored. */
  readonly stride: number;
  /** How many of the row's entries come before it. */
  readonly skipped: Index;
}

/** The sum of a shard, or of a whole row. */
export function stretchSum(type: FloatType, terms: RowTerms, stretch: Stretch): Sum {
  const { start, length, longest, stride, skipped } = stretch;
  return treeSum(type, length.add(RUN - 1).div(RUN), longest / RUN, (run) => {
    const sum = variable(zeroOf(type), 'runSum');
    const addRun = (): void => {
      const first = start.add(run.mul(RUN * stride)).named('first');
      const end = first.add(length.sub(run.mul(RUN)).min(RUN).mul(stride)).named('end');
      range(first, end, (entry) => sum.set(sum.add(terms.term(entry))), {
        step: stride,
        name: 'entry',
      });
    };
    if (terms.keepsRun) when(terms.keepsRun(skipped.div(RUN).add(run)), addRun);
    else addRun();
    return sum.get();
  });
}

/** Most rows are one leaf of this many runs. */
const LEAF_RUNS = 4;

/**
 * The same sum of a whole row, for a core that predicts branches. Runs are written out, and terms
 * past the row's end are masked, so that the loads of many entries overlap.
 */
export function unrolledRowSum(
  type: FloatType,
  terms: RowTerms,
  { start, length, longest }: Pick<Stretch, 'start' | 'length' | 'longest'>,
): Sum {
  const runSum = (run: Index): Sum => {
    const first = start.add(run.mul(RUN)).named('first');
    const left = length.sub(run.mul(RUN)).to('i32').named('left');
    const wanted = terms.keepsRun ? select(terms.keepsRun(run), left, 0) : left;
    return [0, 4].reduce((sum, skipped) => {
      const isPresent = i32x4(0, 1, 2, 3).add(skipped).lt(wanted);
      return terms.fourTerms(first.add(skipped), isPresent).reduce((a, b) => a.add(b), sum);
    }, zeroOf(type));
  };
  const subtree = (run: Index, runs: number): Sum => {
    if (runs === 1) return runSum(run);
    const [total, right] = [variable(subtree(run, runs / 2), 'runsSum'), run.add(runs / 2)];
    when(right.mul(RUN).lt(length), () => total.set(total.add(subtree(right, runs / 2))));
    return total.get();
  };
  const size = RUN * LEAF_RUNS;
  return treeSum(type, length.add(size - 1).div(size), longest / size, (leaf) =>
    subtree(leaf.mul(LEAF_RUNS), LEAF_RUNS),
  );
}
