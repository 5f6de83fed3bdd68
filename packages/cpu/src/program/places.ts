import { isConstant, memoryNamed, type Operand } from '@isobit/ir';
import { lengthWord } from './arguments.ts';
import type { Program } from './program.ts';
import { word, type Place, type Step } from './steps.ts';

const LARGEST_FOLDED_INDEX = 0x10000;

export function strideOf({ kernel, arrays }: Program, memory: string): number {
  return (arrays.find(({ name }) => name === memory) ?? memoryNamed(kernel, memory)).stride;
}

/** The first index for which element `index + reach` does not exist. It appends to `steps`. */
export function limitOf(
  { kernel, arrays, ids }: Program,
  memory: string,
  reach: number,
  steps: Step[],
): Operand {
  const array = arrays.find(({ name }) => name === memory);
  if (array) return word(Math.max(array.length - reach, 0));
  const length = ids.define(steps, 'u32', { kind: 'argument', word: lengthWord(kernel, memory) });
  return reach === 0
    ? length
    : ids.compute(steps, 'sub', ids.compute(steps, 'max', length, word(reach)), word(reach));
}

/** An index as a value plus small constants, which an instruction can add by itself. */
export function splitIndex(
  index: Operand,
  definitions: ReadonlyMap<number, Step>,
): { root: Operand; ahead: number } {
  const step = isConstant(index) ? undefined : definitions.get(index.id);
  if (step?.kind === 'let' && step.expression.kind === 'op' && step.expression.op === 'add') {
    const [value, addend] = step.expression.args;
    if (isConstant(addend) && addend.bits[0] <= LARGEST_FOLDED_INDEX) {
      const { root, ahead } = splitIndex(value, definitions);
      return { root, ahead: ahead + addend.bits[0] };
    }
  }
  return { root: index, ahead: 0 };
}

export function withPlace(step: Step, place: Place): Step {
  return (step.kind === 'let' ? { ...step, expression: place } : place) as Step;
}
