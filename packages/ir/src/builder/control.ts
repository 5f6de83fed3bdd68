import { fromBits } from '../bits.ts';
import { checkOptionNames } from '../check-options.ts';
import { isConstant, type Reference } from '../nodes.ts';
import { branchOf, called, roundOf } from './callbacks.ts';
import { isSigned, type Index } from './memory.ts';
import { currentTrace } from './trace.ts';
import { coerce, Value } from './value.ts';

export * from './variable.ts';

/** A branch: runs `accept` where the condition holds, and `reject` elsewhere. */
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

export interface RangeOptions {
  /** A whole number. A negative one counts down. */
  readonly step?: number;
  readonly name?: string;
}

/** The counter is an `i32` if either bound is one, or is a negative number. */
export type Counter<Bound> = Value<
  [Extract<Bound, Value<'i32'>> | Extract<`${Extract<Bound, number>}`, `-${string}`>] extends [
    never,
  ]
    ? 'u32'
    : 'i32'
>;

/**
 * Counts from `from` towards `to`, which it leaves out. Both are evaluated once. The counter is an
 * `i32` if either bound is an `i32` or a negative number. TypeScript cannot see the sign of a
 * `number`, so write `range(i32(-radius), radius + 1, …)`.
 */
export function range<const From extends Index, const To extends Index>(
  from: From,
  to: To,
  body: (counter: Counter<From | To>) => void,
  options: RangeOptions = {},
): void {
  checkOptionNames('range', options, ['step', 'name']);
  const { step = 1, name } = options;
  const isPlain = step >= 0 && ![from, to].some(isSigned);
  const { start, end, valueAt } = isPlain
    ? { start: from, end: to, valueAt: (counter: Value<'u32'>) => counter }
    : countedFromZero(from, to, step > 0);
  const trace = currentTrace();
  const counter = trace.reference('u32');
  trace.addLocated({
    kind: 'for',
    counter,
    from: coerce('u32', start).operand(),
    to: coerce('u32', end).operand(),
    step: step < 0 ? -step : step,
    name,
    body: trace.block(() =>
      roundOf('range', body, valueAt(new Value(counter, trace.scope)) as never),
    ),
  });
}

/** The IR counts unsigned and upwards. Literal bounds stay literal, so that the rounds are known. */
function countedFromZero(
  from: Index,
  to: Index,
  isRising: boolean,
): { start: Index; end: Index; valueAt(counter: Value<'u32'>): Value } {
  const type = [from, to].some(isSigned) ? 'i32' : 'u32';
  const [first, last] = [from, to].map((bound) => {
    const isWidened = type === 'i32' && bound instanceof Value && bound.type === 'u32';
    const typed = isWidened
      ? (bound as Value<'u32'>).min(0x7fffffff).to(type)
      : coerce(type, bound);
    return new Value<'i32'>(typed.operand());
  });
  const [low, high] = isRising ? [first, last] : [last, first];
  const [a, b] = [low.operand(), high.operand()];
  const end =
    isConstant(a) && isConstant(b)
      ? Math.max(fromBits(type, b.bits[0]) - fromBits(type, a.bits[0]), 0)
      : high.max(low).sub(low).to('u32');
  const valueAt = (counter: Value<'u32'>): Value => {
    const value = first[isRising ? 'add' : 'sub'](counter.to(first.type));
    currentTrace().incidental.add((value.operand() as Reference).id);
    return value;
  };
  return { start: 0, end, valueAt };
}

/** Leaves the innermost `range`, `loopWhile` or `loop`. */
export function breakLoop(): void {
  currentTrace().addLocated({ kind: 'break' });
}

/** Goes on to the next round of the innermost loop. */
export function continueLoop(): void {
  currentTrace().addLocated({ kind: 'continue' });
}

/** Ends this invocation, or inside `fn` returns `result`. */
export function exit(result?: Value): void {
  currentTrace().addLocated({ kind: 'return', value: result?.operand() });
}
