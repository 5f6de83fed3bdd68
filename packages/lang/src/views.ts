/**
 * The object at a kernel index in an array of objects, as in `rows[r][c]`. It is no copy: each member
 * is chosen when it is read, and assigning one changes the object that the index names.
 */
import { choose } from './branches.ts';
import { note, type Word } from './facts.ts';
import { hasMembers, keysOf, VIEW } from './layout.ts';
import { memoryHolding } from './locals.ts';
import { currentSession } from './session.ts';
import { lookUp } from './tables.ts';

type Members = Record<string, unknown>;
type Assign = (object: Members, key: string, value: unknown) => void;

function areAlike(items: readonly unknown[]): items is Members[] {
  const [first] = items;
  if (!hasMembers(first)) return false;
  const keys = keysOf(first).join();
  return items.every(
    (item) =>
      hasMembers(item) &&
      Object.getPrototypeOf(item) === Object.getPrototypeOf(first) &&
      keysOf(item).join() === keys,
  );
}

export function itemAt(array: ArrayLike<unknown>, index: Word, assign: Assign): unknown {
  const items =
    Array.isArray(array) && !memoryHolding(array) && hasMembers(array[0]) ? [...array] : [];
  if (!areAlike(items)) return lookUp(array, index);
  const view = Array.isArray(items[0]) ? [] : Object.create(Object.getPrototypeOf(items[0]));
  for (const key of keysOf(items[0])) {
    const get = (): unknown =>
      itemAt(
        items.map((item) => item[key]),
        index,
        assign,
      );
    const set = (value: unknown): void =>
      items.forEach((item, k) =>
        choose(
          currentSession(),
          index.eq(k),
          () => assign(item, key, value),
          () => {},
        ),
      );
    Object.defineProperty(view, key, { get, set, enumerable: true });
  }
  Object.defineProperty(view, VIEW, { value: true });
  return note(view, { inRange: () => index.lt(items.length) });
}
