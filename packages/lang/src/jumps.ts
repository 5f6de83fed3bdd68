/**
 * `break`, `continue` and `return`. One that a kernel value decides on is the IR's own where that
 * fits. Otherwise it raises a flag, and the rest of its target's code stands behind a guard.
 */
import {
  breakLoop,
  coerce,
  continueLoop,
  variable,
  type Block,
  type Statement,
  type Value,
} from '@isobit/ir';
import type { Region, Session, Target } from './session.ts';

/** Runs statements, and says whether a jump ended them. */
export type Body = () => boolean | undefined;

function open(session: Session, details: Pick<Region, 'guard' | 'loop'>): Region {
  const trace = session.trace!;
  trace.scope = { trace, statements: [], open: true };
  session.region = { parent: session.region, scope: trace.scope, escapes: new Set(), ...details };
  return session.region;
}

/** Closes the regions up to and including `last`, and gives the jumps that are still to be heeded. */
function close(session: Session, last: Region): Set<Target> {
  const pending = new Set<Target>();
  for (const { scope, parent, escapes, guard } of session.regionsWithin(last.parent!)) {
    scope.open = false;
    [session.region, session.trace!.scope] = [parent!, parent!.scope];
    guard?.close(scope.statements);
    for (const target of guard ? [guard.target, ...escapes] : escapes)
      if (session.targets.includes(target)) pending.add(target);
  }
  return pending;
}

export interface Nested<R> {
  readonly region: Region;
  readonly result: R;
  readonly escapes: Set<Target>;
}

/** Runs `write` in a new block, which the caller then puts in a statement. */
export function nested<R>(session: Session, write: () => R, loop?: Region['loop']): Nested<R> {
  const region = open(session, { loop });
  try {
    const result = write();
    return { region, result, escapes: close(session, region) };
  } catch (error) {
    session.isBroken = true;
    close(session, region);
    throw error;
  }
}

export function addBranch(session: Session, condition: Value, accept: Block, reject: Block): void {
  if (accept.length + reject.length > 0)
    session.trace!.add({ kind: 'if', condition: condition.operand(), accept, reject });
}

/** What follows runs only where no jump to `target` was made. `close` puts it in its branch. */
export function guard(session: Session, target: Target, close?: (rest: Statement[]) => void): void {
  const hasJumped = close ? undefined : target.flag!.get();
  close ??= (rest) => addBranch(session, hasJumped!, [], rest);
  open(session, { guard: { target, close } });
}

/** Runs the code that a jump can leave, and says whether a jump beyond it has ended it. */
export function within(
  session: Session,
  details: Omit<Target, 'region' | 'serial' | 'isReached'>,
  body: (target: Target) => boolean | undefined,
): boolean {
  const { region } = session;
  const target: Target = { ...details, region, serial: session.serial++, isReached: false };
  session.targets.push(target);
  let isEnded = true;
  try {
    isEnded = body(target) === true && !target.isReached;
  } finally {
    session.targets.pop();
    if (target.flag || target.isReached) settle(session, target, isEnded);
  }
  return isEnded;
}

function settle(session: Session, target: Target, isEnded: boolean): void {
  const guards = session.regionsWithin(target.region);
  const first = guards.findLast((region) => region.guard?.target === target);
  const pending = first ? close(session, first) : new Set<Target>();
  const { escapes } = session.region;
  for (const other of escapes) if (other !== target) pending.add(other);
  escapes.clear();
  for (const other of pending) {
    if (isEnded) escapes.add(other);
    else guard(session, other);
  }
}

export function jump(session: Session, target: Target): true {
  target.isReached = true;
  const regions = session.regionsWithin(target.region);
  const loop = regions.find((region) => region.loop)?.loop;
  if (loop?.exit === target) breakLoop();
  else if (!loop && target.isNative) continueLoop();
  else if (regions.some((region) => region.guard?.target !== target)) {
    target.flag ??= session.inside(target.region, () => variable(coerce('bool', false)));
    target.flag.set(true);
    (loop?.leaving ?? session.region.escapes).add(target);
    if (loop) breakLoop();
  }
  return true;
}
