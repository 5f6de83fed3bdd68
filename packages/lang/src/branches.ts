/** `if`, `?:`, `&&`, `||`, `??` and `switch`. */
import {
  coerce,
  isConstant,
  select,
  Value,
  variable,
  type Block,
  type Statement,
} from '@isobit/ir';
import { factsOf, isValue, note, withMoreFacts, type Flag } from './facts.ts';
import { and, not, or } from './flags.ts';
import { addBranch, guard, jump, nested, within, type Body } from './jumps.ts';
import { Layout } from './layout.ts';
import { claimResult } from './locals.ts';
import { truthOf } from './numbers.ts';
import { binary, exists } from './operators.ts';
import type { Session } from './session.ts';

export function branch(session: Session, test: unknown, accept: Body, reject?: Body): boolean {
  const condition = truthOf(test);
  if (typeof condition === 'boolean') return (condition ? accept : reject)?.() === true;
  const arms = [accept, reject].map((arm) => nested(session, () => arm?.() === true));
  const blocks = arms.map(({ region }) => region.scope.statements);
  const escapes = new Set(arms.flatMap((arm) => [...arm.escapes]));
  const going = arms.findIndex(({ result }) => !result);
  if (
    escapes.size === 1 &&
    going >= 0 &&
    arms[1 - going].result &&
    arms[going].escapes.size === 0
  ) {
    // What follows is the rest of the arm that goes on.
    guard(session, [...escapes][0], (rest) => {
      blocks[going] = blocks[going].concat(rest);
      addBranch(session, condition, blocks[0], blocks[1]);
    });
    return false;
  }
  addBranch(session, condition, blocks[0], blocks[1]);
  for (const target of escapes) {
    if (going < 0) session.region.escapes.add(target);
    else guard(session, target);
  }
  return going < 0;
}

/** Past this many statements, skipping an arm is worth a branch. */
const MOST_SPECULATED = 12;

/** Whether running it where it was not asked for costs little, and cannot be found fault with. */
function isHarmless(statement: Statement): boolean {
  if (statement.kind !== 'let') return false;
  const { expression } = statement;
  if (expression.kind !== 'op') return ['shuffle', 'get', 'length'].includes(expression.kind);
  if (expression.op === 'convert') return expression.args[0].type[0] !== 'f';
  return !['div', 'rem', 'sqrt'].includes(expression.op);
}

const isCheap = (block: Block): boolean =>
  block.length <= MOST_SPECULATED && block.every(isHarmless);

function chosen(condition: Value<'bool'>, accept: Value, reject: Value): Value {
  const [a, b] = [accept.operand(), reject.operand()];
  if (a.type === 'bool' && isConstant(b) && !b.bits[0]) return condition.and(accept as never);
  if (a.type === 'bool' && isConstant(a) && a.bits[0]) return condition.or(reject as never);
  return select(condition, accept, reject as never);
}

/** `test ? accept() : reject()`. Only the side that is taken has its effects. */
export function choose(
  session: Session,
  test: unknown,
  accept: () => unknown,
  reject: () => unknown,
): unknown {
  const condition = truthOf(test);
  if (typeof condition === 'boolean') return condition ? accept() : reject();
  const { place, serial } = session;
  const arms = [accept, reject].map((arm) => nested(session, arm));
  const blocks = arms.map(({ region }) => region.scope.statements);
  const results = arms.map(({ result }) => result);
  session.place = place;
  if (Object.is(results[0], results[1])) {
    addBranch(session, condition, blocks[0], blocks[1]);
    return results[0];
  }
  const layout = new Layout(false);
  for (const { region, result } of arms) session.inside(region, () => layout.absorb(result));
  const [accepted, rejected] = arms.map(({ region, result }) =>
    session.inside(region, () => layout.split(result).map((leaf) => new Value(leaf.operand()))),
  );
  let leaves: Value[];
  if (blocks.every(isCheap)) {
    for (const statement of blocks.flat()) session.trace!.add(statement);
    leaves = accepted.map((leaf, k) => chosen(condition, leaf, rejected[k]));
  } else {
    const variables = accepted.map(({ type }) =>
      variable(coerce(type, type.startsWith('bool') ? false : 0)),
    );
    [accepted, rejected].forEach((side, arm) =>
      session.inside(arms[arm].region, () => side.forEach((leaf, k) => variables[k].set(leaf))),
    );
    addBranch(session, condition, blocks[0], blocks[1]);
    leaves = variables.map((each) => each.get());
  }
  return claimResult(session, layout.join(leaves), results, serial);
}

/** `given`, where it is known to be there. */
export function present(given: unknown): unknown {
  const { optional, inRange } = factsOf(given);
  if (!optional && !inRange) return given;
  if (isValue(given)) return withMoreFacts(given, { optional: undefined, inRange: undefined });
  const bare = Array.isArray(given) ? [] : Object.create(Object.getPrototypeOf(given));
  return note(Object.defineProperties(bare, Object.getOwnPropertyDescriptors(given)), {});
}

export function logical(
  session: Session,
  operator: string,
  left: unknown,
  right: () => unknown,
  isDropped = false,
): unknown {
  const kept = (value: unknown) => (): unknown => (isDropped ? undefined : value);
  if (operator === '??') return choose(session, exists(left), kept(present(left)), right);
  if (operator === '||') return choose(session, left, kept(present(left)), right);
  // All that a false object can be is missing.
  const { optional, inRange } = factsOf(left);
  const isMissing = (optional ?? inRange) && !isValue(left);
  return choose(session, left, right, kept(isMissing ? optional?.missing : left));
}

export interface Case {
  /** Absent for `default`. */
  readonly test: (() => unknown) | undefined;
  /** Whether it ended in a `break`, which `body` leaves out. */
  readonly breaks: boolean;
  readonly body: Body;
}

export function cases(session: Session, subject: unknown, all: readonly Case[]): boolean {
  let isFound: Flag = false;
  const matches = all.map(({ test }): Flag => {
    if (!test) return false;
    const isMatch = choose(
      session,
      isFound,
      () => false,
      () => binary('===', subject, test()),
    ) as Flag;
    isFound = or(isFound, isMatch);
    return isMatch;
  });
  return within(session, { kind: 'break', labels: [] }, (target) => {
    let fallsIn: Flag = false;
    for (const [k, { test, breaks, body }] of all.entries()) {
      const isEntered: Flag = or(fallsIn, test ? matches[k] : not(isFound));
      if (branch(session, isEntered, body)) return true;
      if (isEntered === true && breaks) return jump(session, target);
      fallsIn = and(isEntered, !breaks);
    }
    return false;
  });
}
