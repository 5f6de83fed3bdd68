import {
  coerce,
  construct,
  fitsScalar,
  InputError,
  isWide,
  lanesOf,
  scalarOf,
  select,
  variants,
  variantsFor,
  vectorOf,
  type NumericType,
  type Value,
} from '@isobit/ir';
import { kernelName } from '../names.ts';
import { bitsOfRank, rankOf, unsignedOf, type Word } from '../ordering.ts';

/**
 * An associative way to combine two values. It need not be commutative. Define it once, since each
 * new one is compiled afresh. Narrow elements are given to it as `u32`, `i32` or `f32`.
 */
export interface CustomOperator<T extends NumericType> {
  /** The value that changes nothing: one number for every lane, or one for each. */
  readonly identity: number | bigint | readonly (number | bigint)[];
  /**
   * `earlier` stands for elements that come before those of `later`. It is written as a kernel's
   * body is.
   */
  combine(earlier: Value<T>, later: Value<T>): Value<T>;
}

/**
 * Integer sums wrap. `min` and `max` are those of `Math`: NaN wins, and -0 is below +0. With no
 * elements the result is 0, the far end of the type (for floats, an infinity), or your `identity`.
 */
export type Operator<T extends NumericType> = 'sum' | 'min' | 'max' | CustomOperator<T>;

export type Item = Value<NumericType>;

/** Elements enter as partial results, which combine, and at last leave as results. */
export interface Monoid {
  readonly name: string;
  /** The type that the elements are read as. */
  readonly element: NumericType;
  readonly partial: NumericType;
  readonly result: NumericType;
  /** The partial result of no elements. */
  readonly identity: readonly (number | bigint)[];
  /** The zero that is read past a buffer's end enters as the identity. */
  readonly padsItself?: boolean;
  /** Its functions treat lanes alike, so four runs of scalars can share a vector. */
  readonly laneWise?: boolean;
  /** The integer operation that `combine` is, if it is one. No order can show then. */
  readonly integerOp?: 'add' | 'min' | 'max';
  /** Every element enters as one, so only their number matters. */
  readonly isCount?: boolean;
  enter(element: Item, index: Word): Item;
  combine(earlier: Item, later: Item): Item;
  leave(partial: Item): Item;
}

const highestOf = (type: NumericType): number =>
  (isWide(type) ? 0xffffffffffffffffn : 0xffffffff) as number;

const same = (item: Item): Item => item;

const sum: (type: NumericType) => Monoid = variants((type: NumericType): Monoid => {
  if (type[0] === 'i') return sum(unsignedOf(type));
  const isFloat = type[0] === 'f';
  return {
    name: kernelName('sum', type),
    element: type,
    partial: type,
    result: type,
    identity: [0],
    padsItself: true,
    laneWise: true,
    integerOp: isFloat ? undefined : 'add',
    enter: same,
    combine: (earlier, later) => earlier.add(later),
    // Strategies pad with different numbers of zeros, which could show in -0 or in a NaN's bits.
    leave: isFloat ? (total) => total.add(0) : same,
  };
});

const extreme = variants((op: 'min' | 'max', type: NumericType): Monoid => {
  const [scalar, nans] = [scalarOf(type), op === 'min' ? 'first' : 'last'] as const;
  const words = unsignedOf(type);
  return {
    name: kernelName(op, type),
    element: words,
    partial: words,
    result: words,
    identity: [op === 'min' ? highestOf(type) : 0],
    laneWise: true,
    integerOp: op,
    enter: (element) => rankOf(element as Word, scalar as 'f32', nans),
    combine: (earlier, later) => (earlier as Word)[op](later as Word),
    leave: (rank) => bitsOfRank(rank as Word, scalar as 'f32', nans),
  };
});

/** The first index at which one lane has its extreme. A partial result is a rank and an index. */
export const extremeIndex = variants(
  (op: 'min' | 'max', type: NumericType, lane: number): Monoid => ({
    name: kernelName(`arg${op}`, type, lanesOf(type) > 1 && 'xyzw'[lane]),
    element: unsignedOf(type),
    partial: vectorOf(scalarOf(unsignedOf(type)), 2),
    result: 'u32',
    identity: [highestOf(type)],
    enter(element, index) {
      const scalar = lanesOf(type) > 1 ? element.lane(lane) : element;
      const rank = extreme(op, scalarOf(type)).enter(scalar, index) as Word;
      return construct(vectorOf(rank.type, 2), [
        op === 'min' ? rank : rank.not(),
        index.to(rank.type),
      ]);
    },
    combine(earlier, later) {
      const [[rankA, indexA], [rankB]] = [earlier.lanes() as Word[], later.lanes() as Word[]];
      return select(rankB.lt(rankA).or(indexA.eq(highestOf(type))), later, earlier);
    },
    leave: (pair) => pair.y.to('u32'),
  }),
);

/** Counts the words that are not zero. */
export const nonZeroCount = variants((): Monoid => ({
  ...sum('u32'),
  name: 'nonZero',
  enter: (flag) => flag.min(1),
}));

const customs = new WeakMap<object, Map<string, Monoid>>();

function custom(what: string, operator: CustomOperator<NumericType>, type: NumericType): Monoid {
  const identity = [operator.identity].flat();
  const fits = identity.every((lane) => fitsScalar(scalarOf(type), lane));
  if (!fits || ![1, lanesOf(type)].includes(identity.length))
    throw new InputError(`${what}: the identity must be a ${type}, not ${operator.identity}`);

  const known = customs.get(operator) ?? new Map<string, Monoid>();
  const key = `${type} ${identity.map((lane) => (Object.is(lane, -0) ? '-0' : lane))}`;
  const monoid = known.get(key) ?? {
    name: kernelName('custom', type),
    element: type,
    partial: type,
    result: type,
    identity,
    enter: same,
    combine: (earlier, later) => coerce(type, operator.combine(earlier, later)),
    leave: same,
  };
  customs.set(operator, known.set(key, monoid));
  return monoid;
}

export function monoidFor<T extends NumericType>(
  what: string,
  operator: Operator<T>,
  type: T,
): Monoid {
  if (operator === 'sum') return sum(type);
  if (operator === 'min' || operator === 'max') return extreme(operator, type);
  if (typeof operator?.combine === 'function') return custom(what, operator, type);
  throw new InputError(
    `${what}: unknown operator "${operator}": expected sum, min, max or { identity, combine }`,
  );
}

export function identityOf({ partial, identity }: Monoid): Item {
  return construct(partial, identity);
}

export const perMonoid: <A extends (number | boolean)[], K>(
  build: (monoid: Monoid, ...choices: A) => K,
) => (monoid: Monoid, ...choices: A) => K = variantsFor;
