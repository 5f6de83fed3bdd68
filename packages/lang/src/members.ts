/** Reading and assigning `object[key]`, where either may be a kernel value. */
import {
  construct,
  fail,
  FixedArray,
  Handle,
  lanesOf,
  Matrix,
  scalarOf,
  select,
  type Value,
} from '@isobit/ir';
import { choose, logical } from './branches.ts';
import {
  indexOf,
  isShared,
  lanesFor,
  lengthOf,
  readElement,
  updateShared,
  writeElement,
  type AnyHandle,
} from './buffers.ts';
import { isInMemory, setInMemory } from './elements.ts';
import { evaluate } from './evaluate.ts';
import { factsOf, isObject, isValue, isVector, withFacts } from './facts.ts';
import { VIEW } from './layout.ts';
import { ownDeeply, setItem, setMember } from './locals.ts';
import { convert, describe, numberOf, spread, toInteger } from './numbers.ts';
import { binary, unary } from './operators.ts';
import { owners } from './ownership.ts';
import { currentSession, type Session } from './session.ts';
import type { Place } from './slot.ts';
import { converters } from './typed-arrays.ts';
import { itemAt } from './views.ts';

const isIndex = (key: unknown): boolean =>
  typeof key === 'number' || typeof key === 'bigint' || isValue(key);

/** What `[k]` picks from, in a value that is not an array itself. */
export function itemsOf(object: unknown): unknown {
  if (object instanceof Matrix) return object.columns;
  if (object instanceof FixedArray) return object.items;
  return isValue(object) && lanesOf(object.type) > 1 ? [...object] : object;
}

function laneOf(vector: Value, key: string): unknown {
  const lanes = Object.hasOwn(vector, key)
    ? Reflect.get(vector, key)
    : evaluate(() => Reflect.get(vector, key));
  const { form } = factsOf(vector);
  return form && isValue(lanes) ? withFacts(lanes, { form }) : lanes;
}

export function getMember(given: unknown, key: unknown): unknown {
  if (given instanceof Handle) {
    if (isIndex(key)) return ownDeeply(currentSession(), readElement(given, key));
    if (key === 'length') return lengthOf(given);
  }
  if (isVector(given) && key === 'length') return lanesOf(given.type);
  if (isValue(given) && typeof key === 'string') return laneOf(given, key);
  const object = isIndex(key) ? itemsOf(given) : given;
  if (isValue(object)) fail(`${describe(object)} has no elements`);
  if (typeof key === 'number' && isObject(object) && !owners.has(object))
    currentSession().tableReads++;
  if (!isValue(key)) return (object as Record<string, unknown>)[key as string];
  if (!Array.isArray(object) && !ArrayBuffer.isView(object))
    fail(`a kernel value can index a buffer, an array or a vector, but not ${describe(object)}`);
  return itemAt(object as unknown[], indexOf(key), (item, name, value) =>
    assignMember(currentSession(), item, Array.isArray(item) ? Number(name) : name, value),
  );
}

export function assignMember(session: Session, given: unknown, key: unknown, raw: unknown): void {
  if (given instanceof Handle && isIndex(key)) return writeElement(given, key, raw);
  if (isValue(given))
    fail(
      'a vector is a value, and this one is a copy. Its lanes can be assigned only through a let or a member',
    );
  const object = (isIndex(key) ? itemsOf(given) : given) as Record<string, unknown>;
  const value = isObject(object) && isIndex(key) ? (converters.get(object)?.(raw) ?? raw) : raw;
  const [isStored, isView] = [isInMemory(object), isObject(object) && VIEW in object];
  if (isValue(key)) {
    if (!Array.isArray(object) && !ArrayBuffer.isView(object))
      fail(`a kernel value can index a buffer or an array, but not ${describe(object)}`);
    if (!isStored && !isView) {
      return setItem(session, object as never, indexOf(key), value, (isChosen, k) =>
        setMember(
          session,
          object,
          String(k),
          choose(
            session,
            isChosen,
            () => value,
            () => object[k],
          ),
        ),
      );
    }
    for (const k of (object as unknown as unknown[]).keys())
      choose(
        session,
        binary('===', key, k),
        () => assignMember(session, object, k, value),
        () => {},
      );
    return;
  }
  if (isStored) setInMemory(session, object, String(key), value);
  else if (isView && Object.hasOwn(object, key as string)) object[key as string] = value;
  else setMember(session, object, key as string, value);
}

function withLanes(whole: Value, key: unknown, given: unknown): Value {
  const vector = whole.type[0] === 'f' ? (numberOf(whole) as Value) : whole;
  const [old, scalar] = [vector.lanes() as Value[], scalarOf(vector.type)];
  const next = convert(scalar, /[iu]32/.test(scalar) ? toInteger(numberOf(given)) : given);
  if (isValue(key)) {
    const index = indexOf(key);
    return construct(
      vector.type,
      old.map((lane, k) => select(index.eq(k), next, lane as never)),
    );
  }
  const letters = typeof key === 'number' ? ['xyzw'[key]] : [...String(key)];
  const parts = spread(next, letters.length).lanes();
  letters.forEach((letter, k) => {
    const lane = 'xyzwrgba'.indexOf(letter) % 4;
    if (!old[lane]) fail(`a ${vector.type} has no lane ${String(key)}`);
    old[lane] = parts[k];
  });
  return construct(vector.type, old);
}

export class Member implements Place {
  readonly session: Session;
  readonly object: unknown;
  readonly key: unknown;
  /** Where `object` came from, which gets a new vector when a lane is assigned. */
  readonly #holder: Place | undefined;

  constructor(session: Session, object: unknown, key: unknown, holder?: Place) {
    this.#holder = holder;
    this.session = session;
    this.object = object;
    this.key = key;
  }

  get value(): unknown {
    return getMember(this.object, this.key);
  }

  set value(value: unknown) {
    const holder = isVector(this.object) && this.#holder;
    if (!holder) {
      assignMember(this.session, this.object, this.key, value);
      return;
    }
    const memory = holder instanceof Member && holder.object;
    const lanes = (): unknown => (memory instanceof Handle ? lanesFor(memory, value) : value);
    holder.value = evaluate(() => withLanes(holder.value as Value, this.key, lanes()));
  }
}

export type Gives = 'old' | 'new' | 'nothing';

/** `place += operand()` and its like. `isStep` is for `++` and `--`, which never join strings. */
export function update(
  session: Session,
  place: Place,
  operator: string,
  operand: () => unknown,
  gives: Gives,
  isStep = false,
): unknown {
  const { place: here } = session;
  const right = (): unknown => {
    const value = operand();
    session.place = here;
    return value;
  };
  if (place instanceof Member && isShared(place.object)) {
    const amount = right();
    const old = updateShared(place.object as AnyHandle, place.key, operator, amount);
    if (gives === 'nothing') return undefined;
    if (!old)
      fail(
        'a collective has no value until every invocation has run. To use one, declare it with atomic()',
      );
    return gives === 'old' ? old : binary(operator, old, amount);
  }
  if (operator === '&&' || operator === '||' || operator === '??') {
    const assigned = (): unknown => {
      const value = (place.value = right());
      return gives === 'nothing' ? undefined : value;
    };
    return logical(session, operator, place.value, assigned, gives === 'nothing');
  }
  const held = place.value;
  const isBigint = typeof held === 'bigint';
  const old = isStep && !isBigint ? unary('+', held) : held;
  const next = (place.value = binary(operator, old, isStep && isBigint ? 1n : right()));
  return gives === 'old' ? old : next;
}
