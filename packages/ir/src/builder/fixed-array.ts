import { isConstant } from '../nodes.ts';
import { scalarOf } from '../types.ts';
import { Matrix } from './matrix.ts';
import { indexWord, type Index } from './memory.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, select, Value } from './value.ts';

/**
 * An array as a value: a member of a struct, a uniform, or what a variable holds. Keep long arrays
 * in a buffer or a `localArray`, which are cheap to index.
 */
export class FixedArray<out V = unknown> {
  readonly items: readonly V[];

  /** @internal */
  constructor(items: readonly V[]) {
    this.items = items;
  }

  get length(): number {
    return this.items.length;
  }

  [Symbol.iterator](): Iterator<V> {
    return this.items[Symbol.iterator]();
  }

  /** Zero out of range. An index that is not a literal costs a `select` for each item. */
  at(index: Index): V {
    const word = indexWord(index);
    const operand = word.operand();
    if (isConstant(operand) && operand.bits[0] < this.length) return this.items[operand.bits[0]];
    const zero = mapValues([this.items[0]], zeroLike);
    return this.items.reduce((other: V, item, k) => {
      const isChosen = word.eq(k);
      return mapValues([item, other], (a, b) => select(isChosen, a, b));
    }, zero);
  }
}

const zeroLike = ({ type }: Value): Value => coerce(type, scalarOf(type) === 'bool' ? false : 0);

export const isRecord = (given: unknown): given is Record<string, unknown> =>
  Object.getPrototypeOf(given ?? 0) === Object.prototype;

/** The items of an array or the columns of a matrix, however it was given. */
export function itemsOf(given: unknown): readonly unknown[] | undefined {
  if (given instanceof Matrix) return given.columns;
  if (given instanceof FixedArray) return given.items;
  return Array.isArray(given) ? given : undefined;
}

/** Maps the scalars and vectors of structs, arrays or matrices that are all alike. */
export function mapValues<V>(wholes: readonly V[], map: (...values: Value[]) => Value): V {
  const [first] = wholes;
  if (first instanceof Value) {
    const mapped = map(...(wholes as readonly Value[]));
    const operand = mapped.operand();
    if (!isConstant(operand)) currentTrace().incidental.add(operand.id);
    return mapped as V;
  }
  if (isRecord(first)) {
    const member = (name: string): unknown =>
      mapValues(
        wholes.map((whole) => (whole as typeof first)[name]),
        map,
      );
    return Object.fromEntries(Object.keys(first).map((name) => [name, member(name)])) as V;
  }
  const items = (itemsOf(first) ?? fail(`expected a kernel value but got ${first}`)).map((_, k) =>
    mapValues(
      wholes.map((whole) => itemsOf(whole)![k]),
      map,
    ),
  );
  return (first instanceof Matrix ? new Matrix(items as never) : new FixedArray(items)) as V;
}
