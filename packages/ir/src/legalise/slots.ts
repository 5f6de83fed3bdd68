/** Other ways for a kernel to see the slots of its `output` and `inout` buffers. */
import { construct, u32 } from '../builder/constructors.ts';
import { when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, type Value } from '../builder/value.ts';
import { isConstant, type Access, type Kernel, type StatementOf } from '../nodes.ts';
import type { SlotMemory } from '../passes/own-slots.ts';
import { countedLoop } from '../passes/rewrite.ts';
import { scalarOf, wordsOf, type Type } from '../types.ts';
import { accessOf, statementsIn } from '../walk.ts';
import {
  addReplaced,
  asInput,
  builtinWord,
  derive,
  lengthOf,
  loadWord,
  memoryOf,
  NOWHERE,
  storeValue,
  wordOf,
  writtenBy,
  type Word,
} from './derive.ts';

/** Where some of an access's lanes lie. */
export interface Portion {
  readonly index: Word;
  readonly offset: number;
  readonly type: Type;
  /** Whether that is one of the `length` elements. */
  readonly isInside: Value<'bool'>;
}

/** An access to an array of `length` elements, whole if it cannot run past their end, else by lane. */
export function portionsOf(access: Access, type: Type, stride: number, length: number): Portion[] {
  const span = Math.ceil((access.offset + wordsOf(type)) / stride);
  const isWhole = span === 1 || (isConstant(access.index) && access.index.bits[0] + span <= length);
  return Array.from({ length: isWhole ? 1 : wordsOf(type) }, (_, step) => {
    const [word, first] = [access.offset + step, wordOf(access.index)];
    const ahead = Math.floor(word / stride);
    return {
      index: ahead ? first.add(ahead) : first,
      offset: word % stride,
      type: isWhole ? type : scalarOf(type),
      isInside: first.lt(Math.max(length - ahead, 0)),
    };
  });
}

/**
 * For a part of a kernel: leaves out the memories that it does not mention, each of which would take
 * a binding. Of the outputs that it does not write, it zeroes only those that are `kept`.
 */
export function withOwnMemories(kernel: Kernel, kept: readonly string[] = []): Kernel {
  const statements = statementsIn(kernel.body);
  const [mentioned, written] = [memoryOf, writtenBy].map(
    (of) => new Set([...statements.map(of), ...kept]),
  );
  const memories = kernel.memories
    .filter(({ name }) => mentioned.has(name))
    .map((memory) =>
      'slot' in memory && memory.access === 'output' && !written.has(memory.name)
        ? asInput(memory)
        : memory,
    );
  return withUnwrittenAsInputs({ ...kernel, memories });
}

/** Buffers that a kernel may change and does not become inputs, so that no pass is drawn for them. */
export function withUnwrittenAsInputs(kernel: Kernel): Kernel {
  const written = new Set(statementsIn(kernel.body).map(writtenBy));
  const idle = kernel.memories.filter(
    (memory) =>
      memory.space === 'buffer' &&
      memory.access !== 'input' &&
      memory.access !== 'output' &&
      !written.has(memory.name),
  );
  if (idle.length === 0) return kernel;
  const memories = kernel.memories.map((memory) =>
    memory.space === 'buffer' && idle.includes(memory) ? asInput(memory) : memory,
  );
  return derive({ ...kernel, memories }, () =>
    addReplaced(kernel.body, (statement) => {
      const access = accessOf(statement);
      const memory = idle.find(({ name }) => name === access?.memory);
      if (!access || !memory || statement.kind !== 'let') return undefined;
      const { result, at } = statement;
      if (!('slot' in memory)) {
        const { index, offset, member } = access;
        return define(
          result.type,
          { kind: 'load', memory: memory.name, index, offset, member },
          at,
        );
      }
      const { name, slot, stride } = memory;
      const start = slot === 1 ? builtinWord('index') : builtinWord('index').mul(slot);
      const parts = portionsOf(access, result.type, stride, slot).map((portion) => {
        const index = select(portion.isInside, start.add(portion.index), NOWHERE).operand();
        return define(portion.type, { kind: 'load', memory: name, index, offset: portion.offset });
      });
      return construct(result.type, parts);
    }),
  );
}

/** Adds a loop that sets each word of an array or slot of `length` elements. */
function fillEach(
  { name, stride }: SlotMemory,
  length: number,
  wordAt: (element: Word, offset: number) => Word,
): void {
  const fill = (element: Word): void => {
    for (let offset = 0; offset < stride; offset++)
      storeValue(name, element, wordAt(element, offset), offset);
  };
  if (length > 4) countedLoop(u32(0), u32(length), fill);
  else for (let element = 0; element < length; element++) fill(u32(element));
}

export function zeroSlot(memory: SlotMemory): void {
  fillEach(memory, memory.slot, () => u32(0));
}

/**
 * Declares a local array in a slot's place, and fills it from the input `source`. Gives what takes the
 * place of a store to it, which like the slot's own must do nothing past the end of the buffer.
 */
export function copySlotIn(
  memory: SlotMemory,
  source: string,
  owner: Word,
): (store: StatementOf<'store'>) => void {
  const { memories } = currentTrace();
  const { name, type, stride, slot } = memory;
  memories[memories.indexOf(memory)] = { space: 'local', name, type, stride, length: slot };
  memories.push({ ...asInput(memory), name: source });
  fillEach(memory, slot, (element, offset) =>
    loadWord(source, owner.mul(slot).add(element), offset),
  );
  const room = lengthOf(source).sub(owner.mul(slot).min(lengthOf(source)));
  return (store) => {
    const [whole, portions] = [wordOf(store.value), portionsOf(store, store.value.type, stride, 0)];
    portions.forEach(({ index, offset }, lane) =>
      when(index.max(wordOf(store.index)).lt(room), () =>
        storeValue(name, index, portions.length === 1 ? whole : whole.lane(lane), offset),
      ),
    );
  };
}
