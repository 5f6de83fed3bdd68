/** How the library reaches its functions of doubles, which come only with the name `f64`. */
import { fail } from '../builder/trace.ts';
import type { Value } from '../builder/value.ts';

export const doubles: { apply?(name: string, args: readonly unknown[]): unknown } = {};

/** The result, if an argument is a double and the function has a form for doubles. */
export function onDoubles<V = Value>(name: string, args: readonly unknown[]): V | undefined {
  if (!args.some((arg) => (arg as Value)?.type?.startsWith('f64'))) return undefined;
  return (doubles.apply ?? fail(`${name} takes doubles once you use the imported name f64`))(
    name,
    args,
  ) as V;
}
