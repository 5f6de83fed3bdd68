/** Guesses how much work a dispatch is, to decide which threads run it. No result depends on it. */
import { buffersOf, evaluateOp, type Kernel } from '@isobit/ir';
import { COUNT_WORD, lengthWord } from '../emit/arguments.ts';
import type { Loop, Outline, Part, Term } from './outline.ts';

export interface Cost {
  /** Steps per unit, given a dispatch's argument words. */
  readonly steps: (words: Uint32Array) => number;
  /** Whether a loop's length depends on the data, so that `steps` may be far out. */
  readonly isOpen: boolean;
}

const OPEN_ROUNDS = 8;

const hasOpenLoop = ({ loops }: Part): boolean =>
  loops.some(({ limits, body }) => limits || hasOpenLoop(body));

/** Each term in the first round of every loop. What depends on the data comes out as anything. */
function firstValues(terms: readonly Term[], words: Uint32Array): number[] {
  const values: number[] = [];
  for (const term of terms) {
    if (term.kind === 'op') {
      const args = term.args.map((position) => [values[position]]);
      values.push(evaluateOp(term.op, args, term.types[0], term.types[1])[0]);
    } else if (term.kind === 'counter') values.push(values[term.args[0]]);
    else if (term.kind === 'argument') values.push(words[term.word]);
    else values.push(term.kind === 'constant' ? term.bits : 0);
  }
  return values;
}

export function costOf(kernel: Kernel, { terms, body }: Outline): Cost {
  const size = kernel.workgroupSize ?? 1;
  const isOpen = hasOpenLoop(body);
  const lengthWords = isOpen ? buffersOf(kernel).map(({ name }) => lengthWord(kernel, name)) : [];
  let clearing = 0;
  for (const memory of kernel.memories)
    if (memory.space !== 'buffer')
      clearing += (memory.length / 4) * (memory.space === 'local' ? size : 1);

  function estimate(words: Uint32Array): number {
    const values = firstValues(terms, words);
    /** An open loop is taken to cover its share of the longest buffer, or to run up to a uniform. */
    function roundsOf({ range, limits }: Loop, inOpenLoop: boolean): number {
      if (!limits) return Math.max((values[range![1]] - values[range![0]]) / range![2], 1);
      if (inOpenLoop) return OPEN_ROUNDS / 2;
      const share = Math.max(0, ...lengthWords.map((at) => words[at])) / (words[COUNT_WORD] || 1);
      return Math.max(OPEN_ROUNDS, share, ...limits.map((at) => words[at]));
    }
    const stepsIn = ({ steps, loops }: Part, inOpenLoop: boolean): number =>
      loops.reduce(
        (total, loop) =>
          total + roundsOf(loop, inOpenLoop) * stepsIn(loop.body, inOpenLoop || !!loop.limits),
        steps,
      );
    return clearing + size * stepsIn(body, false);
  }

  const fixed = clearing + size * body.steps;
  return { steps: body.loops.length === 0 ? () => fixed : estimate, isOpen };
}
