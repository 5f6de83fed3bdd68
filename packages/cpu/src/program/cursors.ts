import { isConstant, type Operand, type Reference } from '@isobit/ir';
import { definitionsIn, nestedIn, stepsIn, type Step, type StepOf } from './steps.ts';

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
export function cursorsIn({ body }: StepOf<'for'>): Map<number, Cursor> {
  const definitions = definitionsIn(body);
  const steps = stepsIn(body);
  const repeated = new Set(
    steps.flatMap((step) =>
      step.kind === 'for' || step.kind === 'loop'
        ? nestedIn(step).flatMap((inner) => stepsIn(inner))
        : [],
    ),
  );
  const formulaOf = (operand: Operand): StepOf<'let'>['expression'] | undefined => {
    const step = isConstant(operand) ? undefined : definitions.get(operand.id);
    return step?.kind === 'let' ? step.expression : undefined;
  };

  function gainOf(step: Step & { kind: 'set' }): number {
    const sum = formulaOf(step.value);
    if (repeated.has(step) || sum?.kind !== 'op' || sum.op !== 'add') return Infinity;
    const [read, addend] = sum.args.map(formulaOf);
    if (read?.kind !== 'get' || read.variable.id !== step.variable.id) return Infinity;
    if (isConstant(sum.args[1])) return sum.args[1].bits[0];
    return addend?.kind === 'op' && addend.op === 'convert' && addend.args[0].type === 'bool'
      ? 1
      : Infinity;
  }

  const gains = new Map<number, number>();
  const reads: { id: number; variable: Reference; sofar: number }[] = [];
  for (const step of steps) {
    if (step.kind === 'set')
      gains.set(step.variable.id, (gains.get(step.variable.id) ?? 0) + gainOf(step));
    if (step.kind !== 'let' || step.expression.kind !== 'get' || step.result.type !== 'u32')
      continue;
    const { variable } = step.expression;
    if (!definitions.has(variable.id))
      reads.push({ id: step.result.id, variable, sofar: gains.get(variable.id) ?? 0 });
  }
  return new Map(
    reads.flatMap(({ id, variable, sofar }) => {
      const perRound = gains.get(variable.id) ?? 0;
      return perRound <= LARGEST_GAIN ? [[id, { variable, perRound, sofar }]] : [];
    }),
  );
}
