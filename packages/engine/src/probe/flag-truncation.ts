/** Adds to a lowered kernel the code that reports a spent loop budget. */
import {
  bool,
  breakLoop,
  buffersOf,
  currentTrace,
  exit,
  mapBlocks,
  rewriteInto,
  simplify,
  statementsIn,
  traceBeside,
  u32,
  Value,
  variable,
  when,
  type Block,
  type BufferMemory,
  type Kernel,
  type Statement,
  type Variable,
} from '@isobit/ir';
import { isLoopBudgetSpent, mostIterations } from './loop-cap.ts';

const WORDS = { space: 'buffer', type: 'u32', stride: 1 } as const;

/** With one more buffer, whose first word becomes `mark` if any invocation was cut short. */
export function flagByStore(kernel: Kernel, mark: number): Kernel {
  return extended(kernel, (declare) => {
    const memory = declare({ ...WORDS, access: 'storage', name: 'truncated' });
    checkAtEachEnd(kernel.body, () => storeFirstWord(memory, u32(mark)));
  });
}

/**
 * For a device with no free stores: one more output for each size of slot, not zero where an
 * invocation was cut short. Such a device gives outputs passes of their own, with only the code that
 * they need. So each flag has its outputs' shape and depends on all that is stored in them.
 */
export function flagByOutputs(kernel: Kernel): Kernel {
  return extended(kernel, (declare) => {
    const flags = new Map<number, { memory: string; witness: Variable<'u32'> }>();
    const witnesses = new Map<string, Variable<'u32'>>();
    for (const output of buffersOf(kernel)) {
      if (!('slot' in output)) continue;
      const slot = output.slot * output.stride;
      if (!flags.has(slot)) {
        const memory = declare({ ...WORDS, access: 'output', name: 'truncated', slot });
        flags.set(slot, { memory, witness: variable(u32(1), 'witness') });
      }
      witnesses.set(output.name, flags.get(slot)!.witness);
    }
    const trace = currentTrace();
    const body = trace.block(() =>
      rewriteInto(trace, kernel.body, (statement) => {
        const witness = statement.kind === 'store' && witnesses.get(statement.memory);
        if (!witness) return undefined;
        const words = new Value<'u32'>(statement.value).bitcast('u32').lanes();
        const start = witness.add(new Value<'u32'>(statement.index));
        witness.set(words.reduce((sum, word) => sum.add(word), start));
        return undefined;
      }),
    );
    checkAtEachEnd(body, () => {
      for (const { memory, witness } of flags.values()) storeFirstWord(memory, witness.or(1));
    });
  });
}

function extended(
  kernel: Kernel,
  write: (declare: (memory: BufferMemory) => string) => void,
): Kernel {
  const trace = traceBeside(kernel.name, kernel.body);
  trace.uniforms.push(...kernel.uniforms);
  trace.memories.push(...kernel.memories);
  const declare = (memory: BufferMemory): string => {
    const name = trace.freeName(memory.name);
    trace.memories.push({ ...memory, name });
    return name;
  };
  const body = trace.block(() => write(declare));
  // Folding keeps the promise that no operation has only constant operands.
  return simplify({ ...kernel, memories: trace.memories, body });
}

function storeFirstWord(memory: string, value: Value<'u32'>): void {
  currentTrace().add({
    kind: 'store',
    memory,
    index: u32(0).operand(),
    offset: 0,
    value: value.operand(),
  });
}

const isReturn = ({ kind }: Statement): boolean => kind === 'return';

/** Writes `body`, with `raise` to run if the budget is spent when an invocation ends. */
function checkAtEachEnd(body: Block, raise: () => void): void {
  const trace = currentTrace();
  const isLeaving = variable(bool(false), 'isLeaving');
  let hasLooped = false;

  // The check is itself a loop and would drain the budget inside another, so returns leave loops first.
  function leave(inLoop: boolean): void {
    if (inLoop) {
      isLeaving.set(true);
      return breakLoop();
    }
    if (hasLooped) when(isLoopBudgetSpent(), raise);
    exit();
  }

  function write(block: Block, inLoop: boolean): void {
    for (const statement of block) {
      if (isReturn(statement)) return leave(inLoop);
      const isLoop = 'body' in statement;
      hasLooped ||= statement.kind !== 'if' && mostIterations([statement]) > 0;
      trace.add(
        mapBlocks(statement, (nested) => trace.block(() => write(nested, inLoop || isLoop))),
      );
      if (isLoop && statementsIn(statement.body).some(isReturn))
        when(isLeaving, () => leave(inLoop));
    }
  }

  write([...body, { kind: 'return' }], false);
}
