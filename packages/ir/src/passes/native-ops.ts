import { apply, Value } from '../builder/value.ts';
import type { Kernel } from '../nodes.ts';
import { rewrite } from './rewrite.ts';

/** Calls the driver's approximation in place of each routine that names one. */
export function useNativeOps(kernel: Kernel): Kernel {
  return rewrite(kernel, (statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'call') return undefined;
    const { routine, args } = statement.expression;
    const [first, ...rest] = args.map((arg) => new Value(arg));
    return routine.fast && apply(routine.fast, first, ...rest);
  });
}
