/** Runs the few invocations whose slots share words as one, which keeps their slots in variables. */
import { ownIndexTest } from '../analysis/maps.ts';
import { bool, u32 } from '../builder/constructors.ts';
import { variable, type Variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, Value } from '../builder/value.ts';
import {
  addReplaced,
  builtinWord,
  loadWord,
  storeValue,
  type Replacer,
  type Word,
} from '../legalise/derive.ts';
import { MOST_SLOT_WORDS } from '../legalise/store-plan.ts';
import { messagesIn } from '../messages.ts';
import {
  isConstant,
  type Access,
  type Block,
  type Constant,
  type Kernel,
  type Operand,
  type Statement,
} from '../nodes.ts';
import { addWithoutExits } from '../passes/exits.ts';
import type { SlotMemory } from '../passes/own-slots.ts';
import { lanesOf, wordsOf, type NarrowType } from '../types.ts';
import {
  accessedType,
  accessOf,
  definedReference,
  isLoop,
  renameIn,
  statementsIn,
  withAccess,
} from '../walk.ts';
import { decoded, encoded, lanesPerWord, lowered, maskOfFirst, packed } from './words.ts';

/** A longer body is not worth repeating, as one more pass is little beside it. */
const MOST_REPEATED_STATEMENTS = 300;
const MOST_SLOT_LANES = 64;

/** Tells which operands are the index of one of the source's invocations. */
export interface OwnIndices {
  /** Its place among its neighbours. */
  placeOf(operand: Operand): number | undefined;
  /** The index of the invocation that runs them all. */
  group(): Word;
}

interface Neighbourhood {
  readonly neighbours: number;
  readonly isRagged: boolean;
  /** Of the source's invocations. */
  readonly count: Word;
  /** The slots that are packed, with their buffers' lengths in elements. */
  readonly packed: ReadonlyMap<string, { readonly type: NarrowType; readonly length: Word }>;
  /** Replaces the statements that have nothing to do with slots. */
  rest(own: OwnIndices): Replacer;
}

const slotsIn = ({ memories }: Pick<Kernel, 'memories'>): SlotMemory[] =>
  memories.filter((memory) => 'slot' in memory);

const firstWordOf = ({ index, offset }: Access, { stride }: SlotMemory): number =>
  (index as Constant).bits[0] * stride + offset;

export function canShareWords(kernel: Kernel, neighbours: number): boolean {
  const [slots, statements] = [slotsIn(kernel), statementsIn(kernel.body)];
  const isFixed = (statement: Statement): boolean => {
    const access = accessOf(statement);
    const memory = slots.find(({ name }) => name === access?.memory);
    if (!access || !memory) return true;
    if (!isConstant(access.index)) return false;
    const end = firstWordOf(access, memory) + wordsOf(accessedType(statement));
    return end <= memory.slot * memory.stride;
  };
  const most = Math.min(MOST_SLOT_LANES, MOST_SLOT_WORDS / neighbours);
  return (
    kernel.workgroupSize === undefined &&
    slots.every(({ slot, stride }) => slot * stride <= most) &&
    statements.every(isFixed) &&
    (neighbours === 1 ||
      (kernel.memories.every(
        (each) => 'slot' in each || ('access' in each && each.access === 'input'),
      ) &&
        statements.length <= MOST_REPEATED_STATEMENTS &&
        !statements.some(isLoop) &&
        messagesIn(kernel.body).length === 0))
  );
}

/** The packed slots of all the neighbours in one buffer. */
class SharedSlots {
  readonly #memory: SlotMemory;
  readonly #type: NarrowType;
  readonly #lanes: Variable<'u32'>[];
  /** For each word: its old contents, and which of its bits belong to an invocation that runs. */
  readonly #edges: { old: Word; mask: Word }[] | undefined;

  constructor(memory: SlotMemory, { neighbours, isRagged, count, packed }: Neighbourhood) {
    const { name, slot, stride, access } = memory;
    const { type, length } = packed.get(name)!;
    const [lanes, perWord] = [neighbours * slot * stride, lanesPerWord(type)];
    const words = Array.from({ length: lanes / perWord }, (_, word) =>
      isRagged || access === 'inout' ? loadWord(name, u32(word)) : u32(0),
    );
    if (isRagged) {
      const end = count.mul(slot).min(length).mul(stride);
      this.#edges = words.map((old, word) => {
        const first = builtinWord('index')
          .mul(lanes)
          .add(word * perWord);
        return { old, mask: maskOfFirst(type, end.max(first).sub(first)) };
      });
    }
    this.#lanes = Array.from({ length: lanes }, (_, lane) => {
      if (access === 'output') return variable(u32(0), name);
      const word = Math.floor(lane / perWord);
      const seen = this.#edges ? words[word].and(this.#edges[word].mask) : words[word];
      return variable(
        lowered(type, seen, lane % perWord).and(0xffffffff >>> (32 - 32 / perWord)),
        name,
      );
    });
    [this.#memory, this.#type] = [memory, type];
  }

  replace(statement: Statement, access: Access, place: number): Value | 'replaced' {
    const { slot, stride } = this.#memory;
    const first = place * slot * stride + firstWordOf(access, this.#memory);
    const lanes = this.#lanes.slice(first, first + lanesOf(accessedType(statement)));
    if (statement.kind !== 'store')
      return decoded(
        this.#type,
        lanes.map((lane) => lane.get()),
      );
    encoded(this.#type, new Value(statement.value)).forEach((bits, k) => lanes[k].set(bits));
    return 'replaced';
  }

  finish(): void {
    packed(this.#type, this.#lanes).forEach((word, position) => {
      const { old, mask } = this.#edges?.[position] ?? {};
      const merged = old && mask ? word.and(mask).or(old.and(mask.not())) : word;
      storeValue(this.#memory.name, u32(position), merged);
    });
  }
}

function withFreshIds(body: Block): Block {
  const references = statementsIn(body).flatMap((statement) => definedReference(statement) ?? []);
  const names = references.map(({ id, type }) => [id, currentTrace().reference(type)] as const);
  return renameIn(body, new Map(names));
}

/** Adds a body once for each neighbour, and changes the trace's slots to suit. */
export function addNeighbours(source: Block, neighbourhood: Neighbourhood): void {
  const { neighbours, isRagged, count, packed, rest } = neighbourhood;
  const trace = currentTrace();
  const slots = slotsIn(trace);
  const shared = new Map<string, SharedSlots>();
  for (const memory of slots) {
    const { name, slot, stride } = memory;
    const type = packed.get(name)?.type;
    const form = type
      ? ({
          type: 'u32',
          stride: 1,
          slot: (neighbours * slot * stride) / lanesPerWord(type),
        } as const)
      : { slot: neighbours * slot };
    const access = isRagged ? 'inout' : memory.access;
    trace.memories[trace.memories.indexOf(memory)] = { ...memory, ...form, access };
    if (type) shared.set(name, new SharedSlots(memory, neighbourhood));
  }

  for (let place = 0; place < neighbours; place++) {
    const body = withFreshIds(source);
    const isOwn = ownIndexTest(body);
    const group = (): Word => builtinWord('index');
    const other = rest({ placeOf: (operand) => (isOwn(operand) ? place : undefined), group });
    const index = group().mul(neighbours).add(place);
    const replace: Replacer = (statement) => {
      if (statement.kind === 'let' && statement.expression.kind === 'builtin')
        return statement.expression.builtin === 'index' ? index : count;
      const access = accessOf(statement);
      const memory = slots.find(({ name }) => name === access?.memory);
      if (!access || !memory) return other(statement);
      if (shared.has(memory.name))
        return shared.get(memory.name)!.replace(statement, access, place);
      const position = u32(place * memory.slot + (access.index as Constant).bits[0]);
      const moved = withAccess(statement, { index: position.operand() });
      if (moved.kind === 'let') return define(moved.result.type, moved.expression, moved.at);
      trace.add(moved);
      return 'replaced';
    };
    const addOne = (): void => {
      for (const memory of slots)
        if (isRagged && memory.access === 'output' && !shared.has(memory.name)) zero(memory, place);
      const hasReturned = variable(bool(false), 'hasReturned');
      addWithoutExits(
        trace.block(() => addReplaced(body, replace)),
        { raise: () => hasReturned.set(true), isDown: () => hasReturned.not() },
      );
    };
    if (!isRagged || place === 0) addOne();
    else {
      const condition = index.lt(count).operand();
      trace.add({ kind: 'if', condition, accept: trace.block(addOne), reject: [] });
    }
  }
  for (const each of shared.values()) each.finish();
}

function zero({ name, slot, stride }: SlotMemory, place: number): void {
  for (let word = 0; word < slot * stride; word++)
    storeValue(name, u32(place * slot + Math.floor(word / stride)), u32(0), word % stride);
}
