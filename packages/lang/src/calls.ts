/** Calls from marked code: to marked code, to the builder, and to JavaScript that knows no kernels. */
import { fail, GridView, isCompound, isType, isUntransformed, UNTRANSFORMED } from '@isobit/ir';
import { callOnCollection, holdsValues, isCollection, type Callable } from './collections.ts';
import { evaluate } from './evaluate.ts';
import { isValue } from './facts.ts';
import { hasMembers } from './layout.ts';
import { isLifted, liftType, wholeNumbers } from './lift.ts';
import { own, ownDeeply } from './locals.ts';
import { loweringOf } from './math.ts';
import { assignMember } from './members.ts';
import { describe } from './numbers.ts';
import { owners } from './ownership.ts';
import type { Session } from './session.ts';
import { isTypedArrayClass, madeLike, NO_ARRAY_BUFFERS, standIn } from './typed-arrays.ts';
import { callUnknown } from './unknown-calls.ts';

const MAKERS = new Set<unknown>([
  Array,
  Array.from,
  Array.of,
  Object.create,
  Object.entries,
  Object.fromEntries,
  Object.keys,
  Object.values,
]);

const checked = new WeakSet<object>();

/** A method of a kernel value takes its own type, where the rest of the builder converts. */
let isInMethod = false;
export const keepsTypes = (): boolean => isInMethod;

export function call(
  session: Session,
  receiver: unknown,
  given: unknown,
  args: unknown[],
  isDropped = false,
): unknown {
  if (typeof given !== 'function') throw new TypeError(`${describe(given)} is not a function`);
  const callee = given as Callable;
  if (given === Function.prototype.call)
    return call(session, args[0], receiver, args.slice(1), isDropped);
  if (given === Function.prototype.apply)
    return call(session, args[0], receiver, Array.from((args[1] ?? []) as unknown[]), isDropped);
  const lowering = loweringOf(callee);
  if (lowering) return args.some(isValue) ? evaluate(() => lowering(...args)) : callee(...args);
  if (!session.trace)
    return isValue(receiver)
      ? evaluate(() => callee.apply(receiver, args))
      : callee.apply(receiver, args);

  refuseHostOnly(receiver, callee, args);
  refuseKernelLength(callee, args);
  const [{ site, place, results }, wasInMethod] = [session, isInMethod];
  session.results = undefined;
  session.site = site.child(place);
  isInMethod = isValue(receiver);
  try {
    // `map(Math.abs)` and `map(f32)` are calls too.
    const passed = args.map((arg) => (typeof arg === 'function' ? (loweringOf(arg) ?? arg) : arg));
    if (
      isCollection(receiver) &&
      !Object.hasOwn(receiver, callee.name) &&
      callee === Reflect.get(receiver, callee.name)
    )
      return callOnCollection(session, receiver, callee, passed);
    if (isTypedArrayClass(receiver) && /^(?:from|of)$/.test(callee.name)) {
      const items = (Array[callee.name as 'of'] as Callable)(...passed);
      return construct(session, receiver, [items]);
    }
    if (callee.name === 'structuredClone' && holdsValues(args[0]))
      return ownDeeply(session, cloned(args[0]));
    if (MAKERS.has(callee)) return own(session, callee.apply(receiver, passed));
    if (given === Object.assign) return assignAll(session, args);
    // The builder's own `f32` would not know a `wide` from an `i32`.
    if ('type' in callee && isType(callee.type)) return liftType<Callable>(callee.type)(...args);
    if (isLifted(callee) || isCompound(callee) || given === Array.isArray)
      return ownDeeply(session, callee(...args));
    return callUnknown(
      session,
      receiver,
      callee,
      receiver instanceof GridView ? gridArguments(callee, args) : args,
      isDropped,
    );
  } catch (error) {
    // The builder's advice is to mark the function, which JavaScript's own cannot be.
    const isNative = /\[native code\]/.test(String(callee)) && !callee.name.startsWith('bound ');
    const hasCallback = args.some((arg) => typeof arg === 'function');
    if (!isNative || hasCallback || !String(error).includes("with 'use kernel' (")) throw error;
    session.place = place;
    return fail(
      `${callee.name}() runs in JavaScript, while the kernel is built, so it cannot read a kernel value. Write a loop, or index an array`,
    );
  } finally {
    [session.site, session.results, isInMethod] = [site, results, wasInMethod];
  }
}

function cloned(given: unknown): unknown {
  if (!hasMembers(given)) return given;
  if (Array.isArray(given)) return madeLike(given, given.map(cloned));
  return Object.fromEntries(Object.entries(given).map(([key, member]) => [key, cloned(member)]));
}

function refuseKernelLength(maker: unknown, [first, ...others]: unknown[]): void {
  const takesLength = (maker === Array && others.length === 0) || isTypedArrayClass(maker);
  if (isValue(maker === Array.from ? (first as unknown[])?.length : takesLength && first))
    fail(
      "an array's length must be known while the kernel is built. Give it the most that it needs, and keep a count",
    );
}

function gridArguments({ name }: Callable, args: unknown[]): unknown[] {
  const position = name === 'put' || name === 'emit' ? args.length - 1 : args.length;
  return args.map((arg, k) => (k < position ? wholeNumbers(arg) : arg));
}

function refuseHostOnly(receiver: unknown, callee: Callable, args: unknown[]): void {
  if (callee === Math.random)
    fail(
      'Math.random() would run once, while the kernel is built. Use unitFloat(philox(counter, key))',
    );
  if (callee === Object.is && args.some(isValue))
    fail('Object.is() cannot read a kernel value. Use ===');
  if (receiver === console && args.some(isValue))
    fail('the console has no kernel values to show while the kernel is built. Use print()');
  if (checked.has(callee)) return;
  if (isUntransformed(String(callee))) fail(`${callee.name || 'this function'} ${UNTRANSFORMED}`);
  checked.add(callee);
}

function assignAll(session: Session, [target, ...sources]: unknown[]): unknown {
  for (const [key, value] of sources.flatMap((source) => Object.entries(source ?? {})))
    assignMember(session, target, key, value);
  return target;
}

export function construct(session: Session, given: unknown, args: unknown[]): unknown {
  const Class = given as new (...args: unknown[]) => object;
  if (session.trace) refuseKernelLength(given, args);
  if (!session.trace || !isTypedArrayClass(given)) return own(session, new Class(...args));
  const [source] = args;
  if (Array.isArray(source) && source.some(isValue)) return own(session, standIn(given, source));
  const made = own(session, new Class(...args));
  const owner = owners.get(made)!;
  if (!owner.isReplaced) return made;
  if (source instanceof ArrayBuffer) fail(NO_ARRAY_BUFFERS);
  return own(session, standIn(given, typeof source === 'number' ? source : made), owner);
}
