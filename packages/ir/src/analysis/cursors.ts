import {
  isConstant,
  type Expression,
  type Operand,
  type Reference,
  type StatementOf,
} from '../nodes.ts';
import { definitionsIn, isLoop, statementsIn } from '../walk.ts';

/** A variable from outside a loop that only ever creeps up in it, as a compaction's output does. */
export interface Cursor {
  readonly variable: Reference;
  /** The most that it gains in a round. */
  readonly perRound: number;
  /** The most that it has gained in the round by the time of this read. */
  readonly sofar: number;
}

const LARGEST_GAIN = 0x1000;

/** The reads of cursors in a loop's body, by the id of their result. */
export function cursorsIn({ body }: StatementOf<'for'>): Map<number, Cursor> {
  const definitions = definitionsIn(body);
  const statements = statementsIn(body);
  const repeated = new Set(statements.filter(isLoop).flatMap((loop) => statementsIn(loop.body)));
  const expressionOf = (operand: Operand): Expression | undefined => {
    const definition = isConstant(operand) ? undefined : definitions.get(operand.id);
    return definition?.kind === 'let' ? definition.expression : undefined;
  };

  function gainOf(assignment: StatementOf<'set'>): number {
    const sum = expressionOf(assignment.value);
    if (repeated.has(assignment) || sum?.kind !== 'op' || sum.op !== 'add') return Infinity;
    const [read, addend] = sum.args.map(expressionOf);
    if (read?.kind !== 'get' || read.variable.id !== assignment.variable.id) return Infinity;
    if (isConstant(sum.args[1])) return sum.args[1].bits[0];
    return addend?.kind === 'op' && addend.op === 'convert' && addend.args[0].type === 'bool'
      ? 1
      : Infinity;
  }

  const gains = new Map<number, number>();
  const reads: { id: number; variable: Reference; sofar: number }[] = [];
  for (const each of statements) {
    if (each.kind === 'set')
      gains.set(each.variable.id, (gains.get(each.variable.id) ?? 0) + gainOf(each));
    if (each.kind !== 'let' || each.expression.kind !== 'get' || each.result.type !== 'u32')
      continue;
    const { variable } = each.expression;
    if (!definitions.has(variable.id))
      reads.push({ id: each.result.id, variable, sofar: gains.get(variable.id) ?? 0 });
  }
  return new Map(
    reads.flatMap(({ id, variable, sofar }) => {
      const perRound = gains.get(variable.id) ?? 0;
      return perRound <= LARGEST_GAIN ? [[id, { variable, perRound, sofar }]] : [];
    }),
  );
}
