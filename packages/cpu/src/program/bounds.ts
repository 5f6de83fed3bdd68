/** Removes bounds checks: for good where constants prove it, or behind one test before a loop. */
import { isConstant, lanesOf, type Operand } from '@isobit/ir';
import { copySteps, roundsOf } from './copy.ts';
import { cursorsIn } from './cursors.ts';
import { limitOf, splitIndex, strideOf, withPlace } from './places.ts';
import type { Program } from './program.ts';
import { constantOf, Ranges, type Range } from './ranges.ts';
import { checkRecordsOnce } from './records.ts';
import {
  accessedType,
  definitionsIn,
  mapNested,
  mapUses,
  placeOf,
  reachOf,
  stepsIn,
  type Place,
  type Step,
  type StepOf,
  type Steps,
} from './steps.ts';

/** An inner loop this short is covered by the test before the loop round it. */
const MOST_COVERED_ROUNDS = 32;
const LONGEST_DOUBLED_LOOP = 1500;

class Prover {
  readonly ranges: Ranges;
  /** What must hold for the accesses that were marked as safe. */
  readonly conditions = new Set<Operand>();
  readonly #program: Program;
  readonly #definitions: ReadonlyMap<number, Step>;
  readonly #mayTest: boolean;
  readonly #limits = new Map<string, Operand>();

  constructor(program: Program, steps: Steps, mayTest: boolean) {
    this.#program = program;
    this.#definitions = definitionsIn(steps);
    this.#mayTest = mayTest;
    this.ranges = new Ranges(program.ids, this.#definitions, mayTest);
  }

  mark(steps: Steps): Steps {
    return steps.map((step): Step => {
      const place = placeOf(step);
      const safe = place && !place.isSafe && this.#prove(place, lanesOf(accessedType(step)));
      if (!safe) return mapNested(step, (nested) => this.mark(nested));
      return withPlace(step, safe);
    });
  }

  #prove(place: Place, words: number): Place | undefined {
    const isArray = this.#program.arrays.some(({ name }) => name === place.memory);
    if (!isArray && !this.#mayTest) return undefined;
    const range = this.ranges.of(place.index);
    if (range.isLoose && !(isArray && isCertain(range))) return undefined;
    const stride = strideOf(this.#program, place.memory);
    const fits = this.ranges.compute(
      'lt',
      range.high,
      this.#limitOf(place.memory, reachOf(stride, place.offset, words)),
    );
    if (constantOf(fits) === 0) return undefined;
    for (const condition of [...range.conditions, fits])
      if (!isConstant(condition)) this.conditions.add(condition);
    // The range shows that the constants were added without wrapping.
    const { root, ahead } = splitIndex(place.index, this.#definitions);
    return { ...place, index: root, offset: place.offset + ahead * stride, isSafe: true };
  }

  #limitOf(memory: string, reach: number): Operand {
    const key = `${reach} ${memory}`;
    if (!this.#limits.has(key))
      this.#limits.set(key, limitOf(this.#program, memory, reach, this.ranges.steps));
    return this.#limits.get(key)!;
  }
}

function isCertain({ high, conditions }: Range): boolean {
  return isConstant(high) && conditions.length === 0;
}

/** Decides the comparisons that constants settle, such as those that keep an index in its slot. */
export function settleComparisons({ ids }: Program, body: Steps): Steps {
  const ranges = new Ranges(ids, definitionsIn(body), false);
  const settled = new Map<number, Operand>();
  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (settled.get(operand.id) ?? operand);
  function settle(original: Step): Step {
    const step = mapUses(original, replace);
    if (step.kind !== 'let' || step.expression.kind !== 'op')
      return mapNested(step, (nested) => nested.map(settle));
    const { op, args } = step.expression;
    if (op === 'select' && args[0].type === 'bool' && isConstant(args[0])) {
      settled.set(step.result.id, args[args[0].bits[0] ? 1 : 2]);
    } else if (op === 'lt' && args[1].type === 'u32' && isConstant(args[1])) {
      const isBelow = constantOf(ranges.of(args[0]).high)! < args[1].bits[0];
      if (isBelow) settled.set(step.result.id, { type: 'bool', bits: [1] });
    }
    return step;
  }
  return body.map(settle);
}

export function markSafeArrayAccesses(program: Program, body: Steps): Steps {
  return new Prover(program, body, false).mark(body);
}

function isInnermost({ body }: StepOf<'for'>): boolean {
  const isShort = (step: Step): boolean =>
    step.kind === 'for'
      ? (roundsOf(step) ?? Infinity) <= MOST_COVERED_ROUNDS
      : step.kind !== 'loop';
  return stepsIn(body).every(isShort);
}

/** Gives each innermost counted loop a twin without the checks that one test beforehand covers. */
export function versionLoops(program: Program, body: Steps, inWideLoop = false): Steps {
  return body.flatMap((step): Step | Steps => {
    if (step.kind === 'for' && step.isRare) return step;
    const isWide = inWideLoop || (step.kind === 'for' && step.isWide === true);
    if (step.kind !== 'for' || !isInnermost(step))
      return mapNested(step, (nested) => versionLoops(program, nested, isWide));
    if (stepsIn(step.body).length > LONGEST_DOUBLED_LOOP) return step;
    const prover = new Prover(program, [step], true);
    const { ranges, conditions } = prover;
    for (const [id, cursor] of cursorsIn(step)) ranges.follow(id, cursor, step);
    const marked = prover.mark(step.body);
    const accept = [{ ...step, body: isWide ? marked : checkRecordsOnce(program, marked) }];
    if (conditions.size === 0) return accept;
    const condition = [...conditions].reduce((all, each) => ranges.compute('and', all, each));
    const reject = copySteps([step], program.ids);
    return [...ranges.steps, { kind: 'if', condition, accept, reject, isGuard: true }];
  });
}
