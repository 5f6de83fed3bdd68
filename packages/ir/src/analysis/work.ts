/** Estimates how long a dispatch keeps a GPU busy, so that a back end can stay clear of its watchdog. */
import type { DispatchCommand } from '../device.ts';
import {
  buffersOf,
  isConstant,
  type Block,
  type Expression,
  type Kernel,
  type Operand,
} from '../nodes.ts';
import { wordsOf } from '../types.ts';
import type { Op } from '../ops.ts';

type Sizes = Omit<DispatchCommand, 'kind'>;
type Estimate = (sizes: Sizes) => number;

/** About a fifth of a second on a small integrated GPU, against watchdogs of two seconds and more. */
export const SUBMIT_STEPS = 0x400000000;

/** For a loop whose length depends on the data. */
const ASSUMED_ROUNDS = 16;
/** A GPU runs about this many invocations at once, so fewer would not end sooner. */
const SHORTEST_SLICE = 8192;

const ARITHMETIC: Partial<Record<Op, (a: number, b: number) => number>> = {
  add: (a, b) => (a + b) >>> 0,
  sub: (a, b) => (a - b) >>> 0,
  mul: (a, b) => Math.imul(a, b) >>> 0,
  div: (a, b) => Math.floor(a / Math.max(b, 1)),
  shl: (a, b) => (a << b) >>> 0,
  shr: (a, b) => a >>> b,
  min: Math.min,
  max: Math.max,
};

function estimateOf(kernel: Kernel, body: Block): Estimate {
  const values = new Map<number, Estimate | undefined>();
  const valueOf = (operand: Operand): Estimate | undefined =>
    isConstant(operand) ? () => operand.bits[0] : values.get(operand.id);

  /** For a word that the host knows. */
  function evaluatorOf(expression: Expression): Estimate | undefined {
    switch (expression.kind) {
      case 'length': {
        const slot = buffersOf(kernel).findIndex(({ name }) => name === expression.memory);
        return ({ buffers }) => buffers[slot].length;
      }
      case 'uniform': {
        const position = kernel.uniforms.findIndex(({ name }) => name === expression.uniform);
        const word = kernel.uniforms
          .slice(0, position)
          .reduce((sum, { type }) => sum + wordsOf(type), 0);
        return ({ uniforms }) => uniforms[word];
      }
      case 'builtin':
        if (expression.builtin !== 'count') return undefined;
        return ({ count }) => (typeof count === 'number' ? count : count.max);
      case 'op': {
        const [combine, [a, b]] = [ARITHMETIC[expression.op], expression.args.map(valueOf)];
        return combine && a && b && ((sizes) => combine(a(sizes), b(sizes)));
      }
      default:
        return undefined;
    }
  }

  function stepsIn(block: Block): Estimate {
    const nested: Estimate[] = [];
    for (const statement of block) {
      if (statement.kind === 'let') {
        const { expression, result } = statement;
        if (result.type === 'u32') values.set(result.id, evaluatorOf(expression));
        if (expression.kind === 'call') nested.push(estimateFor(kernel, expression.routine.body));
      } else if (statement.kind === 'if') {
        nested.push(stepsIn(statement.accept), stepsIn(statement.reject));
      } else if ('body' in statement) {
        const round = stepsIn(statement.body);
        const [from, to] =
          statement.kind === 'for' ? [statement.from, statement.to].map(valueOf) : [];
        const step = statement.kind === 'for' ? statement.step : 1;
        nested.push(
          (sizes) =>
            round(sizes) *
            (from && to ? Math.max(to(sizes) - from(sizes), 0) / step : ASSUMED_ROUNDS),
        );
      }
    }
    return (sizes) => nested.reduce((sum, each) => sum + each(sizes), block.length);
  }
  return stepsIn(body);
}

const estimates = new WeakMap<object, Estimate>();

/** A routine sees no uniform or buffer, so its estimate serves every kernel. */
function estimateFor(kernel: Kernel, body: Block): Estimate {
  const key = body === kernel.body ? kernel : body;
  if (!estimates.has(key)) estimates.set(key, estimateOf(kernel, body));
  return estimates.get(key)!;
}

/** Roughly how many statements one invocation runs. */
export function stepsPerInvocation(sizes: Sizes): number {
  return Math.max(estimateFor(sizes.kernel, sizes.kernel.body)(sizes), 1);
}

/** How many invocations to give the GPU at a time. */
export function sliceLength(steps: number, limit: number): number {
  return Math.max(Math.floor(limit / steps), Math.min(SHORTEST_SLICE, limit));
}
