import { when, type Value } from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { complain } from '../errors.ts';
import {
  commonElement,
  concreteElement,
  integerIn,
  isInteger,
  withScalarType,
  type Datum,
} from '../language/datum.ts';
import { elementOf } from '../language/types.ts';
import type { Block, Switch } from '../syntax/tree.ts';
import type { Expressions } from './expressions.ts';
import type { Scope } from './scope.ts';

/** Turns a `switch` into branches. `translate` is given the body of each case, inside its branch. */
export function branchOnCases(
  { selector, cases }: Switch,
  scope: Scope,
  expressions: Expressions,
  translate: (body: Block) => void,
): void {
  const chosen = expressions.value(selector, scope);
  const labels = cases.map(({ values }) => values.map((node) => expressions.value(node, scope)));
  const all = [chosen, ...labels.flat()];
  const common = commonElement(all.map(({ type }) => elementOf(type)));
  if (!common || !all.every(({ type }) => isInteger(type))) {
    complain('a switch and its cases take integers of one type');
  }
  const numbers = labels.flat().map((label) => integerIn(label, 'a case'));
  if (new Set(numbers).size < numbers.length) complain('two cases have the same value');
  const fallback = cases.find(({ isDefault }) => isDefault) ?? complain('a switch needs a default');

  const wordOf = (datum: Datum): Word =>
    withScalarType(datum, concreteElement(common)).value as Word;
  const tests = cases.flatMap(({ isDefault, body }, k) => {
    if (isDefault) return [];
    const matches = labels[k].map((label) => wordOf(chosen).eq(wordOf(label)));
    return { isTaken: matches.reduce((a, b) => a.or(b)), body };
  });
  // Halving the cases keeps the nesting shallow, however many there are.
  const branch = (some: typeof tests): void => {
    if (some.length === 1) return translate(some[0].body);
    const [low, high] = [some.slice(0, some.length >> 1), some.slice(some.length >> 1)];
    when(
      anyTaken(low),
      () => branch(low),
      () => branch(high),
    );
  };
  const anyTaken = (some: typeof tests): Value<'bool'> =>
    some.map(({ isTaken }) => isTaken).reduce((a, b) => a.or(b));
  if (tests.length === 0) translate(fallback.body);
  else
    when(
      anyTaken(tests),
      () => branch(tests),
      () => translate(fallback.body),
    );
}
