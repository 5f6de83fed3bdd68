/**
 * A struct that is read from memory is an object, as in JavaScript. Assigning a member changes the
 * memory and every other object that stands for that element, until the element is replaced.
 */
import { coerce, FixedArray, isConstant, Matrix } from '@isobit/ir';
import { branch, choose } from './branches.ts';
import { isValue, withMoreFacts, type Flag, type Word } from './facts.ts';
import { and, not } from './flags.ts';
import { hasMembers, isCopy } from './layout.ts';
import { cell, ownDeeply, setMember } from './locals.ts';
import { owners } from './ownership.ts';
import { currentSession, type Region, type Session } from './session.ts';
import type { Place } from './slot.ts';
import { store } from './storing.ts';

type Members = Record<string, unknown>;

interface Address {
  readonly memory: object;
  readonly index: Word;
}

interface Element extends Address {
  /** Stores the members that `part` has. */
  readonly write: (part: unknown) => void;
}

/** An element's struct, or a struct or array within it. */
interface Part {
  readonly element: Element;
  readonly path: readonly string[];
  /** Makes what is stored for the whole element, from what is stored for this part. */
  readonly wrap: (part: unknown) => unknown;
  /** Whether the memory still has it, for a part that is held. */
  isCurrent?: Place;
}

const parts = new WeakMap<object, Part>();

/** For each memory, the parts that the code may have given a name to. */
const held = new WeakMap<object, Map<Members, Region>>();

const membersOf = (whole: unknown): Members =>
  (whole instanceof FixedArray
    ? whole.items
    : whole instanceof Matrix
      ? whole.columns
      : whole) as Members;

export const isInMemory = (object: object): boolean => parts.has(object);

/** What is stored for the whole element to set one member. The others are left out. */
function alone(members: Members, key: string, value: unknown): unknown {
  const blank = Array.isArray(members) ? Object.assign([], { length: members.length }) : {};
  return parts.get(members)!.wrap(Object.assign(blank, { [key]: value }));
}

function connectPart(whole: unknown, part: Part): void {
  if (!hasMembers(whole)) return;
  const members = membersOf(whole);
  parts.set(members, part);
  for (const [key, member] of Object.entries(members)) connectMember(members, key, member);
}

function connectMember(members: Members, key: string, member: unknown): void {
  const { element, path } = parts.get(members)!;
  connectPart(member, { element, path: [...path, key], wrap: (v) => alone(members, key, v) });
}

export function connect(whole: unknown, element: Element): void {
  connectPart(whole, { element, path: [], wrap: (part) => part });
}

/** Notes that `given` may outlast its expression, unlike the `balls[i]` of `balls[i].place`. */
export function hold<T>(given: T): T {
  const members = membersOf(given);
  const part = parts.get(members);
  if (!part || part.isCurrent) return given;
  const [session, { memory }] = [currentSession(), part.element];
  part.isCurrent = cell(session, true);
  if (!held.has(memory)) held.set(memory, new Map());
  held.get(memory)!.set(members, session.region);
  Object.values(members).forEach(hold);
  return given;
}

function isSame(a: Word, b: Word): Flag {
  const [x, y] = [a.operand(), b.operand()];
  if (isConstant(x) && isConstant(y)) return x.bits[0] === y.bits[0];
  return (!isConstant(x) && !isConstant(y) && x.id === y.id) || a.eq(b);
}

/** The held parts of `memory` that this line can see. */
function heldIn(session: Session, memory: object): [Members, Part][] {
  return [...(held.get(memory) ?? [])]
    .filter(([, region]) => session.isWithin(region))
    .map(([members]) => [members, parts.get(members)!]);
}

/** The objects for what was at `path` keep their contents, and no longer stand for the memory. */
function release({ memory, index }: Address, path: readonly string[], happens: Flag): void {
  for (const [, part] of heldIn(currentSession(), memory)) {
    if (!path.every((key, k) => part.path[k] === key)) continue;
    const isReplaced = and(happens, isSame(index, part.element.index));
    if (isReplaced !== false)
      part.isCurrent!.value = and(part.isCurrent!.value as Flag, not(isReplaced));
  }
}

/** After `value` has been stored as a whole element. One that is put back is not replaced. */
export function replace(address: Address, value: unknown): void {
  const part = parts.get(membersOf(value));
  const isPutBack =
    part?.element.memory === address.memory &&
    and((part.isCurrent?.value ?? true) as Flag, isSame(address.index, part.element.index));
  release(address, [], not(isPutBack));
}

/** `value` as it would be read back from the place that has `old`. */
function asStored(old: unknown, value: unknown): unknown {
  if (isValue(old)) {
    let stored = value;
    store(() => (stored = coerce(old.type, value as Word)));
    return withMoreFacts(stored as Word, { isWeak: false, origins: undefined });
  }
  if (!hasMembers(old)) return value;
  const [before, after] = [membersOf(old), membersOf(value)];
  const members = Object.entries(before).map(
    ([key, member]) => [key, key in after ? asStored(member, after[key]) : member] as const,
  );
  if (old === before) return Object.fromEntries(members);
  return new (old.constructor as new (items: unknown[]) => object)(members.map(([, each]) => each));
}

/** `members[key] = given`, for an object that `isInMemory`. */
export function setInMemory(session: Session, members: Members, key: string, given: unknown): void {
  const { element, path, isCurrent } = parts.get(members)!;
  const happens = (isCurrent?.value ?? true) as Flag;
  branch(session, happens, () => void element.write(alone(members, key, given)));
  const old = members[key];
  if (hasMembers(old)) release(element, [...path, key], happens);
  const value = ownDeeply(session, asStored(old, given));

  for (const [other, part] of heldIn(session, element.memory)) {
    if (other === members || part.path.join() !== path.join()) continue;
    if (isCopy(other) || owners.get(other)?.isShared) continue;
    const isAlias = and(
      and(happens, part.isCurrent!.value as Flag),
      isSame(element.index, part.element.index),
    );
    if (isAlias === false) continue;
    const next = choose(
      session,
      isAlias,
      () => value,
      () => other[key],
    );
    setMember(session, other, key, next);
  }
  connectMember(members, key, value);
  setMember(session, members, key, isCurrent ? hold(value) : value);
}
