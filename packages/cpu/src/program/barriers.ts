/**
 * Runs a workgroup on one thread. The code between two barriers becomes a loop over the members,
 * and the control flow round the barriers, which all members agree on, runs once. A value that
 * crosses a barrier is computed again if it is pure, and otherwise waits in an array.
 */
import {
  lanesOf,
  scalarOf,
  withScalar,
  type NumericType,
  type Operand,
  type Reference,
} from '@isobit/ir';
import {
  definedBy,
  exitsOf,
  inRegion,
  isPure,
  mapNested,
  stepsIn,
  usesOf,
  word,
  type Ids,
  type Scratch,
  type Step,
  type StepOf,
  type Steps,
} from './steps.ts';

/** The longest chain of operations that is repeated to save a store and a load. */
const MOST_RECOMPUTED = 8;

export interface Workgroup {
  readonly ids: Ids;
  readonly size: number;
  readonly member: Reference;
  /** What a `return` leaves. */
  readonly label: object;
  /** Receives the arrays that hold values across barriers. */
  readonly arrays: Scratch[];
}

export function splitAtBarriers(body: Steps, workgroup: Workgroup): Steps {
  return new Splitter(workgroup).run(body);
}

function isShared(step: Step): boolean {
  const hasBarrier = stepsIn([step]).some(({ kind }) => kind === 'barrier');
  return hasBarrier || exitsOf([step]).some(({ together }) => together);
}

class Splitter {
  readonly #group: Workgroup;
  /** Pure values, with the length of the chain that gives them. */
  readonly #recipes = new Map<number, { step: StepOf<'let'>; depth: number }>();
  /** Other values and variables, with the end of the phase that defines them. */
  readonly #homes = new Map<number, { saves: Step[]; isSaved: boolean; isVariable: boolean }>();
  /** Set for each member that has returned while others go on. */
  #returned: Reference | undefined;

  constructor(group: Workgroup) {
    this.#group = group;
  }

  run(body: Steps): Steps {
    const steps = inRegion(this.#group.label, this.#split(body, true));
    return this.#returned
      ? [{ kind: 'clear', memory: arrayName(this.#returned) }, ...steps]
      : steps;
  }

  #split(block: Steps, isLast = false): Steps {
    const steps: Step[] = [];
    let phase: Step[] = [];
    for (const step of block) {
      if (!isShared(step)) {
        phase.push(step);
        continue;
      }
      steps.push(...this.#phase(phase, false));
      phase = [];
      if (step.kind === 'barrier') continue;
      steps.push(...this.#restore(usesOf(step), word(0)));
      steps.push(mapNested(step, (nested) => this.#split(nested)));
    }
    return [...steps, ...this.#phase(phase, isLast)];
  }

  #phase(steps: Steps, isLast: boolean): Steps {
    if (steps.length === 0) return [];
    const { ids, member, size } = this.#group;
    const all = stepsIn(steps);
    const label = {};
    const skip: Step[] = [];
    if (this.#returned) {
      const flag = ids.define(skip, 'u32', { kind: 'load', ...slotOf(this.#returned, member) });
      const condition = ids.define(skip, 'bool', { kind: 'op', op: 'ne', args: [flag, word(0)] });
      skip.push({ kind: 'if', condition, accept: [{ kind: 'leave', label }], reject: [] });
    }
    const restores = this.#restore(all.flatMap(usesOf), member);
    const changed = new Map(
      all.flatMap((step) => (step.kind === 'set' ? [[step.variable.id, step.variable]] : [])),
    );
    const work = this.#redirectReturns(steps, label, isLast);
    const body = [...skip, ...restores, ...work];
    for (const variable of changed.values())
      if (this.#homes.has(variable.id)) this.#save(variable, body);
    for (const step of steps) this.#register(step, body);
    // Later phases append their saves to `body`, so it must stay this very array.
    const region: Step = { kind: 'region', label, body };
    const rounds = { counter: member, from: word(0), to: word(size), step: 1 };
    return [{ kind: 'for', ...rounds, independent: true, body: [region] }];
  }

  #redirectReturns(steps: Steps, label: object, isLast: boolean): Steps {
    return steps.flatMap((step): Step | Step[] => {
      if (step.kind !== 'leave' || step.label !== this.#group.label) {
        return mapNested(step, (nested) => this.#redirectReturns(nested, label, isLast));
      }
      if (isLast) return { kind: 'leave', label };
      this.#returned ??= this.#declareArray(this.#group.ids.fresh('u32'));
      const slot = slotOf(this.#returned, this.#group.member);
      return [
        { kind: 'store', ...slot, value: word(1) },
        { kind: 'leave', label },
      ];
    });
  }

  #register(step: Step, saves: Step[]): void {
    const defined = step.kind === 'for' ? undefined : definedBy(step);
    if (!defined) return;
    if (step.kind === 'let' && isPure(step.expression)) {
      const depths = usesOf(step).map(({ id }) =>
        this.#homes.has(id) ? Infinity : (this.#recipes.get(id)?.depth ?? 0),
      );
      const depth = 1 + Math.max(0, ...depths);
      if (depth <= MOST_RECOMPUTED) return void this.#recipes.set(defined.id, { step, depth });
    }
    this.#homes.set(defined.id, { saves, isSaved: false, isVariable: step.kind === 'var' });
  }

  /** Brings what earlier phases defined back into scope, under the same ids. */
  #restore(uses: readonly Reference[], member: Operand): Steps {
    const { ids } = this.#group;
    const steps: Step[] = [];
    const restored = new Set<number>();
    const restore = (reference: Reference): void => {
      if (restored.has(reference.id)) return;
      restored.add(reference.id);
      const recipe = this.#recipes.get(reference.id);
      if (recipe) {
        usesOf(recipe.step).forEach(restore);
        steps.push(recipe.step);
      }
      const home = this.#homes.get(reference.id);
      if (!home) return;
      if (!home.isSaved) this.#save(this.#declareArray(reference), home.saves);
      home.isSaved = true;
      const result = home.isVariable ? ids.fresh(reference.type) : reference;
      const load = { kind: 'load', ...slotOf(reference, member) } as const;
      if (storedType(reference) === reference.type) {
        steps.push({ kind: 'let', result, expression: load });
      } else {
        const args = [ids.define(steps, storedType(reference), load)];
        steps.push({ kind: 'let', result, expression: { kind: 'op', op: 'convert', args } });
      }
      if (home.isVariable) steps.push({ kind: 'var', variable: reference, value: result });
    };
    uses.forEach(restore);
    return steps;
  }

  #save(reference: Reference, steps: Step[]): void {
    const { ids, member } = this.#group;
    let value = reference;
    if (this.#homes.get(reference.id)!.isVariable) {
      value = ids.define(steps, reference.type, { kind: 'get', variable: reference });
    }
    if (storedType(reference) !== reference.type) {
      value = ids.define(steps, storedType(reference), {
        kind: 'op',
        op: 'convert',
        args: [value],
      });
    }
    steps.push({ kind: 'store', ...slotOf(reference, member), value });
  }

  #declareArray(reference: Reference): Reference {
    const type = storedType(reference);
    const shape = { type, stride: lanesOf(type), length: this.#group.size };
    this.#group.arrays.push({ space: 'workgroup', name: arrayName(reference), ...shape });
    return reference;
  }
}

function storedType({ type }: Reference): NumericType {
  return (scalarOf(type) === 'bool' ? withScalar(type, 'u32') : type) as NumericType;
}

/** No kernel's own array can have such a name. */
function arrayName({ id }: Reference): string {
  return `\0${id}`;
}

function slotOf(
  reference: Reference,
  index: Operand,
): { memory: string; index: Operand; offset: 0 } {
  return { memory: arrayName(reference), index, offset: 0 };
}
