/** Reads a JavaScript array at a kernel index. */
import { exit, fail, fn, isConstant, select, when, type Value } from '@isobit/ir';
import { isValue, withMoreFacts, type Word } from './facts.ts';
import { Layout, UNSET } from './layout.ts';
import { memoryHolding } from './locals.ts';
import { share } from './ownership.ts';

/** Each item is a constant in the shader. */
const LONGEST_TABLE = 4096;
const MOST_SELECTS = 8;

/** A tree of selects on the bits of `index`, which is below `items.length`. */
function selected(items: readonly Value[], index: Word, bit = 0): Value {
  if (items.length === 1) return items[0];
  const isOdd = index.and(1 << bit).ne(0);
  const pairs = items.flatMap((item, k) =>
    k % 2 ? [] : k + 1 < items.length ? select(isOdd, items[k + 1], item as never) : item,
  );
  return selected(pairs, index, bit + 1);
}

/** Returns the item by binary search. Each range starts at a multiple of its size. */
function search(items: readonly Value[], index: Word, start: number, size: number): void {
  if (size === MOST_SELECTS) return exit(selected(items.slice(start, start + size), index));
  const middle = start + size / 2;
  if (middle < items.length) when(index.ge(middle), () => search(items, index, middle, size / 2));
  search(items, index, start, size / 2);
}

/** A table is one function, however often it is read. */
const functions = new WeakMap<object, Map<string, (index: Word) => Value>>();

function tableFunction(array: object, items: readonly Value[]): (index: Word) => Value {
  const key = JSON.stringify(items.map((item) => item.operand()));
  if (!functions.has(array)) functions.set(array, new Map());
  const known = functions.get(array)!;
  if (!known.has(key)) {
    const size = 2 ** (32 - Math.clz32(items.length - 1));
    const body = (index: Word): Value => {
      when(index.lt(items.length - 1), () => search(items, index, 0, size));
      return items.at(-1)!;
    };
    known.set(key, fn('table', ['u32'], body, { names: ['index'] }));
  }
  return known.get(key)!;
}

/** Out of range it is zero, as in a buffer. */
export function lookUp(array: ArrayLike<unknown>, index: Word): unknown {
  const item = memoryHolding(array)?.at(index) ?? chosenItem(array, index);
  return isValue(item) ? withMoreFacts(item, { inRange: () => index.lt(array.length) }) : item;
}

function chosenItem(array: ArrayLike<unknown>, index: Word): unknown {
  if (array.length > LONGEST_TABLE) {
    fail(
      `an array that a kernel value indexes has at most ${LONGEST_TABLE} items, not ${array.length}. Pass it as an input()`,
    );
  }
  const [items, layout] = [Array.from(array), new Layout(false)];
  for (const item of items.length > 0 ? items : [0]) layout.absorb(item);
  const rows = [...items, UNSET].map((item) => layout.split(item));
  const bounded = index.min(items.length);
  const leaves = rows[0].map((_, leaf) => {
    const column = rows.map((row) => row[leaf]);
    const isTable =
      items.length > MOST_SELECTS && column.every((each) => isConstant(each.operand()));
    return isTable ? tableFunction(array, column)(index) : selected(column, bounded);
  });
  items.forEach(share);
  return layout.join(leaves);
}
