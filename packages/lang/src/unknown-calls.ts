/**
 * Calls a function that may be marked, may use the builder, or may know nothing of kernels. Which it
 * is shows only in what it does, and the last kind is refused where it would mean something else.
 */
import { fail, hasEffect, hasMessages, isConstant, type Statement } from '@isobit/ir';
import type { Callable } from './collections.ts';
import { isObject, isValue, isVector } from './facts.ts';
import { ownDeeply } from './locals.ts';
import type { Site } from './plans.ts';
import { ONCE, type Session } from './session.ts';

const acts = (statement: Statement): boolean =>
  statement.kind !== 'let' || hasEffect(statement.expression) || hasMessages(statement.expression);

const isPrimitive = (given: unknown): boolean => !isObject(given) && typeof given !== 'function';

/** Unmarked code takes every condition for true, and so leaves it unused, which the builder notices. */
export function lend(session: Session, given: unknown): void {
  const operand = isValue(given) && given.type === 'bool' && given.operand();
  if (operand && !isConstant(operand)) session.lent.add(operand.id);
}

/** What an earlier attempt got from the same call. */
function recorded(
  site: Site,
  visit: number,
  inputs: readonly unknown[],
): { result: unknown } | undefined {
  const record = site.calls?.[visit];
  const isSame =
    record?.inputs.length === inputs.length &&
    record.inputs.every((each, k) => Object.is(each, inputs[k]));
  return isSame ? record : undefined;
}

export function callUnknown(
  session: Session,
  receiver: unknown,
  callee: Callable,
  args: unknown[],
  isDropped: boolean,
): unknown {
  const [trace, { place }] = [session.trace!, session];
  const { statements } = trace.scope;
  const [size, start] = [trace.size + trace.memories.length, statements.length];
  const { site, number } = session.visit('call');
  const inputs = [receiver, callee, ...args];
  const invoke = (visit: number): unknown =>
    (recorded(site, visit, inputs) ?? { result: callee.apply(receiver, args) }).result;

  const results: unknown[] = (session.results = []);
  const result = invoke(number);
  // It is marked, or has called what is.
  for (const each of results) if (each !== result) lend(session, each);
  if (results.length > 0) return result;

  session.place = place;
  const name = callee.name ? `${callee.name}()` : 'this call';
  // A bundler's helper that names a function gives it back.
  const isNaming = typeof result === 'function' && result === args[0];
  if (isDropped && !isNaming && !statements.slice(start).some(acts)) {
    if (isValue(result) && isValue(receiver))
      fail(
        `nothing uses the result of ${name}, which changes nothing. Assign it, as in v = v.add(w)`,
      );
    if (session.isConditional) {
      fail(
        `${name} is not marked, and is called for its effect under a kernel condition or loop. ${ONCE}. Mark it with 'use kernel', or move it out`,
      );
    }
  }
  for (const arg of args) lend(session, arg);
  if (trace.size + trace.memories.length > size) return ownDeeply(session, result);

  const hasDecided = isValue(result)
    ? args.length > 1
    : isPrimitive(result) && result !== undefined;
  if (hasDecided && args.some((arg) => isValue(arg) && !isVector(arg)))
    fail(`${name} is given a kernel value that it cannot have read. Mark it with 'use kernel'`);
  if (inputs.some(isValue)) return result;

  (site.calls ??= [])[number] = { inputs, result };
  const next = session.isConditional && isPrimitive(result) ? invoke(number + 1) : result;
  if (Object.is(next, result)) return result;
  // A loop that is unrolled after all goes on from here, and so misses no result.
  site.calls[number + 1] = { inputs, result: next };
  return fail(
    `${name} gives something new each time, and is called under a kernel condition or loop. ${ONCE}. Move the call out, or pass its values in a buffer`,
  );
}
