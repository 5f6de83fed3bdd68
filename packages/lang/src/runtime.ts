/** What transformed code calls. The first argument of each is the user's `line:column`. */
import { fail, FixedArray, Handle, isTracing, KernelError } from '@isobit/ir';
import { branch, cases, choose, logical, present, type Case } from './branches.ts';
import { call, construct } from './calls.ts';
import { hold } from './elements.ts';
import { isValue, withKnownLanes } from './facts.ts';
import { returns, run } from './functions.ts';
import { jump, within, type Body } from './jumps.ts';
import { at } from './language.ts';
import { cell, own, ownerToChange } from './locals.ts';
import { count, iterate, loop, type CountedLoop, type Loop } from './loops.ts';
import { getMember, itemsOf, Member, update, type Gives } from './members.ts';
import { truthOf } from './numbers.ts';
import { binary, exists, isTypeOf, mayBeUndefined, NO_STRINGS, unary } from './operators.ts';
import { changeHost, ONCE, RESTART, type Session } from './session.ts';
import { assignOutside, type Place } from './slot.ts';

type Lazy = () => unknown;
type Labels = readonly string[];

/** Only `...rest` asks for more. */
const MOST_DESTRUCTURED = 256;

function each(
  session: Session,
  labels: Labels,
  given: unknown,
  body: (item: unknown) => boolean,
): boolean {
  const items = itemsOf(given);
  if (!Array.isArray(items) && !ArrayBuffer.isView(items) && !(items instanceof Handle))
    return iterate(session, labels, items as Iterable<unknown>, body);
  return count(session, labels, {
    cells: [cell(session, 0)],
    comparison: '<',
    bound: () => getMember(items, 'length'),
    direction: '+',
    step: () => 1,
    body: (index) => body(present(hold(getMember(items, index.value)))),
  });
}

function method(
  place: string,
  object: unknown,
  key: unknown,
  args: unknown[],
  isDropped?: boolean,
): unknown {
  const session = at(place);
  if (object instanceof FixedArray && !((key as string) in object))
    return method(place, object.items, key, args, isDropped);
  if (object instanceof Handle && key === 'at' && key in object && args.length === 1) {
    if (typeof args[0] === 'number' && args[0] < 0)
      fail(
        'at() does not count from the end of a buffer. Write x[x.length - 1], or x[k] to read zero',
      );
    return hold(getMember(object, args[0]));
  }
  const callee = getMember(object, key);
  if (callee === undefined && object instanceof Handle)
    fail(`a buffer has no ${String(key)}(). Write a loop over its length`);
  if (typeof callee !== 'function' && isValue(object))
    fail(
      `a kernel ${object.type} has no ${String(key)}(). Use operators, Math or the functions of isobit/lang`,
    );
  return call(session, object, callee, args, isDropped);
}

/** A pattern reads items and members without the transform's help. */
function destructurable(given: unknown): unknown {
  if (!(given instanceof Handle)) return withKnownLanes(given);
  return {
    length: getMember(given, 'length'),
    *[Symbol.iterator]() {
      for (let k = 0; k < MOST_DESTRUCTURED; k++) yield hold(getMember(given, k));
      fail('a buffer cannot be copied into an array. Write a loop over its length');
    },
  };
}

const runtime = {
  run: (place: string, file: string, body: Body) => run(at(place), file, body),
  returns: (place: string, value: unknown) => returns(at(place), value),
  text(place: string, value: unknown): unknown {
    at(place);
    return isValue(value) && isTracing() ? fail(NO_STRINGS) : value;
  },
  destructured: (place: string, value: unknown) => (at(place), destructurable(value)),

  binary: (place: string, operator: string, a: unknown, b: unknown) => (
    at(place),
    binary(operator, a, b)
  ),
  unary: (place: string, operator: string, a: unknown) => (at(place), unary(operator, a)),
  /** JavaScript has applied the default already, unless a kernel value decides on that. */
  defaulted(place: string, value: unknown, fallback: Lazy): unknown {
    const session = at(place);
    if (value === undefined || !mayBeUndefined(value)) return value;
    return logical(session, '??', value, fallback);
  },
  isTypeOf: (place: string, value: unknown, type: string) => (at(place), isTypeOf(value, type)),
  truth: (place: string, value: unknown) => (at(place), truthOf(value)),
  choose: (place: string, test: unknown, accept: Lazy, reject: Lazy) =>
    choose(at(place), test, accept, reject),
  logical: (place: string, operator: string, left: unknown, right: Lazy) =>
    logical(at(place), operator, left, right),
  logicalEffect: (place: string, operator: string, left: unknown, right: Lazy) =>
    logical(at(place), operator, left, right, true),
  optional: (place: string, object: unknown, rest: (object: unknown) => unknown) =>
    choose(
      at(place),
      exists(object),
      () => rest(present(object)),
      () => undefined,
    ),

  cell: (place: string, name: string, value?: unknown) => cell(at(place), value, name),
  own: (place: string, made: object) => own(at(place), made),
  get: (place: string, object: unknown, key: unknown) => (at(place), hold(getMember(object, key))),
  /** The same, where only a member of the result is used. */
  through: (place: string, object: unknown, key: unknown) => (at(place), getMember(object, key)),
  member: (place: string, object: unknown, key: unknown) => new Member(at(place), object, key),
  memberOf: (place: string, holder: Place, key: Lazy) =>
    new Member(at(place), holder.value, key(), holder),
  outer: (place: string, name: string, get: Lazy, set: (value: unknown) => void): Place => ({
    get value() {
      return get();
    },
    set value(value) {
      const earlier = get();
      assignOutside(at(place), `"${name}"`, value, () => set(earlier));
      set(value);
    },
  }),
  assign: (place: string, target: Place, value: unknown) => (at(place), (target.value = value)),
  update: (
    place: string,
    target: Place,
    operator: string,
    operand: Lazy,
    gives: Gives,
    isStep?: boolean,
  ) => update(at(place), target, operator, operand, gives, isStep),
  remove(place: string, object: Record<string, unknown>, key: string): boolean {
    const session = at(place);
    const [owner, earlier] = [session.trace && ownerToChange(session, object), object[key]];
    if (!owner) changeHost(session, 'this object', () => (object[key] = earlier));
    else if (owner.isChangedConditionally())
      fail(
        `a member cannot be deleted under a kernel condition or loop. ${ONCE}. Set it to undefined`,
      );
    return delete object[key];
  },

  call: (place: string, callee: unknown, args: unknown[], isDropped?: boolean) =>
    call(at(place), undefined, callee, args, isDropped),
  method,
  optionalMethod: (
    place: string,
    object: unknown,
    key: unknown,
    args: unknown[],
    isDropped?: boolean,
  ) => (getMember(object, key) ?? undefined) && method(place, object, key, args, isDropped),
  construct: (place: string, Class: unknown, args: unknown[]) => construct(at(place), Class, args),

  branch: (place: string, test: unknown, accept: Body, reject?: Body) =>
    branch(at(place), test, accept, reject),
  cases: (place: string, subject: unknown, all: readonly Case[]) => cases(at(place), subject, all),
  loop: (place: string, labels: Labels, parts: Loop) => loop(at(place), labels, parts),
  count: (place: string, labels: Labels, parts: CountedLoop) => count(at(place), labels, parts),
  each: (place: string, labels: Labels, items: unknown, body: (item: unknown) => boolean) =>
    each(at(place), labels, items, body),
  keys(place: string, object: object): string[] {
    at(place);
    if (object instanceof Handle || isValue(object))
      fail('for…in gives strings. Use for…of, or a counter');
    const keys: string[] = [];
    for (const key in object) keys.push(key);
    return keys;
  },
  labelled: (place: string, labels: Labels, body: Body) =>
    within(at(place), { kind: 'break', labels, needsLabel: true }, body),
  jumps(place: string, kind: 'break' | 'continue', label: string | undefined): true {
    const session = at(place);
    const target = session.targets.findLast(
      ({ labels, needsLabel, kind: taken }) =>
        taken === kind && (label ? labels.includes(label) : !needsLabel),
    );
    return jump(session, target!);
  },

  throws(place: string, error: unknown): unknown {
    if (!at(place).isConditional) return error;
    return fail(
      `a kernel cannot throw, and this is thrown under a kernel condition or loop: ${error}. Use assert()`,
    );
  },
  /** What stops a kernel from being built is not the user's to catch. */
  caught(place: string, error: unknown): void {
    const { trace, isBroken } = at(place);
    if (trace && (error === RESTART || error instanceof KernelError || isBroken)) throw error;
  },
};

/** For transformed code only. It may change with any release. */
export const $runtime: object = runtime;
