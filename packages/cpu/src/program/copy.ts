import { evaluateOp, isConstant, type Operand, type Reference } from '@isobit/ir';
import {
  mapUses,
  placeOf,
  stepsIn,
  word,
  type Ids,
  type Step,
  type StepOf,
  type Steps,
} from './steps.ts';

/** The most steps that a loop may grow to by unrolling. */
const MOST_UNROLLED = 48;
/** The same, where that may let a local array live in registers. */
const MOST_UNROLLED_FOR_ARRAYS = 400;

/** How often a loop with constant bounds goes round. */
export function roundsOf({ from, to, step }: StepOf<'for'>): number | undefined {
  if (!isConstant(from) || !isConstant(to) || to.bits[0] + step > 0xffffffff) return undefined;
  return Math.max(Math.ceil((to.bits[0] - from.bits[0]) / step), 0);
}

/**
 * Copies steps under fresh ids and labels, and folds the constants that inlining brought together.
 * Given the local arrays' names, it also unrolls short loops.
 */
export function copySteps(source: Steps, ids: Ids, localArrays?: ReadonlySet<string>): Steps {
  const values = new Map<number, Operand>();
  const labels = new Map<object, object>();
  const rename = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (values.get(operand.id) ?? operand);

  function declare({ id, type }: Reference): Reference {
    const fresh = ids.fresh(type);
    values.set(id, fresh);
    return fresh;
  }

  function shouldUnroll(loop: StepOf<'for'>): boolean {
    const rounds = roundsOf(loop);
    if (!localArrays || rounds === undefined || loop.independent) return false;
    const inner = stepsIn(loop.body);
    const usesArray = inner.some((step) => localArrays.has(placeOf(step)?.memory ?? ''));
    const size = inner.reduce(
      (total, step) => (step.kind === 'for' ? total * (roundsOf(step) ?? Infinity) : total),
      inner.length || 1,
    );
    return rounds * size <= (usesArray ? MOST_UNROLLED_FOR_ARRAYS : MOST_UNROLLED);
  }

  function copyLet(step: StepOf<'let'>, steps: Step[]): void {
    const { result, expression } = step;
    if (expression.kind === 'op' && expression.args.every(isConstant)) {
      const { op, args } = expression;
      const bits = evaluateOp(
        op,
        args.map((arg) => arg.bits),
        args.at(-1)!.type,
        result.type,
      );
      values.set(result.id, { type: result.type, bits });
    } else {
      steps.push({ ...step, result: declare(result) });
    }
  }

  function copy(block: Steps, steps: Step[] = []): Steps {
    for (const original of block) {
      const step = mapUses(original, rename);
      switch (step.kind) {
        case 'let':
          copyLet(step, steps);
          break;
        case 'var':
          steps.push({ ...step, variable: declare(step.variable) });
          break;
        case 'if':
          if (isConstant(step.condition))
            copy(step.condition.bits[0] ? step.accept : step.reject, steps);
          else steps.push({ ...step, accept: copy(step.accept), reject: copy(step.reject) });
          break;
        case 'for':
          if (isConstant(step.from) && shouldUnroll(step)) {
            for (let round = 0; round < roundsOf(step)!; round++) {
              values.set(step.counter.id, word(step.from.bits[0] + round * step.step));
              copy(step.body, steps);
            }
          } else {
            steps.push({ ...step, counter: declare(step.counter), body: copy(step.body) });
          }
          break;
        case 'loop':
          steps.push({ ...step, body: copy(step.body) });
          break;
        case 'region': {
          const label = {};
          labels.set(step.label, label);
          steps.push({ ...step, label, body: copy(step.body) });
          break;
        }
        case 'leave':
          steps.push({ ...step, label: labels.get(step.label) ?? step.label });
          break;
        default:
          steps.push(step);
      }
    }
    return steps;
  }

  return copy(source);
}
