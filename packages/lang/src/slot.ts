import { fail, variable, type Type, type Value, type Variable } from '@isobit/ir';
import { isValue } from './facts.ts';
import { Layout } from './layout.ts';
import { keepIn, share, type Owner } from './ownership.ts';
import { changeHost, currentSession, type Region, type Session } from './session.ts';

/** What an assignment assigns to. */
export interface Place {
  value: unknown;
}

export function assignOutside(
  session: Session,
  what: string,
  value: unknown,
  undo: () => void,
): void {
  if (session.trace && isValue(value) && 'id' in value.operand()) {
    fail(
      `${what} is from outside the kernel, so it cannot hold a kernel value. Declare or copy it in the kernel, or write to an output`,
    );
  }
  changeHost(session, what, undo);
}

/**
 * A `let`, or a member of a local object. It holds a JavaScript value like any other until a
 * kernel's branch or loop changes it, and from then on it is in variables.
 */
export class Slot implements Place {
  readonly #owner: Owner;
  readonly #key: string;
  /** The last value given, which holds for as long as its region is open. */
  #latest: unknown;
  #region: Region | undefined;
  /** What the variables start with. */
  #initial: unknown;
  #variables: Variable<Type>[] | undefined;
  /** Each time it leaves its variables, its next ones may have other types. */
  #epoch = 0;

  constructor(owner: Owner, key: string, value: unknown) {
    this.#owner = owner;
    this.#key = key;
    this.#latest = this.#initial = value;
  }

  get #layout(): Layout {
    const [{ layouts }, key] = [this.#owner.plan, `${this.#epoch} ${this.#key}`];
    if (!layouts.has(key)) layouts.set(key, new Layout(true));
    return layouts.get(key)!;
  }

  get value(): unknown {
    const isKnown =
      !this.#variables || (this.#region && this.#owner.session.isWithin(this.#region));
    return isKnown ? this.#latest : this.#layout.join(this.#variables!.map((each) => each.get()));
  }

  set value(value: unknown) {
    const [session, owner, earlier] = [currentSession(), this.#owner, this.#latest];
    if (!owner.isOwnedBy(session))
      assignOutside(
        session,
        'this variable',
        value,
        () => (this.#latest = this.#initial = earlier),
      );
    else if (session.trace && owner.isChangedConditionally()) {
      this.store(value);
      return;
    } else if (session.trace) keepIn(owner, value);
    if (this.#variables) this.#epoch++;
    this.#variables = undefined;
    this.#latest = this.#initial = value;
  }

  /** Sets it for the invocations that get here. A function's result is read only at its end. */
  store(value: unknown, isReadAgain = true): void {
    const [{ session }, layout] = [this.#owner, this.#layout];
    const isChanged = layout.absorb(value);
    if (isChanged && this.#variables) session.isStale = true;
    if (isChanged || !this.#variables) this.#declare();
    const leaves = layout.split(value);
    // In an attempt that is stale already, a type may have been settled since they were declared.
    if (leaves.some(({ type }, k) => type !== this.#variables![k].type)) this.#declare();
    leaves.forEach((leaf, k) => this.#variables![k].set(leaf));
    if (!isReadAgain) return;
    share(value);
    this.#owner.carry(this.#key);
    [this.#latest, this.#region] = [value, session.region];
  }

  /** Before a loop that changes it. */
  prepare(): void {
    if (!this.#variables) this.#declare();
    this.#region = undefined;
  }

  #declare(): void {
    const [{ session, region }, layout] = [this.#owner, this.#layout];
    this.#variables = session.inside(region, () => {
      layout.absorb(this.#initial);
      return layout
        .split(this.#initial)
        .map((leaf: Value) => variable(leaf, /^\D/.test(this.#key) ? this.#key : undefined));
    });
    share(this.#initial);
  }
}
