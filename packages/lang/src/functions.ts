/** Running a marked function, which is expanded at each call. */
import { fail } from '@isobit/ir';
import { jump, within, type Body } from './jumps.ts';
import { UNSET } from './layout.ts';
import { claimResult } from './locals.ts';
import { Owner } from './ownership.ts';
import type { LoopPlan } from './plans.ts';
import type { Session, Target } from './session.ts';
import { Slot } from './slot.ts';
import { lend } from './unknown-calls.ts';

/** How deep a function may call itself under kernel conditions, which JavaScript cannot end. */
const DEEPEST_RECURSION = 64;

/** The builder's `when` or `range` has called it, and is taken for a loop to be safe. */
function enterBuilderBlock(session: Session): void {
  const { scope } = session.trace!;
  if (!session.region.scope.open) return session.begin(session.trace!);
  const plan = session.visit('block').plan<LoopPlan>(() => ({ carried: new Set() }));
  for (const carried of plan.carried) carried.prepare();
  const loop = { plan, leaving: new Set<Target>() };
  session.region = { parent: session.region, scope, escapes: new Set(), loop };
}

function refuseRecursion({ frames, region }: Session, id: string): void {
  if (frames.length < DEEPEST_RECURSION || !region.parent) return;
  const regions = new Set(frames.filter((frame) => frame.id === id).map((frame) => frame.region));
  if (regions.size >= DEEPEST_RECURSION)
    fail(
      'this function calls itself until a kernel value stops it, and a GPU has no stack. Write a loop, or end the recursion by a depth that JavaScript knows',
    );
}

function resultOf(session: Session, body: Body): unknown {
  const { serial } = session;
  const owner = new Owner(session);
  const given: unknown[] = [];
  let slot: Slot | undefined;
  const receive = (value: unknown, isCertain: boolean): void => {
    given.push(value);
    if (!isCertain) (slot ??= new Slot(owner, '', UNSET)).store(value, false);
  };
  within(
    session,
    { kind: 'return', labels: [], receive },
    () => body() || returns(session, undefined),
  );
  return slot ? claimResult(session, slot.value, given, serial) : given[0];
}

export function returns(session: Session, value: unknown): true {
  const target = session.targets.findLast(({ kind }) => kind === 'return')!;
  target.receive!(value, session.region === target.region);
  return jump(session, target);
}

export function run(session: Session, file: string, body: Body): unknown {
  const { trace, frames, site, place, results, file: outerFile } = session;
  const firstId = trace?.nextId ?? 0;
  const id = `${file}:${place}`;
  session.file = file;
  session.results = undefined;
  const outer = session.region;
  if (trace && trace.scope !== outer.scope) enterBuilderBlock(session);
  const { region } = session;
  frames.push({ id, region });
  if (trace) session.site = site.child(id);
  try {
    refuseRecursion(session, id);
    const result = resultOf(session, body);
    results?.push(result);
    if (trace && frames.length === 1) excuseUnused(session, firstId, result);
    return result;
  } finally {
    frames.pop();
    [session.site, session.results] = [site, results];
    if (region.parent === outer) session.region = outer;
    if (frames.length > 0) session.file = outerFile;
  }
}

/** The builder takes an unused value for JavaScript's doing, which in marked code it is not. */
function excuseUnused(session: Session, firstId: number, result: unknown): void {
  const { trace, lent } = session;
  lend(session, result);
  for (let id = firstId; id < trace!.nextId; id++) if (!lent.has(id)) trace!.incidental.add(id);
}
