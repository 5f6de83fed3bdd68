import { range } from '../builder/control.ts';
import { invocationIndex } from '../builder/invocation.ts';
import { currentTrace } from '../builder/trace.ts';
import { coerce, define, select, Value } from '../builder/value.ts';
import { construct } from '../builder/constructors.ts';
import {
  buffersOf,
  isConstant,
  type Access,
  type Block,
  type BufferMemory,
  type Kernel,
} from '../nodes.ts';
import { isWide, scalarOf, vectorOf, wordsOf } from '../types.ts';
import { statementsIn } from '../walk.ts';
import { rewriteInto, traceBeside, type Rule } from './rewrite.ts';
import { simplify } from './simplify.ts';

export type SlotMemory = Extract<BufferMemory, { slot: number }>;

export const slotWordsOf = ({ slot, stride }: SlotMemory): number => slot * stride;

const NOWHERE = 0xffffffff;

const inWords = (value: Value): Value =>
  isWide(value.type) ? (value as Value<'u64'>).bitcast('u32') : value;

/** Moves each load and store for which `locate` gives one new place, or one for each word. */
export function relocating(locate: (access: Access, words: number) => Access[] | undefined): Rule {
  return (statement) => {
    if (statement.kind === 'store') {
      const value = new Value(statement.value);
      const places = locate(statement, wordsOf(value.type));
      places?.forEach((place, lane) => {
        const part = places.length === 1 ? value : inWords(value).lane(lane);
        currentTrace().add({ kind: 'store', ...place, value: part.operand() });
      });
      return places && 'replaced';
    }
    if (statement.kind !== 'let' || statement.expression.kind !== 'load') return undefined;
    const { type } = statement.result;
    const places = locate(statement.expression, wordsOf(type));
    if (places?.length === 1) return define(type, { kind: 'load', ...places[0] });
    const scalar = isWide(type) ? 'u32' : (scalarOf(type) as 'u32');
    const words = places?.map((place) => define(scalar, { kind: 'load', ...place }));
    return (
      words && construct(vectorOf(scalar, words.length), words).bitcast(scalarOf(type) as 'u32')
    );
  };
}

/** For back ends with free stores: turns each `output` and `inout` into `storage`, indexed from its start. */
export function expandOwnSlots(kernel: Kernel): Kernel {
  const slotted = new Map(
    buffersOf(kernel).flatMap((memory) => ('slot' in memory ? [[memory.name, memory]] : [])),
  );
  if (slotted.size === 0) return kernel;

  const rule = relocating((access, lanes) => {
    const memory = slotted.get(access.memory);
    return memory && placesOf(memory, access, lanes);
  });

  const trace = traceBeside(kernel.name, kernel.body);
  const body = trace.block(() => {
    for (const memory of slotted.values()) {
      if (memory.access === 'output' && !isAlwaysFilled(memory, kernel.body)) zeroSlot(memory);
    }
    rewriteInto(trace, kernel.body, rule);
  });
  const memories = kernel.memories.map((memory) => {
    const { space, name, type, stride } = memory;
    return space === 'buffer' && slotted.has(name)
      ? ({ space, access: 'storage', name, type, stride } as const)
      : memory;
  });
  return simplify({ ...kernel, memories, body });
}

/** Where an access lands: in one place, or lane by lane if it might run out of the slot. */
function placesOf(memory: SlotMemory, { index, offset }: Access, lanes: number): Access[] {
  const position = new Value<'u32'>(index);
  const place = (word: number): Access => {
    const ahead = Math.floor(word / memory.stride);
    const element = invocationIndex().mul(memory.slot).add(position.add(ahead));
    const inSlot = position.lt(Math.max(memory.slot - ahead, 0));
    return {
      memory: memory.name,
      index: select(inSlot, element, NOWHERE).operand(),
      offset: word % memory.stride,
    };
  };
  const span = Math.ceil((offset + lanes) / memory.stride);
  const staysInside = span === 1 || (isConstant(index) && index.bits[0] + span <= memory.slot);
  return staysInside
    ? [place(offset)]
    : Array.from({ length: lanes }, (_, lane) => place(offset + lane));
}

/** Whether every path writes every word of the slot. */
function isAlwaysFilled(memory: SlotMemory, body: Block): boolean {
  const written = new Set<number>();
  for (const statement of body) {
    if (statementsIn([statement]).some(({ kind }) => kind === 'return')) break;
    if (
      statement.kind !== 'store' ||
      statement.memory !== memory.name ||
      !isConstant(statement.index)
    )
      continue;
    const first = statement.index.bits[0] * memory.stride + statement.offset;
    for (let lane = 0; lane < wordsOf(statement.value.type); lane++) written.add(first + lane);
  }
  return Array.from({ length: memory.slot * memory.stride }).every((_, word) => written.has(word));
}

function zeroSlot({ name, type, slot, stride }: SlotMemory): void {
  const zeroElement = (position: Value<'u32'>): void => {
    const index = invocationIndex().mul(slot).add(position).operand();
    const zero = coerce(stride === wordsOf(type) && stride <= 4 ? type : 'u32', 0).operand();
    for (let offset = 0; offset < stride; offset += wordsOf(zero.type)) {
      currentTrace().add({ kind: 'store', memory: name, index, offset, value: zero });
    }
  };
  if (slot > 4) range(0, slot, zeroElement);
  else for (let position = 0; position < slot; position++) zeroElement(coerce('u32', position));
}
