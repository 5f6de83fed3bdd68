/** Reading and assigning `object[key]`, where either may be a kernel value. */
import { fail, FixedArray, Handle, lanesOf, Matrix, type Value } from '@isobit/ir';
import { choose, logical } from './branches.ts';
import {
  indexOf,
  isShared,
  lengthOf,
  readElement,
  updateShared,
  writeElement,
  writers,
  type AnyHandle,
} from './buffers.ts';
import { evaluate } from './evaluate.ts';
import { factsOf, isObject, isValue, withFacts } from './facts.ts';
import { setItem, setMember } from './locals.ts';
import { describe } from './numbers.ts';
import { binary, unary } from './operators.ts';
import type { Session } from './session.ts';
import type { Place } from './slot.ts';
import { lookUp } from './tables.ts';
import { converters } from './typed-arrays.ts';

const isIndex = (key: unknown): boolean => typeof key === 'number' || isValue(key);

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
    if (isIndex(key)) return readElement(given, key);
    if (key === 'length') return lengthOf(given);
  }
  if (isValue(given) && typeof key === 'string') return laneOf(given, key);
  const object = isIndex(key) ? itemsOf(given) : given;
  if (isValue(object)) fail(`${describe(object)} has no elements`);
  if (!isValue(key)) return (object as Record<string, unknown>)[key as string];
  if (!Array.isArray(object) && !ArrayBuffer.isView(object))
    fail(`a kernel value can index a buffer, an array or a vector, but not ${describe(object)}`);
  return lookUp(object as unknown[], indexOf(key));
}

export function assignMember(session: Session, given: unknown, key: unknown, raw: unknown): void {
  if (given instanceof Handle && isIndex(key)) return writeElement(given, key, raw);
  if (isValue(given))
    fail('a vector cannot be changed in place. Make a new one, as in v = f32x3(x, v.y, v.z)');
  const object = (isIndex(key) ? itemsOf(given) : given) as Record<string, unknown>;
  const value = isObject(object) && isIndex(key) ? (converters.get(object)?.(raw) ?? raw) : raw;
  const write = writers.get(object);
  if (isValue(key)) {
    if (!Array.isArray(object) && !ArrayBuffer.isView(object))
      fail(`a kernel value can index a buffer or an array, but not ${describe(object)}`);
    if (!write) {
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
  write?.(key as string, value);
  setMember(session, object, key as string, value);
}

export class Member implements Place {
  readonly session: Session;
  readonly object: unknown;
  readonly key: unknown;

  constructor(session: Session, object: unknown, key: unknown) {
    this.session = session;
    this.object = object;
    this.key = key;
  }

  get value(): unknown {
    return getMember(this.object, this.key);
  }

  set value(value: unknown) {
    assignMember(this.session, this.object, this.key, value);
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
  const old = isStep ? unary('+', place.value) : place.value;
  const next = (place.value = binary(operator, old, right()));
  return gives === 'old' ? old : next;
}
