/** The methods of arrays, maps and sets, where JavaScript's own would misread a kernel value. */
import { fail } from '@isobit/ir';
import { choose } from './branches.ts';
import { isValue } from './facts.ts';
import { hasMembers } from './layout.ts';
import { own, ownerToChange, refuseResizing, resize } from './locals.ts';
import { assignMember, getMember } from './members.ts';
import { truthOf } from './numbers.ts';
import { binary } from './operators.ts';
import { keepIn } from './ownership.ts';
import { assignOutside } from './slot.ts';
import { madeLike, standIn, type TypedArrayClass } from './typed-arrays.ts';
import { ONCE, type Session } from './session.ts';

export type Callable = (...args: unknown[]) => unknown;
type Collection = unknown[] | Map<unknown, unknown> | Set<unknown>;

const RESIZES = /^(?:push|pop|shift|unshift|splice)$/;
const CHANGES = /^(?:fill|reverse|sort|copyWithin|set|add|delete|clear)$/;
const MAKES =
  /^(?:map|filter|slice|subarray|splice|concat|flat|flatMap|with|to(?:Sorted|Reversed|Spliced))$/;

export const isCollection = (given: unknown): given is Collection =>
  Array.isArray(given) || ArrayBuffer.isView(given) || given instanceof Map || given instanceof Set;

/** What `found` gives for the first index in `order` that matches. */
function search(
  session: Session,
  order: readonly number[],
  matches: (k: number) => unknown,
  found: (k: number) => unknown,
  otherwise: unknown,
): unknown {
  // A long search on the host must not recurse, so only a kernel condition starts a new call.
  const from = (start: number): unknown => {
    for (let next = start; next < order.length; next++) {
      const isMatch = truthOf(matches(order[next]));
      if (isMatch !== false)
        return choose(
          session,
          isMatch,
          () => found(order[next]),
          () => from(next + 1),
        );
    }
    return otherwise;
  };
  return from(0);
}

function searching(
  session: Session,
  items: unknown[],
  name: string,
  args: unknown[],
): (() => unknown) | undefined {
  const [given, second] = args;
  const keys = (): number[] => {
    const all = [...items.keys()];
    const hasStart = args.length > 1 && /^includes$|ndexOf$/.test(name);
    if (!/Last|last/.test(name)) return hasStart ? all.slice(Number(second)) : all;
    return (hasStart ? all.slice(0, Number(second) + 1 || undefined) : all).reverse();
  };
  const holds = (k: number): unknown => (given as Callable).call(second, items[k], k, items);
  const equals = (k: number): unknown => binary('===', items[k], given);
  const run = (matches: typeof holds, found: typeof holds, otherwise: unknown) => () =>
    search(session, keys(), matches, found, otherwise);
  const hasValues = (): boolean => isValue(given) || items.some(isValue);
  switch (name) {
    case 'some':
      return run(holds, () => true, false);
    case 'every':
      return run(
        (k) => binary('===', truthOf(holds(k)), false),
        () => false,
        true,
      );
    case 'find':
    case 'findLast':
      return run(holds, (k) => items[k], undefined);
    case 'findIndex':
    case 'findLastIndex':
      return run(holds, (k) => k, -1);
    case 'includes':
      return hasValues() ? run(equals, () => true, false) : undefined;
    case 'indexOf':
    case 'lastIndexOf':
      return hasValues() ? run(equals, (k) => k, -1) : undefined;
    case 'at': {
      const fromEnd = (): unknown => binary('+', given, items.length);
      const index = (): unknown => choose(session, binary('<', given, 0), fromEnd, () => given);
      return isValue(given) ? () => getMember(items, index()) : undefined;
    }
    default:
      return undefined;
  }
}

export const holdsValues = (given: unknown, depth = 0): boolean =>
  isValue(given) ||
  (hasMembers(given) && depth < 4 && Object.values(given).some((v) => holdsValues(v, depth + 1)));

/** The swaps grow as the square of this. */
const LONGEST_SORT = 32;

/** A network that swaps only neighbours, and so is stable as JavaScript's sort is. */
function sorted(session: Session, given: unknown[], compare: Callable | undefined): unknown[] {
  if (!compare) fail('sort() needs a comparison for kernel values, such as (a, b) => a - b');
  const items = Array.from(given);
  let choices = 0;
  for (let last = 1; last < items.length; last++) {
    for (let k = last; k > 0; k--) {
      const [a, b] = [items[k - 1], items[k]];
      const swaps = binary('>', compare(a, b), 0);
      if (isValue(swaps) && ++choices > (LONGEST_SORT * (LONGEST_SORT - 1)) / 2)
        fail(
          `sort() takes at most ${LONGEST_SORT} kernel values. Write a loop, or use sort from isobit/primitives`,
        );
      const either = (x: unknown, y: unknown): unknown =>
        choose(
          session,
          swaps,
          () => x,
          () => y,
        );
      [items[k - 1], items[k]] = [either(b, a), either(a, b)];
    }
  }
  return items;
}

function save(session: Session, collection: Collection): () => void {
  if (session.saved.has(collection)) return () => {};
  session.saved.add(collection);
  const contents: unknown[] = Array.from(collection as unknown[]);
  return () => {
    if (collection instanceof Map || collection instanceof Set) collection.clear();
    else if (Array.isArray(collection)) collection.length = contents.length;
    contents.forEach((item, k) => {
      if (collection instanceof Map) collection.set(...(item as [unknown, unknown]));
      else if (collection instanceof Set) collection.add(item);
      else collection[k] = item;
    });
  };
}

/** Says whether it has made the change itself. */
function change(
  session: Session,
  collection: Collection,
  method: Callable,
  args: unknown[],
): boolean {
  const { name } = method;
  const owner = ownerToChange(session, collection);
  if (!owner) {
    assignOutside(session, 'this collection', args.find(isValue), save(session, collection));
    return false;
  }
  for (const arg of args) keepIn(owner, arg);
  const isConditional = owner.isChangedConditionally();
  if (isConditional && RESIZES.test(name)) refuseResizing();
  if (collection instanceof Map || collection instanceof Set) {
    if (isConditional)
      fail(`a Map or Set cannot change under a kernel condition or loop. ${ONCE}. Use an array`);
    return false;
  }
  if (RESIZES.test(name)) return (resize(session, collection), false);
  if (!isConditional && name !== 'fill' && name !== 'set') return false;
  // Item by item, so that each is converted and goes to its variable.
  const items = Array.from(collection);
  if (name === 'set')
    Array.from(args[0] as unknown[]).forEach((item, k) => (items[k + Number(args[1] ?? 0)] = item));
  else (items[name as 'fill'] as Callable)(...args);
  items.forEach((item, k) => assignMember(session, collection, k, item));
  return true;
}

/** Calls one of a collection's own methods while a kernel is being built. */
export function callOnCollection(
  session: Session,
  collection: Collection,
  method: Callable,
  args: unknown[],
): unknown {
  const { name } = method;
  if (collection instanceof Map || collection instanceof Set) {
    if (isValue(args[0])) fail('a kernel value cannot be the key of a Map or Set. Index an array');
  } else {
    const searched = searching(session, collection, name, args);
    if (searched) return searched();
  }
  if (/^(?:sort|toSorted)$/.test(name) && holdsValues(collection)) {
    const items = sorted(session, collection as unknown[], args[0] as Callable | undefined);
    if (name === 'toSorted') return own(session, madeLike(collection, items));
    items.forEach((item, k) => assignMember(session, collection, k, item));
    return collection;
  }
  if ((RESIZES.test(name) || CHANGES.test(name)) && change(session, collection, method, args))
    return collection;
  if (/^(?:filter|sort|toSorted)$/.test(name) && args[0]) {
    const [decide] = args as Callable[];
    args[0] = (...items: unknown[]): unknown => {
      const decision = decide(...items);
      if (!isValue(decision)) return decision;
      return fail(
        `${name}() runs in JavaScript, so a kernel value cannot decide it. Write a loop with an if`,
      );
    };
  }
  const isTypedMap = name === 'map' && ArrayBuffer.isView(collection);
  const result = isTypedMap
    ? mapTyped(collection as unknown[], args[0] as Callable)
    : method.apply(collection, args);
  return MAKES.test(name) ? own(session, madeLike(collection, result as unknown[])) : result;
}

function mapTyped(items: unknown[], map: Callable): unknown {
  const results = Array.from(items, (item, k) => map(item, k, items));
  if (!results.some(isValue)) return items.map((_, k) => results[k]);
  return standIn(items.constructor as TypedArrayClass, results);
}
