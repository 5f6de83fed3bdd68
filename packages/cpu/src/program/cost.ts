/** Guesses how much work a dispatch is, to decide which threads run it. No result depends on it. */
import {
  buffersOf,
  evaluateOp,
  isConstant,
  statementsIn,
  routinesIn,
  type Operand,
} from '@isobit/ir';
import { COUNT_WORD, lengthWord } from './arguments.ts';
import type { Program } from './program.ts';
import {
  definitionsIn,
  placeOf,
  stepsIn,
  usesOf,
  type Step,
  type StepOf,
  type Steps,
} from './steps.ts';

/** Evaluated on a dispatch's argument words. */
type Estimate = (words: Uint32Array) => number;

export interface Cost {
  /** Steps per unit. */
  readonly steps: Estimate;
  /** Whether a loop's length depends on the data, so that `steps` may be far out. */
  readonly isOpen: boolean;
}

const ACCESS_STEPS = 3;
const OPEN_ROUNDS = 8;

export function costOf({ kernel, body, arrays, first }: Program): Cost {
  const definitions = definitionsIn(body);
  const lengthWords = buffersOf(kernel).map(({ name }) => lengthWord(kernel, name));
  let isOpen = false;

  /** What an operand is in the first round of every loop, if the arguments alone decide it. */
  function known(operand: Operand, depth = 0): Estimate | undefined {
    if (isConstant(operand)) return () => operand.bits[0];
    if (operand.id === first.id) return () => 0;
    const step = depth < 10 ? definitions.get(operand.id) : undefined;
    if (step?.kind === 'for') return known(step.from, depth + 1);
    if (step?.kind !== 'let') return undefined;
    const { expression } = step;
    if (expression.kind === 'argument') return (words) => words[expression.word];
    if (expression.kind !== 'op') return undefined;
    const args = expression.args.map((arg) => known(arg, depth + 1));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    const { type } = expression.args.at(-1)!;
    return (words) =>
      evaluateOp(
        expression.op,
        args.map((arg) => [arg(words)]),
        type,
        operand.type,
      )[0];
  }

  /** An open loop is taken to cover its share of the longest buffer, or to run up to a uniform. */
  function openRounds(loop: Step, isNested: boolean): Estimate {
    isOpen = true;
    const limits = stepsIn([loop])
      .flatMap((step) => {
        const isTest = step.kind === 'let' && step.result.type === 'bool';
        return (isTest ? usesOf(step) : []).flatMap(({ id, type }) => {
          const source = type === 'u32' ? definitions.get(id) : undefined;
          return source?.kind === 'let' && source.expression.kind === 'argument'
            ? source.expression.word
            : [];
        });
      })
      .filter((limit) => limit !== COUNT_WORD && !lengthWords.includes(limit));
    if (isNested) return () => OPEN_ROUNDS / 2;
    return (words) => {
      const share = Math.max(0, ...lengthWords.map((at) => words[at])) / (words[COUNT_WORD] || 1);
      return Math.max(OPEN_ROUNDS, share, ...limits.map((at) => words[at]));
    };
  }

  function ofLoop(loop: StepOf<'for' | 'loop'>, inOpenLoop: boolean): Estimate {
    const [from, to] = loop.kind === 'for' ? [known(loop.from), known(loop.to)] : [];
    const stride = loop.kind === 'for' ? loop.step : 1;
    const rounds: Estimate =
      from && to
        ? (words) => Math.max((to(words) - from(words)) / stride, 1)
        : openRounds(loop, inOpenLoop);
    const round = ofSteps(loop.body, inOpenLoop || !from || !to);
    return (words) => rounds(words) * round(words);
  }

  function ofSteps(steps: Steps, inOpenLoop: boolean): Estimate {
    let fixed = 1;
    const loops: Estimate[] = [];
    const add = (step: Step): void => {
      fixed += placeOf(step) ? ACCESS_STEPS : 1;
      if (step.kind === 'for' || step.kind === 'loop') loops.push(ofLoop(step, inOpenLoop));
      else if (step.kind === 'if') [...step.accept, ...step.reject].forEach(add);
      else if (step.kind === 'region') step.body.forEach(add);
      else if (step.kind === 'clear')
        fixed += arrays.find(({ name }) => name === step.memory)!.length / 4;
      else if (step.kind === 'let' && step.expression.kind === 'call') {
        const { routine } = step.expression;
        const called = [routine, ...routinesIn(routine.body)].flatMap((each) =>
          statementsIn(each.body),
        );
        fixed += called.length;
        isOpen ||= called.some((statement) => 'body' in statement);
      }
    };
    steps.forEach(add);
    return (words) => loops.reduce((total, loop) => total + loop(words), fixed);
  }

  const units = body.findLast((step) => step.kind === 'for')!;
  const steps = ofSteps(units.body, false);
  return { steps, isOpen };
}
