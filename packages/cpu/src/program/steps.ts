/**
 * A kernel as one thread runs it: a sequential program over a range of invocations or workgroups.
 * It keeps the IR's values, and has one kind of jump, which leaves an enclosing region.
 */
import {
  isConstant,
  type Access,
  type ArrayMemory,
  type Constant,
  type ExpressionOf,
  type Op,
  type Operand,
  type Reference,
  type StatementOf,
  type Type,
} from '@isobit/ir';

export interface Place extends Access {
  /** With barriers, each member of a workgroup has its own copy of a local array. */
  readonly copy?: Operand;
  /** Known to lie wholly in range. Its offset may then reach past the element. */
  readonly isSafe?: boolean;
}

export type Formula =
  | ExpressionOf<'op' | 'shuffle' | 'call' | 'get'>
  | (ExpressionOf<'atomic'> & Place)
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
      /** `reject` does the same as `accept` with more checks, so it is always right to take it. */
      readonly isGuard?: boolean;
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
      /** Each round is four invocations, from the counter up. */
      readonly isWide?: boolean;
      /** It runs too seldom to be worth more code. */
      readonly isRare?: boolean;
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

/** The type that a load, store or atomic moves. */
export function accessedType(step: Step): Type {
  return step.kind === 'let' ? step.result.type : (step as StepOf<'store'>).value.type;
}

/** How many elements past its first an access of `words` reaches. */
export function reachOf(stride: number, offset: number, words: number): number {
  return Math.floor((offset + words - 1) / stride);
}

const OPERAND_FIELDS = ['index', 'value', 'condition', 'from', 'to', 'copy', 'variable'] as const;

type Holder = Partial<Record<(typeof OPERAND_FIELDS)[number], Operand>> & {
  args?: readonly Operand[];
};

const holderOf = (step: Step): Holder => (step.kind === 'let' ? step.expression : step) as Holder;
const fieldsOf = (step: Step): readonly (keyof Omit<Holder, 'args'>)[] =>
  step.kind === 'var' ? ['value'] : OPERAND_FIELDS;

/** The values and variables that a step itself reads or sets. */
export function usesOf(step: Step): Reference[] {
  const holder = holderOf(step);
  const operands = holder.args?.slice() ?? [];
  for (const field of fieldsOf(step)) if (holder[field]) operands.push(holder[field]);
  return operands.filter((operand): operand is Reference => !isConstant(operand));
}

export function mapUses(step: Step, map: (operand: Operand) => Operand): Step {
  const holder = { ...holderOf(step) };
  for (const field of fieldsOf(step)) if (holder[field]) holder[field] = map(holder[field]);
  if (holder.args) holder.args = holder.args.map(map);
  return (step.kind === 'let' ? { ...step, expression: holder } : holder) as Step;
}

export function definitionsIn(steps: Steps): Map<number, Step> {
  const definitions = new Map<number, Step>();
  for (const step of stepsIn(steps)) {
    const defined = definedBy(step);
    if (defined) definitions.set(defined.id, step);
  }
  return definitions;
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
