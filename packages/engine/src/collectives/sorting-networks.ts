/** Bitonic sorting and merging of a few items, a power of two, with no branch. */
import { select, type Value } from '@isobit/ir';

/** A key, and perhaps its first position, which then breaks ties. */
export type Item = readonly Value<'i32'>[];
type Items = readonly Item[];

function inOrder(a: Item, b: Item): [Item, Item] {
  if (a.length === 1) return [[a[0].min(b[0])], [a[0].max(b[0])]];
  const swaps = b[0].lt(a[0]).or(b[0].eq(a[0]).and(b[1].lt(a[1])));
  const either = (x: Item, y: Item): Item => x.map((word, k) => select(swaps, y[k], word));
  return [either(a, b), either(b, a)];
}

const halvesOf = (items: Items): [Items, Items] => [
  items.slice(0, items.length / 2),
  items.slice(items.length / 2),
];

/** Sorts the lower and the upper half of `a` followed by `b`, which together rise and then fall. */
function split(a: Items, b: Items, sides = [0, 1]): Item[] {
  const pairs = a.map((item, k) => inOrder(item, b[k]));
  return sides.flatMap((side) => {
    const half = pairs.map((pair) => pair[side]);
    return half.length > 1 ? split(...halvesOf(half)) : half;
  });
}

/** Of two sorted lists. */
export const lowerHalf = (a: Items, b: Items): Item[] => split(a, b.toReversed(), [0]);
export const upperHalf = (a: Items, b: Items): Item[] => split(a, b.toReversed(), [1]);

export function sorted(items: Items): Items {
  if (items.length === 1) return items;
  const [a, b] = halvesOf(items).map(sorted);
  return split(a, b.toReversed());
}
