/** Runs the functions that stand for branches and loops, and refuses what they cannot mean. */
import { hasMessages } from '../messages.ts';
import { isConstant, type Block, type Statement } from '../nodes.ts';
import { hasEffect } from '../walk.ts';
import { currentTrace, fail } from './trace.ts';
import { Value } from './value.ts';

export function called<A extends unknown[], R>(
  construct: string,
  write: (...args: A) => R,
  ...args: A
): R {
  if (typeof write !== 'function') fail(`${construct}() takes a function here: write () => …`);
  const returned = write(...args);
  if (!(returned instanceof Promise)) return returned;
  returned.catch(() => {});
  return fail(`the function given to ${construct}() cannot be async`);
}

export function branchOf(write: () => unknown): Block {
  const trace = currentTrace();
  return trace.block(() => {
    const returned = called('when', write);
    if (!trace.isChecked) return;
    const { statements } = trace.scope;
    const isIdle = !statements.some(acts);
    if (holdsLostValue(returned, statements) || (isIdle && typeof returned === 'number')) {
      fail(
        'a value returned from when() goes nowhere. Use select(), set() on a variable() or an output, or exit(value) in a fn()',
      );
    }
    if (isIdle && !trace.language && actsOnHost(write)) {
      fail(
        "this when() changes nothing. JavaScript's = and return act once, while the kernel is built. Use set() on a variable(), select(), or exit(), or a plain if under 'use kernel'",
      );
    }
  });
}

/** A loop's round may end on any value, as an arrow function does, but not on a kernel's outputs. */
export function roundOf<A extends unknown[]>(
  construct: string,
  write: (...args: A) => unknown,
  ...args: A
): void {
  const returned = called(construct, write, ...args);
  const { isChecked, memories } = currentTrace();
  const isPlain = Object.getPrototypeOf(returned ?? 0) === Object.prototype;
  const output =
    isChecked &&
    isPlain &&
    memories.find((memory) => 'slot' in memory && memory.name in (returned as object));
  if (output)
    fail(
      `an output returned from ${construct}() goes nowhere. Use ${output.name}.set(value), and exit() to stop`,
    );
}

const acts = (statement: Statement): boolean =>
  statement.kind === 'let'
    ? hasEffect(statement.expression) || hasMessages(statement.expression)
    : statement.kind !== 'var';

/** An arrow function that only updates an atomic returns its result, and means nothing by that. */
function holdsLostValue(returned: unknown, branch: Block): boolean {
  const values = returned instanceof Value ? [returned] : Object.values(returned ?? {});
  return values.some((value) => {
    if (!(value instanceof Value)) return false;
    const operand = value.operand();
    return (
      isConstant(operand) ||
      !branch.some((s) => s.kind === 'let' && s.result.id === operand.id && acts(s))
    );
  });
}

/**
 * An empty branch is no mistake where JavaScript specialised it away. Its text tells that from one
 * that only assigns or returns.
 */
function actsOnHost(write: () => unknown): boolean {
  const text = String(write);
  const assignsOrReturns =
    /(?:[;{]|=>[\s(]*)\s*(?:return\s*[;}]|(?:[\w$.[\]]+\s*)?(?:\+\+|--)|[\w$.[\]]+\s*[-+*/|^]?=[^=>])/;
  return assignsOrReturns.test(text) && !/\b(?:if|for)\b|&&|\?/.test(text);
}
