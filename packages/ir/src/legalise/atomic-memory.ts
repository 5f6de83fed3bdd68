/** Back ends keep a memory atomic or plain as a whole, and give an atomic one a single type. */
import { construct } from '../builder/constructors.ts';
import { variable, when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { apply, define } from '../builder/value.ts';
import {
  memoryNamed,
  type Access,
  type AtomicOp,
  type ExpressionOf,
  type Kernel,
  type Memory,
} from '../nodes.ts';
import { scalarOf, wordsOf } from '../types.ts';
import { accessOf, statementsIn } from '../walk.ts';
import { addReplaced, derive, wordOf, laneWords, type Word } from './derive.ts';

/** Gives the kernel itself if every memory with atomics is marked as such. */
export function withAtomicMemories(kernel: Kernel): Kernel {
  const types = new Map<string, 'u32' | 'i32'>();
  const isOrdering = (op: AtomicOp): boolean => op === 'min' || op === 'max';
  for (const statement of statementsIn(kernel.body)) {
    if (statement.kind !== 'let' || statement.expression.kind !== 'atomic') continue;
    const { memory, op } = statement.expression;
    if (memoryNamed(kernel, memory).atomic || (types.has(memory) && !isOrdering(op))) continue;
    types.set(memory, statement.result.type as 'u32');
  }
  if (types.size === 0) return kernel;

  function update(
    { memory, index, offset }: Access,
    step: number,
    op: AtomicOp,
    ...values: Word[]
  ): Word {
    const [type, { stride }] = [types.get(memory) as 'u32', memoryNamed(kernel, memory)];
    const ahead = Math.floor((offset + step) / stride);
    const access = {
      memory,
      index: wordOf(index).add(ahead).operand(),
      offset: (offset + step) % stride,
    };
    const args = values.map((value) => value.bitcast(type).operand());
    return define(type, { kind: 'atomic', op, args, ...access });
  }

  /** A minimum or maximum of the other signedness. */
  function byExchanges(atomic: ExpressionOf<'atomic'>, value: Word): Word {
    const trace = currentTrace();
    const earlier = variable(update(atomic, 0, 'load').bitcast(value.type), 'earlier');
    const body = trace.block(() => {
      const expected = earlier.get();
      const wanted = apply<'u32'>(atomic.op as 'min', expected, value);
      earlier.set(update(atomic, 0, 'compareExchange', expected, wanted).bitcast(value.type));
      when(earlier.eq(expected), () => trace.add({ kind: 'break' }));
    });
    trace.add({ kind: 'loop', body });
    return earlier.get();
  }

  const memories = kernel.memories.map((memory): Memory =>
    types.has(memory.name) ? { ...memory, type: types.get(memory.name)!, atomic: true } : memory,
  );
  return derive({ ...kernel, memories }, () =>
    addReplaced(kernel.body, (statement) => {
      const access = accessOf(statement);
      if (!access || !types.has(access.memory)) return undefined;
      if (statement.kind === 'store') {
        laneWords(wordOf(statement.value)).forEach((word, step) =>
          update(access, step, 'exchange', word),
        );
        return 'replaced';
      }
      if (statement.kind !== 'let') return undefined;
      const { expression, result } = statement;
      const scalar = scalarOf(result.type) as 'u32';
      if (expression.kind !== 'atomic') {
        const load = (_: unknown, step: number): Word =>
          update(access, step, 'load').bitcast(scalar);
        return construct(result.type, Array.from({ length: wordsOf(result.type) }, load));
      }
      if (scalar === types.get(access.memory)) return undefined;
      const args = expression.args.map(wordOf);
      if (isOrdering(expression.op)) return byExchanges(expression, args[0]);
      return update(access, 0, expression.op, ...args).bitcast(scalar);
    }),
  );
}

/** The reverse: every memory takes any access, which leaves passes free to add plain ones. */
export function withoutAtomicMarks(kernel: Kernel): Kernel {
  return { ...kernel, memories: kernel.memories.map((memory) => ({ ...memory, atomic: false })) };
}
