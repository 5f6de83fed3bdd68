/** Guesses how much work a dispatch is, to decide which threads run it. No result depends on it. */
import {
  accessOf,
  buffersOf,
  definitionsIn,
  evaluateOp,
  isConstant,
  isLoop,
  isWide,
  memoryNamed,
  referencesOf,
  routinesIn,
  statementsIn,
  type ArrayMemory,
  type Block,
  type Kernel,
  type Operand,
  type Statement,
  type StatementOf,
} from '@isobit/ir';
import { argumentWord, COUNT_WORD, lengthWord } from '../emit/arguments.ts';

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

/** Takes what `taskOf` gives. */
export function costOf(kernel: Kernel): Cost {
  const units = kernel.body.findLast((statement) => statement.kind === 'for')!;
  const definitions = definitionsIn(units.body);
  const lengthWords = buffersOf(kernel).map(({ name }) => lengthWord(kernel, name));
  let isOpen = false;

  /** What an operand is in the first round of every loop, if the arguments alone decide it. */
  function known(operand: Operand, depth = 0): Estimate | undefined {
    if (isWide(operand.type)) return undefined;
    if (isConstant(operand)) return () => operand.bits[0];
    if (operand.id === units.counter.id) return () => 0;
    const statement = depth < 10 ? definitions.get(operand.id) : undefined;
    if (statement?.kind === 'for') return known(statement.from, depth + 1);
    if (statement?.kind !== 'let') return undefined;
    const { expression } = statement;
    const word = argumentWord(kernel, expression);
    if (word !== undefined) return (words) => words[word];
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
  function openRounds(loop: Statement, isNested: boolean): Estimate {
    isOpen = true;
    const limits = statementsIn([loop])
      .flatMap((statement) => {
        const isTest = statement.kind === 'let' && statement.result.type === 'bool';
        return (isTest ? referencesOf(statement) : []).flatMap(({ id, type }) => {
          const source = type === 'u32' ? definitions.get(id) : undefined;
          return (
            (source?.kind === 'let' ? argumentWord(kernel, source.expression) : undefined) ?? []
          );
        });
      })
      .filter((limit) => limit !== COUNT_WORD && !lengthWords.includes(limit));
    if (isNested) return () => OPEN_ROUNDS / 2;
    return (words) => {
      const share = Math.max(0, ...lengthWords.map((at) => words[at])) / (words[COUNT_WORD] || 1);
      return Math.max(OPEN_ROUNDS, share, ...limits.map((at) => words[at]));
    };
  }

  function ofLoop(loop: StatementOf<'for' | 'loop'>, inOpenLoop: boolean): Estimate {
    const [from, to] = loop.kind === 'for' ? [known(loop.from), known(loop.to)] : [];
    const stride = loop.kind === 'for' ? loop.step : 1;
    const rounds: Estimate =
      from && to
        ? (words) => Math.max((to(words) - from(words)) / stride, 1)
        : openRounds(loop, inOpenLoop);
    const round = ofBlock(loop.body, inOpenLoop || !from || !to);
    return (words) => rounds(words) * round(words);
  }

  function ofBlock(block: Block, inOpenLoop: boolean): Estimate {
    let fixed = 1;
    const loops: Estimate[] = [];
    const add = (statement: Statement): void => {
      fixed += accessOf(statement) ? ACCESS_STEPS : 1;
      if (isLoop(statement)) loops.push(ofLoop(statement, inOpenLoop));
      else if (statement.kind === 'if') [...statement.accept, ...statement.reject].forEach(add);
      else if (statement.kind === 'block') statement.body.forEach(add);
      else if (statement.kind === 'clear')
        fixed += (memoryNamed(kernel, statement.memory) as ArrayMemory).length / 4;
      else if (statement.kind === 'let' && statement.expression.kind === 'call') {
        const { routine } = statement.expression;
        const called = [routine, ...routinesIn(routine.body)].flatMap((each) =>
          statementsIn(each.body),
        );
        fixed += called.length;
        isOpen ||= called.some(isLoop);
      }
    };
    block.forEach(add);
    return (words) => loops.reduce((total, loop) => total + loop(words), fixed);
  }

  const steps = ofBlock(units.body, false);
  return { steps, isOpen };
}
