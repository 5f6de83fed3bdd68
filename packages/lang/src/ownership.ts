/** The variables, objects and arrays that marked code makes, and which a kernel may so change. */
import { hasMembers, type Layout } from './layout.ts';
import type { Carried } from './plans.ts';
import type { Region, Session, Visit } from './session.ts';

/** The key under which a whole array is changed. */
export const EVERY_ITEM = '*';

interface OwnerPlan {
  /** Its owner in the attempt that is running. */
  owner: Owner;
  readonly layouts: Map<string, Layout>;
  readonly carried: Map<string, Carried>;
  /** It is an array that is written at a kernel index. */
  isIndexed?: boolean;
  /** It is a typed array that has to hold kernel values. */
  isReplaced?: boolean;
}

export class Owner {
  readonly session: Session;
  readonly attempt: number;
  /** Where its contents are valid, and its variables are declared. */
  region: Region;
  /** It does not outlive the targets that began before this. */
  serial: number;
  /** A kernel value may have chosen it, so a change would not show in the copy. */
  isShared = false;
  /** Moves a member into a variable. */
  prepare: (key: string) => void = () => {};
  readonly #visit: Visit | undefined;

  constructor(session: Session) {
    this.session = session;
    this.attempt = session.attempt;
    this.region = session.region;
    this.serial = session.serial++;
    this.#visit = session.trace && session.visit('made');
    const plan = this.#visit?.plan<OwnerPlan>();
    if (plan) plan.owner = this;
  }

  get plan(): OwnerPlan {
    return this.#visit!.plan<OwnerPlan>(() => ({
      owner: this,
      layouts: new Map(),
      carried: new Map(),
    }));
  }

  get isIndexed(): boolean {
    return this.#visit?.plan<OwnerPlan>()?.isIndexed === true;
  }

  get isReplaced(): boolean {
    return this.#visit?.plan<OwnerPlan>()?.isReplaced === true;
  }

  isOwnedBy(session: Session): boolean {
    return this.session === session && this.attempt === session.attempt;
  }

  /**
   * Whether a change here would happen for only some of the invocations that can see it. After an
   * early `return`, what is local to that function can still be changed for all.
   */
  isChangedConditionally(): boolean {
    const { session } = this;
    while (!session.isWithin(this.region) && this.region.parent) this.region = this.region.parent;
    const regions = session.regionsWithin(this.region);
    if (regions.some(({ guard }) => !guard || guard.target.serial > this.serial)) return true;
    this.region = session.region;
    return false;
  }

  /** Tells the loops around this line that they change the member `key`. */
  carry(key: string): void {
    const { session, plan } = this;
    let carried = plan.carried.get(key);
    if (!carried) {
      const prepare = (): void => {
        const { owner } = plan;
        if (owner.isOwnedBy(session) && session.isWithin(owner.region)) owner.prepare(key);
      };
      plan.carried.set(key, (carried = { prepare }));
    }
    for (const { loop } of session.regionsWithin(this.region)) {
      if (!loop || loop.plan.carried.has(carried)) continue;
      loop.plan.carried.add(carried);
      session.isStale = true;
    }
  }
}

export const owners = new WeakMap<object, Owner>();

/** The owners of an object and of those within it. */
export function ownersIn(given: unknown, found = new Set<Owner>()): Set<Owner> {
  const owner = hasMembers(given) && owners.get(given);
  if (!owner || found.has(owner)) return found;
  found.add(owner);
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(given)))
    ownersIn(value, found);
  return found;
}

/** `value` has been put in `holder`, and so lives as long. */
export function keepIn(holder: Owner, value: unknown): void {
  for (const owner of ownersIn(value)) owner.serial = Math.min(owner.serial, holder.serial);
}

export function share(value: unknown): void {
  for (const owner of ownersIn(value)) owner.isShared = true;
}
