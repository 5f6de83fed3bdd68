import { coerce, select, Value } from '../builder/value.ts';
import { isConstant, type Kernel, type Operand, type Statement } from '../nodes.ts';
import { scalarOf } from '../types.ts';
import { accessedType, accessOf, definitionsIn, mapOperands, statementsIn } from '../walk.ts';
import { splatBits } from './fold.ts';
import { isBlind, isMove } from './nans.ts';
import { rewriteInto, traceBeside } from './rewrite.ts';
import { localArraysOf } from './unroll.ts';

const THE_NAN = 0x7fc00000;

/**
 * Lowering makes a computed NaN the one NaN before each store. In a local array that holds nothing
 * but results, such as running sums, this does it after the loads instead, where arithmetic needs none.
 */
export function deferNans(kernel: Kernel): Kernel {
  const arrays = localArraysOf(kernel);
  if (arrays.size === 0) return kernel;
  const definitions = definitionsIn(kernel.body);
  const argsOf = (operand: Operand, op: string): readonly Operand[] => {
    const definition = isConstant(operand) ? undefined : definitions.get(operand.id);
    const expression = definition?.kind === 'let' ? definition.expression : undefined;
    return expression?.kind === 'op' && expression.op === op ? expression.args : [];
  };
  /** The `x` of `select(x != x, NaN, x)`. */
  function resultBehind(operand: Operand): Operand | undefined {
    const [test, nan, value] = argsOf(operand, 'select');
    if (!test || isConstant(value) || splatBits(nan) !== THE_NAN) return undefined;
    const tested = argsOf(test, 'ne').filter((arg) => !isConstant(arg) && arg.id === value.id);
    return tested.length === 2 ? value : undefined;
  }

  const deferred = new Set<string>();
  for (const statement of statementsIn(kernel.body)) {
    const memory = accessOf(statement)?.memory;
    if (memory === undefined) continue;
    const stored = statement.kind === 'store' ? statement.value : undefined;
    if (scalarOf(accessedType(statement)) !== 'f32') arrays.delete(memory);
    else if (stored && resultBehind(stored)) deferred.add(memory);
    else if (stored && splatBits(stored) !== 0) arrays.delete(memory);
  }
  for (const memory of deferred) if (!arrays.has(memory)) deferred.delete(memory);
  if (deferred.size === 0) return kernel;

  const trace = traceBeside(kernel.name, kernel.body);
  const loaded = new Set<number>();
  function seen(operand: Operand): Operand {
    if (isConstant(operand) || !loaded.has(operand.id)) return operand;
    const value = new Value<'f32'>(operand);
    return select(value.ne(value), coerce(value.type, NaN), value).operand();
  }
  function move(statement: Statement): 'replaced' | undefined {
    if (statement.kind === 'let' && isBlind(statement.expression) && !isMove(statement.expression))
      return undefined;
    const isDeferred = deferred.has(accessOf(statement)?.memory ?? '');
    if (isDeferred && statement.kind === 'let') loaded.add(statement.result.id);
    trace.add(
      isDeferred && statement.kind === 'store'
        ? { ...statement, value: resultBehind(statement.value) ?? statement.value }
        : mapOperands(statement, seen),
    );
    return 'replaced';
  }
  return { ...kernel, body: trace.block(() => rewriteInto(trace, kernel.body, move)) };
}
