import type { ForStatement, Node } from '@babel/types';
import type { Binding, Bindings } from './bindings.ts';
import { contains, isCoverageCounter, withoutTypes } from './syntax.ts';

/** `for (let k = …; k < bound; k += step)`, which can become the IR's counted loop. */
export interface CountedLoop {
  readonly comparison: string;
  readonly bound: Node;
  readonly direction: string;
  /** One, if it is absent. */
  readonly step?: Node;
}

const MIRRORED: Partial<Record<string, string>> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

export function countedLoop(
  { test, update }: ForStatement,
  counter: Binding,
  { of }: Bindings,
): CountedLoop | undefined {
  const isCounter = (node: Node): boolean => of.get(withoutTypes(node)) === counter;
  const isAssignment = (node: Node): boolean =>
    /^(?:Assignment|Update)Expression$/.test(node.type) && !isCoverageCounter(node);
  const isApart = (node: Node): boolean => !contains(node, (n) => isCounter(n) || isAssignment(n));

  function advance(): Pick<CountedLoop, 'direction' | 'step'> | undefined {
    if (update?.type === 'UpdateExpression' && isCounter(update.argument))
      return { direction: update.operator[0] };
    if (update?.type !== 'AssignmentExpression' || !isCounter(update.left)) return undefined;
    const { operator, right } = update;
    if (operator !== '=') return { direction: operator.slice(0, -1), step: right };
    return right.type === 'BinaryExpression' && isCounter(right.left)
      ? { direction: right.operator, step: right.right }
      : undefined;
  }

  const advanced = advance();
  if (counter.writes > 1 || test?.type !== 'BinaryExpression' || !MIRRORED[test.operator])
    return undefined;
  if (!advanced || !['+', '-'].includes(advanced.direction)) return undefined;
  if (advanced.step && !isApart(advanced.step)) return undefined;
  const { operator, left, right } = test;
  if (isCounter(left) && isApart(right)) return { ...advanced, comparison: operator, bound: right };
  if (isCounter(right) && isApart(left))
    return { ...advanced, comparison: MIRRORED[operator]!, bound: left };
  return undefined;
}
