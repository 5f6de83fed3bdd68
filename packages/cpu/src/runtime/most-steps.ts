/** An upper bound on a dispatch's work, whatever its buffers hold. `costOf` only guesses. */
import type { Builtin, Kernel, Op } from '@isobit/ir';
import { COUNT_WORD } from '../emit/arguments.ts';
import type { Loop, Outline, Part, Term } from './outline.ts';

type Interval = readonly [low: number, high: number];

const WORDS = 0x100000000;
const ANY: Interval = [0, WORDS - 1];

const isExact = ([low, high]: Interval): boolean => low === high;

/** Before wrapping. */
const ARITHMETIC: Partial<Record<Op, (a: Interval, b: Interval) => Interval>> = {
  add: (a, b) => [a[0] + b[0], a[1] + b[1]],
  sub: (a, b) => [a[0] - b[1], a[1] - b[0]],
  mul: (a, b) => [a[0] * b[0], a[1] * b[1]],
  div: (a, b) => (b[0] > 0 ? [Math.floor(a[0] / b[1]), Math.floor(a[1] / b[0])] : ANY),
  rem: (a, b) => (b[0] > 0 ? [0, Math.min(a[1], b[1] - 1)] : ANY),
  shl: (a, b) => (isExact(b) ? [a[0] * ((1 << b[0]) >>> 0), a[1] * ((1 << b[0]) >>> 0)] : ANY),
  shr: (a, b) => (isExact(b) ? [a[0] >>> b[0], a[1] >>> b[0]] : [0, a[1]]),
  and: (a, b) => [0, Math.min(a[1], b[1])],
  min: (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1])],
  max: (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1])],
};

/** Takes the dispatch's argument words. It is infinite if a loop may never end. */
export function mostSteps(kernel: Kernel, { terms, body }: Outline, words: Uint32Array): number {
  const [count, size] = [words[COUNT_WORD], kernel.workgroupSize ?? 1];
  const groups = Math.max(Math.ceil(count / size), 1);
  const builtins: Partial<Record<Builtin, Interval>> = {
    index: [0, groups * size - 1],
    localIndex: [0, size - 1],
    workgroupIndex: [0, groups - 1],
  };
  const intervals: Interval[] = [];

  function intervalOf(term: Term): Interval | undefined {
    switch (term.kind) {
      case 'constant':
        return [term.bits, term.bits];
      // A count on the device may be lower.
      case 'argument':
        return [term.word === COUNT_WORD ? 0 : words[term.word], words[term.word]];
      case 'builtin':
        return builtins[term.builtin];
      // A counter that wraps makes its loop's bound infinite, so it need not be allowed for.
      case 'counter': {
        const [[low], [, high]] = term.args.map((position) => intervals[position]);
        return [low, Math.max(high - 1, low)];
      }
      case 'op': {
        const [a, b] = term.args.map((position) => intervals[position]);
        return term.types[1] === 'u32' ? ARITHMETIC[term.op]?.(a, b) : undefined;
      }
      default:
        return undefined;
    }
  }
  for (const term of terms) {
    const found = intervalOf(term);
    intervals.push(found && found[0] >= 0 && found[1] < WORDS ? found : ANY);
  }

  /** Sees that `min(from + n, end)` is at most `n` past `from`, wherever that is. */
  function mostDistance(from: number, to: number, depth = 0): number {
    const bounds = [intervals[to][1] - intervals[from][0]];
    const term = terms[to];
    if (term.kind === 'op' && depth < 4) {
      const { op, args } = term;
      if (op === 'min') bounds.push(...args.map((arg) => mostDistance(from, arg, depth + 1)));
      if (op === 'add' && args.includes(from))
        bounds.push(intervals[args[1 - args.indexOf(from)]][1]);
    }
    return Math.min(...bounds);
  }

  function mostRounds({ range }: Loop): number {
    if (!range) return Infinity;
    const [from, to, step] = range;
    if (intervals[to][1] + step > WORDS) return Infinity;
    return Math.max(Math.ceil(mostDistance(from, to) / step), 1);
  }

  const stepsIn = ({ steps, loops }: Part): number =>
    loops.reduce((total, loop) => total + mostRounds(loop) * stepsIn(loop.body), steps);
  return groups * size * stepsIn(body);
}
