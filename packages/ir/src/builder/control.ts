import { checkOptionNames } from '../check-options.ts';
import type { Operand, Reference } from '../nodes.ts';
import type { Type } from '../types.ts';
import { branchOf, called, roundOf } from './callbacks.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, define, Value, type Like } from './value.ts';

/** A value that can change. Each use reads what it holds at that point. */
export class Variable<T extends Type> extends Value<T> {
  /** @internal */
  override operand(): Operand {
    return this.get().operand();
  }

  /** What it holds now, unaffected by later changes. */
  get(): Value<T> {
    return define(this.type, { kind: 'get', variable: super.operand() as Reference });
  }

  set(value: Like<T>): void {
    const variable = super.operand() as Reference;
    currentTrace().add({ kind: 'set', variable, value: coerce(this.type, value).operand() });
  }
}

export function variable<T extends Type>(initial: Value<T>, name?: string): Variable<T> {
  if (!(initial instanceof Value)) fail('a variable needs a typed first value, such as u32(0)');
  const trace = currentTrace();
  const reference = trace.reference(initial.type);
  trace.add({ kind: 'var', variable: reference, value: initial.operand(), name });
  return new Variable(reference, trace.scope);
}

export function when(condition: Value<'bool'>, accept: () => void, reject?: () => void): void {
  currentTrace().add({
    kind: 'if',
    condition: coerce('bool', condition).operand(),
    accept: branchOf(accept),
    reject: reject ? branchOf(reject) : [],
  });
}

/** Repeats `body` until it calls `breakLoop` or `exit`. */
export function loop(body: () => void): void {
  const trace = currentTrace();
  trace.addLocated({ kind: 'loop', body: trace.block(() => roundOf('loop', body)) });
}

/** Repeats `body` while `condition`, which is evaluated before each round, holds. */
export function loopWhile(condition: () => Value<'bool'>, body: () => void): void {
  loop(() => {
    when(coerce('bool', called('loopWhile', condition)).not(), breakLoop);
    roundOf('loopWhile', body);
  });
}

/** Counts from `from` up to but not including `to`. Both are evaluated once. */
export function range(
  from: Like<'u32'>,
  to: Like<'u32'>,
  body: (counter: Value<'u32'>) => void,
  options: { step?: number; name?: string } = {},
): void {
  checkOptionNames('range', options, ['step', 'name']);
  const { step = 1, name } = options;
  const trace = currentTrace();
  const counter = trace.reference('u32');
  trace.addLocated({
    kind: 'for',
    counter,
    from: coerce('u32', from).operand(),
    to: coerce('u32', to).operand(),
    step,
    name,
    body: trace.block(() => roundOf('range', body, new Value(counter, trace.scope))),
  });
}

export function breakLoop(): void {
  currentTrace().addLocated({ kind: 'break' });
}

export function continueLoop(): void {
  currentTrace().addLocated({ kind: 'continue' });
}

/** Ends this invocation, or inside `fn` returns `result`. */
export function exit(result?: Value): void {
  currentTrace().addLocated({ kind: 'return', value: result?.operand() });
}
