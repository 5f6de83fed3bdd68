import { construct } from '../builder/constructors.ts';
import { define, Value } from '../builder/value.ts';
import { isConstant, type Kernel, type Operand, type Statement } from '../nodes.ts';
import { lanesOf, scalarOf } from '../types.ts';
import { isOnWide, operandsOf, referencesOf, statementsIn } from '../walk.ts';
import { isOnFloats } from './fold.ts';
import { rewriteInto, traceBeside } from './rewrite.ts';

/**
 * Splits the integer vectors that are put together from scalars only to be taken apart again, as
 * coordinates are. Each lane can then be hoisted, bounded and strided on its own.
 */
export function scalariseCoordinates(kernel: Kernel): Kernel {
  const statements = statementsIn(kernel.body);
  const isLaneWise = (statement: Statement): boolean =>
    statement.kind === 'let' &&
    statement.expression.kind === 'op' &&
    !isOnFloats(statement) &&
    !isOnWide(statement);

  const wantedWhole = new Set<number>();
  for (const statement of statements.toReversed()) {
    if (statement.kind === 'let') {
      const { expression, result } = statement;
      const passesOn = expression.kind === 'shuffle' || isLaneWise(statement);
      if (passesOn && (lanesOf(result.type) === 1 || !wantedWhole.has(result.id))) continue;
    }
    for (const { id } of referencesOf(statement)) wantedWhole.add(id);
  }

  const [assembled, split] = [new Set<number>(), new Set<number>()];
  const isAssembled = (operand: Operand): boolean =>
    !isConstant(operand) && (lanesOf(operand.type) === 1 || assembled.has(operand.id));
  for (const statement of statements) {
    if (statement.kind !== 'let' || !operandsOf(statement).some(isAssembled)) continue;
    const { id, type } = statement.result;
    if (isLaneWise(statement) && lanesOf(type) > 1 && !wantedWhole.has(id)) split.add(id);
    if (statement.expression.kind === 'shuffle' || split.has(id)) assembled.add(id);
  }
  if (split.size === 0) return kernel;

  const splitLanes = (statement: Statement): Value | undefined => {
    if (statement.kind !== 'let' || !split.has(statement.result.id)) return undefined;
    const { expression, result } = statement;
    const args = operandsOf(statement).map((arg) => new Value(arg).lanes());
    const lanes = args[0].map((_, lane) =>
      define(scalarOf(result.type), {
        ...expression,
        args: args.map((arg) => arg[lane].operand()),
      } as typeof expression),
    );
    return construct(result.type, lanes);
  };
  const trace = traceBeside(kernel.name, kernel.body);
  return { ...kernel, body: trace.block(() => rewriteInto(trace, kernel.body, splitLanes)) };
}
