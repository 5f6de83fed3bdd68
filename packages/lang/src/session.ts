/**
 * The state of the marked code in one kernel or function. That code runs once for each attempt, and
 * an attempt is repeated when it finds that an earlier line should have been built differently.
 */
import {
  currentTrace,
  fail,
  isTracing,
  type Scope,
  type Statement,
  type Trace,
  type Variable,
} from '@isobit/ir';
import { Site, type LoopPlan } from './plans.ts';

/** Where a `break`, `continue` or `return` goes. */
export interface Target {
  readonly kind: 'break' | 'continue' | 'return';
  readonly labels: readonly string[];
  /** A labelled block is left only by name. */
  readonly needsLabel?: boolean;
  /** The IR's own `continue` gets there. */
  readonly isNative?: boolean;
  readonly region: Region;
  readonly serial: number;
  isReached: boolean;
  /** Set in the invocations that have jumped. */
  flag?: Variable<'bool'>;
  /** Takes what a `return` gives. */
  receive?(value: unknown, isCertain: boolean): void;
}

/** A block of the kernel. All but the root run only for some invocations, or many times. */
export interface Region {
  readonly parent: Region | undefined;
  readonly scope: Scope;
  /** Jumps that have ended it, and which what follows it must heed. */
  readonly escapes: Set<Target>;
  /** It is the rest of this target's code, for the invocations that have not jumped there. */
  readonly guard?: { readonly target: Target; close(body: Statement[]): void };
  /** It is a loop's body. `leaving` collects the jumps that go further than its own `exit`. */
  readonly loop?: {
    readonly plan: LoopPlan;
    readonly exit?: Target;
    readonly leaving: Set<Target>;
  };
}

/** Ends an attempt that is known to be wrong. */
export const RESTART = new Error('the kernel is being built again');

export class Session {
  /** Absent while marked code runs as plain JavaScript. */
  trace: Trace | undefined;
  attempt = 0;
  /** Changes when the plans for single visits no longer line up with the visits. */
  generation = 0;
  isStale = false;
  /** It has met an `f64`, so floats that come from literals and integers are `f64` too. */
  usesDoubles = false;

  file = '';
  /** The `line:column` that is running. */
  place = '';
  site = new Site();
  region: Region = { parent: undefined, scope: undefined as never, escapes: new Set() };
  targets: Target[] = [];
  /** The marked functions that are running. */
  frames: { readonly id: string; readonly region: Region }[] = [];
  /** Collects what marked functions give to a caller that may not be marked. */
  results: unknown[] | undefined;
  /** How often an array has changed its length, and a table of the host's has been read. */
  resizes = 0;
  tableReads = 0;
  /** How many rounds of loops have been unrolled. */
  rounds = 0;
  /** Orders targets and the things that are made within them. */
  serial = 0;
  /** An exception has left a branch or loop, so no `catch` can go on from there. */
  isBroken = false;
  /** Ids of conditions given to unmarked code, where leaving one unused is a mistake. */
  readonly lent = new Set<number>();
  /** Unrolled loops that the current exception has passed through. */
  failedLoops: Site[] = [];
  /** Objects of the host's whose contents `undoes` can already bring back. */
  readonly saved = new Set<object>();
  readonly undoes: (() => void)[] = [];

  begin(trace: Trace): void {
    this.trace = trace;
    this.region = { parent: undefined, scope: trace.scope, escapes: new Set() };
  }

  /** Prepares for another attempt. */
  restart(): void {
    while (this.undoes.length > 0) this.undoes.pop()!();
    this.saved.clear();
    this.lent.clear();
    this.attempt++;
    this.trace = undefined;
    this.isStale = this.isBroken = false;
    this.failedLoops = [];
  }

  /** The site of the place that is running, and which visit to it this is. */
  visit(kind: string): Visit {
    const site = this.site.child(kind + this.place);
    return new Visit(this, site, site.nextVisit(this.attempt));
  }

  /** Runs `write` with its statements going to the end of `region`. */
  inside<R>(region: Region, write: () => R): R {
    const [trace, outer, wasOpen] = [this.trace!, this.region, region.scope.open];
    const outerScope = trace.scope;
    [this.region, trace.scope, region.scope.open] = [region, region.scope, true];
    try {
      return write();
    } finally {
      [this.region, trace.scope, region.scope.open] = [outer, outerScope, wasOpen];
    }
  }

  /** The open regions within `outer` or else the root, the innermost first. */
  regionsWithin(outer?: Region): Region[] {
    const regions: Region[] = [];
    for (let region = this.region; region !== outer && region.parent; region = region.parent)
      regions.push(region);
    return regions;
  }

  isWithin(outer: Region): boolean {
    let region: Region | undefined = this.region;
    while (region && region !== outer) region = region.parent;
    return region !== undefined;
  }

  /** Whether a kernel value decides if this line runs, or how often. */
  get isConditional(): boolean {
    return this.region.parent !== undefined;
  }
}

export class Visit {
  readonly session: Session;
  readonly site: Site;
  readonly number: number;

  constructor(session: Session, site: Site, number: number) {
    this.session = session;
    this.site = site;
    this.number = number;
  }

  plan<P extends object>(): P | undefined;
  plan<P extends object>(create: () => P): P;
  plan<P extends object>(create?: () => P): P | undefined {
    return this.site.plan(this.number, this.session.generation, create);
  }
}

/** For marked code that plain JavaScript calls. */
export const plainSession = /* @__PURE__ */ new Session();

export function currentSession(): Session {
  return (isTracing() && (currentTrace().language as Session | undefined)) || plainSession;
}

export function restart(session: Session): never {
  session.isStale = true;
  throw RESTART;
}

/** Earlier lines may have rounded to `f32` what is about to meet a double, so they are built again. */
export function meetDouble(): void {
  const session = currentSession();
  if (!session.trace || session.usesDoubles) return;
  session.usesDoubles = true;
  session.generation++;
  restart(session);
}

export const ONCE = 'JavaScript would do that once, while the kernel is built';

/** Allows a change to what exists outside the kernel, where it can mean what it says. */
export function changeHost(session: Session, what: string, undo: () => void): void {
  if (!session.trace) return;
  if (session.isConditional) {
    fail(
      `${what} is from outside the kernel, and is changed under a kernel condition or loop. ${ONCE}. Declare or copy it in the kernel, or write to an output`,
    );
  }
  session.undoes.push(undo);
}
