/** Making and changing variables, objects and arrays. */
import { fail, localArray, range, withScalar, type Value, type Writable } from '@isobit/ir';
import { factsOf, isObject, isValue, type Word } from './facts.ts';
import { adoptCopy, hasMembers, isCopy, Layout, UNSET, VIEW } from './layout.ts';
import { EVERY_ITEM, keepIn, Owner, owners, ownersIn, share } from './ownership.ts';
import { ONCE, restart, type Session } from './session.ts';
import { assignOutside, Slot } from './slot.ts';

export function cell(session: Session, value: unknown, name = ''): Slot {
  const owner = new Owner(session);
  const slot = new Slot(owner, name, value);
  owner.prepare = () => slot.prepare();
  return slot;
}

/** What an object has beyond its plain members. */
interface Local {
  readonly slots: Map<string, Slot>;
  memory?: ArrayInMemory;
}

const locals = new WeakMap<object, Local>();

/** Takes a new object as the kernel's own. */
export function own<T>(session: Session, made: T, earlier?: Owner): T {
  if (!session.trace || !isObject(made) || isValue(made) || owners.has(made)) return made;
  const owner = earlier ?? new Owner(session);
  owner.prepare = (key) =>
    key === EVERY_ITEM || (isLong(made) && owner.isIndexed)
      ? void memoryOf(made, owner)
      : slotOf(made, owner, key).prepare();
  owners.set(made, owner);
  return made;
}

export function ownDeeply<T>(session: Session, made: T, depth = 0): T {
  if (!hasMembers(made) || owners.has(made) || VIEW in made || depth > 8) return made;
  adoptCopy(own(session, made));
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(made)))
    ownDeeply(session, value, depth + 1);
  return made;
}

/** A choice among objects that were made for it, after `serial`, is as good as any of them. */
export function claimResult(
  session: Session,
  chosen: unknown,
  among: readonly unknown[],
  serial: number,
): unknown {
  const isFresh = (each: unknown): boolean =>
    !hasMembers(each) ||
    (owners.has(each) && [...ownersIn(each)].every((owner) => owner.serial >= serial));
  if (among.every(isFresh)) return ownDeeply(session, chosen);
  among.forEach(share);
  return chosen;
}

function localOf(object: object): Local {
  if (!locals.has(object)) locals.set(object, { slots: new Map() });
  return locals.get(object)!;
}

function route(
  object: object,
  key: PropertyKey,
  get: () => unknown,
  set: (value: unknown) => void,
): void {
  Object.defineProperty(object, key, { get, set, enumerable: true, configurable: true });
}

/** Native code such as `map` and spreading sees the slot too. */
function slotOf(object: Record<string, unknown>, owner: Owner, key: string): Slot {
  const { slots } = localOf(object);
  // An array may have lost the item, and been given another in its place.
  if (!slots.has(key) || !Object.getOwnPropertyDescriptor(object, key)?.get) {
    const slot = new Slot(owner, key, object[key]);
    slots.set(key, slot);
    route(
      object,
      key,
      () => slot.value,
      (value) => (slot.value = value),
    );
  }
  return slots.get(key)!;
}

/** A long array that is written at a kernel index. It is a local array for each of its leaves. */
class ArrayInMemory {
  readonly #owner: Owner;
  readonly #layout: Layout;
  readonly #types: Value['type'][];
  readonly #arrays: Writable<'u32'>[];

  constructor(items: readonly unknown[], owner: Owner) {
    const { layouts } = owner.plan;
    if (!layouts.has(EVERY_ITEM)) layouts.set(EVERY_ITEM, new Layout(true));
    const layout = layouts.get(EVERY_ITEM)!;
    const initial = Array.from(items, (item) => item ?? UNSET);
    for (const item of initial) layout.absorb(item);
    this.#owner = owner;
    this.#layout = layout;
    this.#types = layout.split(initial[0]).map(({ type }) => type);
    this.#arrays = this.#types.map((type) =>
      localArray((type.startsWith('bool') ? withScalar(type, 'u32') : type) as 'u32', items.length),
    );
    if (initial.some((item) => item !== initial[0]))
      initial.forEach((item, k) => this.#put(k, item));
    else range(0, items.length, (k) => this.#put(k, initial[0]));
  }

  at(index: Word | number): unknown {
    const leaves = this.#arrays.map((array, k) => array.at(index).to(this.#types[k] as 'u32'));
    return this.#layout.join(leaves);
  }

  put(index: Word | number, value: unknown): void {
    const { session } = this.#owner;
    if (this.#layout.absorb(value)) restart(session);
    share(value);
    this.#owner.carry(EVERY_ITEM);
    this.#put(index, value);
  }

  #put(index: Word | number, value: unknown): void {
    this.#layout.split(value).forEach((leaf, k) => {
      const array = this.#arrays[k];
      array.put(index, (leaf as Word).to(array.type));
    });
  }
}

function memoryOf(array: object, owner: Owner): ArrayInMemory {
  const local = localOf(array);
  if (local.memory) return local.memory;
  const items = array as unknown[];
  const memory = owner.session.inside(owner.region, () => new ArrayInMemory(items, owner));
  for (const k of items.keys())
    route(
      items,
      k,
      () => memory.at(k),
      (value) => memory.put(k, value),
    );
  return (local.memory = memory);
}

export const memoryHolding = (array: object): ArrayInMemory | undefined =>
  locals.get(array)?.memory;

/** Up to this length, choosing among variables is quicker than memory. */
const LONGEST_IN_VARIABLES = 8;

const isLong = (array: unknown): array is unknown[] =>
  Array.isArray(array) && array.length > LONGEST_IN_VARIABLES;

/** The owner of an object that is about to change, unless it is from outside the kernel. */
export function ownerToChange(session: Session, object: object): Owner | undefined {
  const owner = owners.get(object);
  if ((isObject(object) && isCopy(object)) || owner?.isShared) {
    fail(
      'a kernel value chose between this object and another, so a change would reach only one of them. Make a new one, as in p = { ...p, x }',
    );
  }
  return owner?.isOwnedBy(session) ? owner : undefined;
}

/** A typed array cannot hold kernel values, so the next attempt makes a plain array in its place. */
function replaceTypedArray(session: Session, owner: Owner): never {
  if (owner.plan.isReplaced)
    fail(
      'a kernel can change a typed array only if it made it with new. Copy it, as in new Float32Array(array)',
    );
  owner.plan.isReplaced = true;
  return restart(session);
}

export function setMember(
  session: Session,
  object: Record<string, unknown>,
  key: string,
  value: unknown,
): void {
  const owner = session.trace && ownerToChange(session, object);
  if (!owner) {
    const [earlier, wasThere] = [object[key], key in Object(object)];
    const undo = (): unknown =>
      wasThere ? (object[key] = earlier) : Reflect.deleteProperty(object, key);
    const length = Array.isArray(object) ? object.length : undefined;
    assignOutside(session, 'this object', value, () => {
      undo();
      if (length !== undefined) object.length = length;
    });
  } else if (owner.isChangedConditionally()) {
    if (ArrayBuffer.isView(object)) replaceTypedArray(session, owner);
    if (Array.isArray(object) && !(Number(key) < object.length)) refuseResizing();
    const isAccessor = !Object.hasOwn(object, key) && key in object;
    if (isLong(object) && owner.isIndexed) memoryOf(object, owner);
    else if (!isAccessor) slotOf(object, owner, String(key));
  } else {
    if (ArrayBuffer.isView(object) && isValue(value)) replaceTypedArray(session, owner);
    if (Array.isArray(object) && !(Number(key) < object.length)) resize(session, object);
    keepIn(owner, value);
  }
  object[key] = value;
}

/** Allows an array's length to change, where no kernel value decides on that. */
export function resize(session: Session, array: object): void {
  if (memoryHolding(array))
    fail(
      'an array that is written at a kernel index cannot grow or shrink afterwards. Give it its full length first',
    );
  session.resizes++;
}

export function refuseResizing(): never {
  return fail(
    `an array cannot grow or shrink under a kernel condition or loop. ${ONCE}. Give it its full length, as in new Array(8).fill(0), and keep a count`,
  );
}

/** `array[index] = value`, where `index` is a kernel value. Out of range, nothing happens. */
export function setItem(
  session: Session,
  array: unknown[],
  index: Word,
  value: unknown,
  setIf: (isChosen: Value<'bool'>, key: number) => void,
): void {
  const owner = ownerToChange(session, array);
  if (!owner)
    fail(
      'this array is from outside the kernel, which cannot write to it. Copy it, as in [...array], or use an output',
    );
  if (ArrayBuffer.isView(array)) replaceTypedArray(session, owner);
  if (array.length <= (factsOf(index).from ?? 0)) refuseResizing();
  if (array.length <= LONGEST_IN_VARIABLES)
    return [...array.keys()].forEach((k) => setIf(index.eq(k), k));
  if (!owner.isIndexed) {
    owner.plan.isIndexed = true;
    if (locals.get(array)?.slots.size) restart(session);
  }
  owner.isChangedConditionally();
  memoryOf(array, owner).put(index, value);
}
