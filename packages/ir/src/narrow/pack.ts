/**
 * Makes a kernel reach its packed buffers by whole words. Any load can, and so can a store that fills
 * its words. Where invocations' slots share a word, one invocation does the work of those neighbours.
 */
import { greatestDivisor } from '../analysis/polynomial.ts';
import { u32 } from '../builder/constructors.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import { hostBufferOf } from '../host-interface.ts';
import {
  addReplaced,
  derive,
  loadWord,
  NOWHERE,
  wordOf,
  writtenBy,
  type Replacer,
  type Word,
} from '../legalise/derive.ts';
import type { Flag } from '../maths/lane-wise.ts';
import { buffersOf, type Access, type BufferMemory, type Kernel } from '../nodes.ts';
import { lanesOf, vectorOf, type NarrowType } from '../types.ts';
import { statementsIn } from '../walk.ts';
import { addNeighbours, canShareWords, type OwnIndices } from './neighbours.ts';
import { decoded, encoded, joined, lanesPerWord, lowered, maskOfFirst, packed } from './words.ts';

export interface PackedBuffer {
  /** With a word for each lane, as the source kernel has it. */
  readonly memory: BufferMemory;
  readonly type: NarrowType;
  /**
   * - `elements`: each element is whole words, and is written as such.
   * - `lanes`: it is only read, and its elements share words.
   * - `slots`: it is written by invocations that are run with their neighbours.
   * - `atomics`: its elements share words, and each lane is stored by clearing and setting its bits.
   * - `copy`: the kernel must be given a copy with a word for each lane.
   */
  readonly way: 'elements' | 'lanes' | 'slots' | 'atomics' | 'copy';
}

export interface Packing {
  readonly buffers: readonly PackedBuffer[];
  /** How many of the source's invocations one invocation runs. */
  readonly neighbours: number;
}

/** What the engine must add to a packed kernel's uniforms. No shader can declare these names. */
export const GIVEN = {
  count: 'packed count',
  /** In elements. */
  lengthOf: (name: string): string => `${name} length`,
};

function fillsWords(kernel: Kernel, memory: BufferMemory, perWord: number): boolean {
  if (memory.stride % perWord !== 0) return false;
  if (memory.access === 'collective') return memory.op === 'store';
  return statementsIn(kernel.body).every(
    (statement) =>
      statement.kind !== 'store' ||
      statement.memory !== memory.name ||
      (statement.offset % perWord === 0 && lanesOf(statement.value.type) % perWord === 0),
  );
}

export function packingOf(kernel: Kernel): Packing {
  const written = new Set(statementsIn(kernel.body).map(writtenBy));
  const buffers = buffersOf(kernel).flatMap((memory): PackedBuffer[] => {
    const type = hostBufferOf(kernel, memory.name).packed;
    if (!type) return [];
    if (fillsWords(kernel, memory, lanesPerWord(type))) return [{ memory, type, way: 'elements' }];
    const isRead =
      memory.access === 'input' || (memory.access === 'storage' && !written.has(memory.name));
    return [{ memory, type, way: isRead ? 'lanes' : 'copy' }];
  });
  const isSlotted = ({ memory }: PackedBuffer): boolean => 'slot' in memory;
  if (!buffers.some((each) => isSlotted(each) && each.way === 'copy'))
    return { buffers, neighbours: 1 };

  const sharers = buffers.map(({ memory, type }) => {
    const perWord = lanesPerWord(type);
    return 'slot' in memory ? perWord / greatestDivisor(perWord, memory.slot * memory.stride) : 1;
  });
  const neighbours = Math.max(...sharers);
  if (!canShareWords(kernel, neighbours)) return { buffers, neighbours: 1 };
  const inSlots = buffers.map((each) => (isSlotted(each) ? { ...each, way: 'slots' } : each));
  return { buffers: inSlots as PackedBuffer[], neighbours };
}

function given(name: string): Word {
  const { uniforms } = currentTrace();
  if (!uniforms.some((each) => each.name === name)) uniforms.push({ name, type: 'u32' });
  return define('u32', { kind: 'uniform', uniform: name });
}

function loadFromElements({ type }: PackedBuffer, access: Access, lanes: number): Value {
  const perWord = lanesPerWord(type);
  const skipped = access.offset % perWord;
  const words = define(vectorOf('u32', Math.ceil((skipped + lanes) / perWord)) as 'u32', {
    ...access,
    kind: 'load',
    offset: Math.floor(access.offset / perWord),
  }).lanes();
  const laneAt = (_: unknown, lane: number): Word =>
    lowered(type, words[Math.floor((skipped + lane) / perWord)], (skipped + lane) % perWord);
  return decoded(type, Array.from({ length: lanes }, laneAt));
}

/** Whether a lane of an access lies in its buffer. */
function isInside(name: string, stride: number, { index, offset }: Access, lane: number): Flag {
  const [length, ahead] = [given(GIVEN.lengthOf(name)), Math.floor((offset + lane) / stride)];
  return wordOf(index).lt(ahead === 0 ? length : length.max(ahead).sub(ahead));
}

function loadFromLanes(
  { memory: { name, stride }, type }: PackedBuffer,
  access: Access,
  lanes: number,
  { neighbours }: Packing,
  own: OwnIndices,
): Value {
  const perWord = lanesPerWord(type);
  const index = wordOf(access.index);
  const place = (neighbours * stride) % perWord === 0 ? own.placeOf(access.index) : undefined;
  const bitsAt = (offset: number): Word => {
    if (place === undefined) {
      const lane = index.mul(stride).add(offset);
      return lowered(type, loadWord(name, lane.shr(perWord / 2)), lane.and(perWord - 1));
    }
    // Neighbours then load the same word, and invocations consecutive ones.
    const lane = place * stride + offset;
    const first = own.group().mul((neighbours * stride) / perWord);
    return lowered(type, loadWord(name, first.add(Math.floor(lane / perWord))), lane % perWord);
  };
  const laneAt = (_: unknown, lane: number): Word =>
    select(isInside(name, stride, access, lane), bitsAt(access.offset + lane), 0);
  return decoded(type, Array.from({ length: lanes }, laneAt));
}

function storeLanes(
  { memory: { name, stride }, type }: PackedBuffer,
  access: Access,
  value: Value,
): void {
  const perWord = lanesPerWord(type);
  encoded(type, value).forEach((bits, step) => {
    const offset = access.offset + step;
    const lane = wordOf(access.index).mul(stride).add(offset);
    const word = select(isInside(name, stride, access, step), lane.shr(perWord / 2), NOWHERE);
    const shift = lane.and(perWord - 1).mul(32 / perWord);
    const update = (op: 'and' | 'or', mask: Word): Word =>
      define('u32', {
        kind: 'atomic',
        op,
        args: [mask.operand()],
        memory: name,
        index: word.operand(),
        offset: 0,
      });
    update('and', maskOfFirst(type, u32(1)).shl(shift).not());
    update('or', bits.shl(shift));
  });
}

function byWords(packing: Packing, own: OwnIndices): Replacer {
  const find = (name: string): PackedBuffer | undefined =>
    packing.buffers.find(({ memory, way }) => memory.name === name && way !== 'copy');
  return (statement) => {
    if (statement.kind === 'store' || statement.kind === 'emit') {
      const target = find(statement.memory);
      if (!target) return undefined;
      if (target.way === 'atomics') {
        storeLanes(target, statement as Access, new Value(statement.value));
        return 'replaced';
      }
      const { type } = target;
      const value = joined(packed(type, encoded(type, new Value(statement.value)))).operand();
      const offset = 'offset' in statement && { offset: statement.offset / lanesPerWord(type) };
      currentTrace().add({ ...statement, ...offset, value });
      return 'replaced';
    }
    if (statement.kind !== 'let' || !('memory' in statement.expression)) return undefined;
    const { expression, result } = statement;
    const buffer = find(expression.memory);
    if (!buffer) return undefined;
    if (expression.kind === 'length')
      return buffer.way === 'elements' ? undefined : given(GIVEN.lengthOf(expression.memory));
    return buffer.way === 'elements'
      ? loadFromElements(buffer, expression, lanesOf(result.type))
      : loadFromLanes(buffer, expression, lanesOf(result.type), packing, own);
  };
}

function inWords({ memory, type, way }: PackedBuffer): BufferMemory {
  if (way === 'lanes') return { ...memory, access: 'input', type: 'u32', stride: 1 };
  if (way === 'atomics') return { ...memory, type: 'u32', stride: 1 };
  if (way !== 'elements') return memory;
  const stride = memory.stride / lanesPerWord(type);
  return { ...memory, type: vectorOf('u32', memory.access === 'collective' ? stride : 1), stride };
}

/** `isRagged` allows for a count, or a written buffer, that ends among one invocation's neighbours. */
export function packedKernel(source: Kernel, packing: Packing, isRagged: boolean): Kernel {
  const { host: _host, ...kernel } = source;
  const memories = kernel.memories.map((memory) => {
    const buffer = packing.buffers.find((each) => each.memory === memory);
    return buffer ? inWords(buffer) : memory;
  });
  const slots = packing.buffers.filter(({ way }) => way === 'slots');
  return derive({ ...kernel, memories }, () => {
    if (slots.length === 0)
      return addReplaced(
        kernel.body,
        byWords(packing, { placeOf: () => undefined, group: () => u32(0) }),
      );
    addNeighbours(kernel.body, {
      neighbours: packing.neighbours,
      isRagged,
      count: given(GIVEN.count),
      packed: new Map(
        slots.map(({ memory: { name }, type }) => [
          name,
          { type, length: given(GIVEN.lengthOf(name)) },
        ]),
      ),
      rest: (own) => byWords(packing, own),
    });
  });
}
