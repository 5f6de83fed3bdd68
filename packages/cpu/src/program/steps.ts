/**
 * A kernel as one thread runs it: a sequential program over a range of invocations or workgroups.
 * It keeps the IR's values, and has one kind of jump, which leaves an enclosing region.
 */
import {
  isConstant,
  operandsOf,
  type Access,
  type ArrayMemory,
  type Constant,
  type ExpressionOf,
  type Op,
  type Operand,
  type Reference,
  type Statement,
  type StatementOf,
  type Type,
} from '@isobit/ir';

/** With barriers, each member of a workgroup has its own `copy` of a local array. */
export type Place = Access & { readonly copy?: Operand };

export type Formula =
  | ExpressionOf<'op' | 'shuffle' | 'call' | 'get' | 'atomic'>
  | ({ readonly kind: 'load' } & Place)
  /** A count, length or uniform, from the words that the host passes. */
  | { readonly kind: 'argument'; readonly word: number };

export type Step =
  | { readonly kind: 'let'; readonly result: Reference; readonly expression: Formula }
  | StatementOf<'var' | 'set' | 'barrier'>
  | ({ readonly kind: 'store'; readonly value: Operand } & Place)
  | { readonly kind: 'clear'; readonly memory: string }
  | {
      readonly kind: 'if';
      readonly condition: Operand;
      readonly accept: Steps;
      readonly reject: Steps;
    }
  | { readonly kind: 'loop'; readonly body: Steps }
  | {
      readonly kind: 'for';
      readonly counter: Reference;
      readonly from: Operand;
      readonly to: Operand;
      readonly step: number;
      readonly body: Steps;
      /** Its rounds are invocations, so they may run side by side. */
      readonly independent?: boolean;
    }
  | { readonly kind: 'region'; readonly label: object; readonly body: Steps }
  /** `together` is set where a whole workgroup is known to take the jump at once. */
  | { readonly kind: 'leave'; readonly label: object; readonly together?: boolean };

export type Steps = readonly Step[];
export type StepOf<K extends Step['kind']> = Extract<Step, { kind: K }>;

/** An array in a thread's own memory. */
export type Scratch = ArrayMemory & { readonly copies?: number };

/** Hands out the ids of one function. */
export class Ids {
  #next = 0;

  fresh(type: Type): Reference {
    return { id: this.#next++, type };
  }

  /** Appends a `let` to `steps`. */
  define(steps: Step[], type: Type, expression: Formula): Reference {
    const result = this.fresh(type);
    steps.push({ kind: 'let', result, expression });
    return result;
  }

  /** Appends an operation on `u32`s to `steps`. */
  compute(steps: Step[], op: Op, ...args: Operand[]): Reference {
    return this.define(steps, 'u32', { kind: 'op', op, args });
  }
}

export function word(value: number): Constant {
  return { type: 'u32', bits: [value] };
}

export function nestedIn(step: Step): Steps[] {
  if (step.kind === 'if') return [step.accept, step.reject];
  return 'body' in step ? [step.body] : [];
}

export function mapNested(step: Step, map: (steps: Steps) => Steps): Step {
  if (step.kind === 'if') return { ...step, accept: map(step.accept), reject: map(step.reject) };
  return 'body' in step ? { ...step, body: map(step.body) } : step;
}

/** Every step in order, each before those nested in it. */
export function stepsIn(steps: Steps, found: Step[] = []): Step[] {
  for (const step of steps) {
    found.push(step);
    if (step.kind === 'if') stepsIn(step.reject, stepsIn(step.accept, found));
    else if ('body' in step) stepsIn(step.body, found);
  }
  return found;
}

export function placeOf(step: Step): Place | undefined {
  const holder = step.kind === 'let' ? step.expression : step;
  return 'index' in holder ? holder : undefined;
}

/** The values and variables that a step itself reads or sets. */
export function usesOf(step: Step): Reference[] {
  const holder = step.kind === 'let' ? step.expression : step;
  const operands = operandsOf(step as Statement);
  if ('copy' in holder && holder.copy) operands.push(holder.copy);
  if ('variable' in holder && step.kind !== 'var') operands.push(holder.variable);
  return operands.filter((operand): operand is Reference => !isConstant(operand));
}

export function definedBy(step: Step): Reference | undefined {
  if (step.kind === 'let') return step.result;
  if (step.kind === 'var') return step.variable;
  return step.kind === 'for' ? step.counter : undefined;
}

/** Whether a formula gives the same value wherever its operands are in scope. */
export function isPure({ kind }: Formula): boolean {
  return kind === 'op' || kind === 'shuffle' || kind === 'argument';
}

/** The jumps in `steps` whose regions lie outside them. */
export function exitsOf(steps: Steps): StepOf<'leave'>[] {
  const all = stepsIn(steps);
  const inner = new Set(all.flatMap((step) => (step.kind === 'region' ? [step.label] : [])));
  return all.filter(
    (step): step is StepOf<'leave'> => step.kind === 'leave' && !inner.has(step.label),
  );
}

/** `body` in a region, unless nothing leaves it early. */
export function inRegion(label: object, body: Steps): Steps {
  const leaves = (step?: Step): boolean => step?.kind === 'leave' && step.label === label;
  const trimmed = leaves(body.at(-1)) ? body.slice(0, -1) : body;
  return stepsIn(trimmed).some(leaves) ? [{ kind: 'region', label, body: trimmed }] : trimmed;
}
