/** `x[i]` on a kernel's buffers and arrays, to read and to assign. */
import {
  Atomic,
  Collective,
  currentTrace,
  fail,
  isInvocationIndex,
  isWide,
  saturated,
  scalarOf,
  type Handle,
  type Memory,
  type NumericType,
  type SmallType,
  type Value,
} from '@isobit/ir';
import {
  factsOf,
  isLong,
  isValue,
  isVector,
  withFacts,
  withMoreFacts,
  type Num,
  type Word,
} from './facts.ts';
import { connect, replace } from './elements.ts';
import { wordOf } from './integers.ts';
import { hasMembers } from './layout.ts';
import { held } from './narrow.ts';
import { numberOf, toWhole } from './numbers.ts';
import { arithmetic } from './operators.ts';
import { noteOutputRead } from './read-outputs.ts';
import { store } from './storing.ts';

/** The methods that one kind of handle or another has. */
export type AnyHandle = Handle<NumericType> & {
  at?(index: Word): unknown;
  put?(index: Word, value: unknown): void;
  get?(position: Word): unknown;
  set?(value: unknown, position: Word): void;
};

function memoryOf(handle: AnyHandle): Memory {
  const name = (handle as unknown as { ownName(): string }).ownName();
  return currentTrace().memories.find((memory) => memory.name === name)!;
}

export function indexOf(key: unknown): Word {
  if (isVector(key)) fail('an index is one number. For two or three, use grid()');
  if (isValue(key) && key.type === 'bool') fail('a condition is not an index. Write +condition');
  const index = numberOf(key);
  if (isLong(index)) return index.to('u64').min(0xffffffff).to('u32');
  return wordOf(toWhole(index, 'an index'));
}

export function lengthOf(handle: AnyHandle): Num {
  const memory = memoryOf(handle);
  return memory.space === 'buffer' ? withFacts(handle.length, { form: 'small' }) : memory.length;
}

/** The place within the invocation's own `slot` elements that `i * slot + place` names. */
function placeInSlot(index: unknown, slot: number): Num | undefined {
  const [operator, ...operands] = factsOf(index).recipe ?? [];
  const isStart =
    slot === 1
      ? isInvocationIndex(index)
      : operator === '*' && operands.includes(slot as never) && operands.some(isInvocationIndex);
  if (isStart) return 0;
  if (operator !== '+') return undefined;
  const limit = (part: Num): number =>
    typeof part === 'number' ? (part < 0 ? Infinity : part + 1) : (factsOf(part).below ?? Infinity);
  for (const [base, offset] of [operands, operands.toReversed()] as Num[][]) {
    const start = placeInSlot(base, slot);
    if (typeof start === 'number' && start + limit(offset) <= slot)
      return arithmetic('+', start, offset) as Num;
  }
  return undefined;
}

function ownPosition(handle: AnyHandle, index: unknown): Word {
  const { name, slot } = memoryOf(handle) as Memory & { slot: number };
  const own =
    slot === 1
      ? `${name}[i]`
      : `${name}[i * ${slot} + k], with k below ${slot}, or ${name}.set(value, k)`;
  return wordOf(
    placeInSlot(index, slot) ??
      fail(
        `an invocation has only its own part of "${name}", which is ${own}. To reach any element, declare it with storage() or collective()`,
      ),
  );
}

function ownElement(handle: AnyHandle, position: Word): unknown {
  if (handle.get) return handle.get(position);
  noteOutputRead(currentTrace(), memoryOf(handle));
  const output = handle as unknown as Partial<Record<'load' | 'loadWhole', (at: Word) => unknown>>;
  return (output.loadWhole ?? output.load)!.call(handle, position);
}

export function readElement(handle: AnyHandle, index: unknown): unknown {
  if (!handle.at && !handle.set) {
    fail(
      `"${memoryOf(handle).name}" has no value until every invocation has run. To read it, declare it with atomic()`,
    );
  }
  const word = handle.at ? indexOf(index) : ownPosition(handle, index);
  const element = handle.at ? handle.at(word) : ownElement(handle, word);
  connect(element, { memory: handle, index: word, write: (part) => write(handle, index, part) });
  if (!isValue(element) || !handle.at) return element;
  return withMoreFacts(element, { inRange: () => word.lt(handle.length) });
}

/** Some lanes of an element, rounded and clamped as a store of the whole would. */
export function lanesFor(handle: AnyHandle, lanes: unknown): unknown {
  const { name, type } = memoryOf(handle);
  if (scalarOf(type) === 'f16') return held('f16', numberOf(lanes));
  const clamps = currentTrace().host.buffers.some((each) => each.name === name && each.clamps);
  return clamps ? saturated(type as SmallType, numberOf(lanes)) : lanes;
}

export function writeElement(handle: AnyHandle, index: unknown, value: unknown): void {
  write(handle, index, value);
  if (!hasMembers(value)) return;
  const word = handle.set ? ownPosition(handle, index) : indexOf(index);
  replace({ memory: handle, index: word }, value);
}

function write(handle: AnyHandle, index: unknown, value: unknown): void {
  const memory = memoryOf(handle);
  store(() => {
    if (handle.set) handle.set(value, ownPosition(handle, index));
    else if (handle.put) handle.put(indexOf(index), value);
    else if (handle instanceof Atomic) handle.update('exchange', indexOf(index), value as Word);
    else if (!('op' in memory))
      fail(
        `"${memory.name}" is an input. Declare it with inout() or storage(), or change a copy, as in { ...item }`,
      );
    else if (memory.op === 'store')
      (handle as Collective<'u32'>).emit(indexOf(index), value as Word);
    else
      fail(
        `"${memory.name}" combines its values by ${memory.op}, so write ${memory.name}.emit(index, value)`,
      );
  });
}

const SHARED_OPS = {
  '+': 'add',
  '-': 'add',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
} as object as Record<string, 'add'>;

export const isShared = (given: unknown): boolean =>
  given instanceof Atomic || given instanceof Collective;

/** `counts[k] += n`, as one step. Gives the earlier value, where there is one. */
export function updateShared(
  handle: AnyHandle,
  index: unknown,
  operator: string,
  given: unknown,
): Value | undefined {
  const [memory, op] = [memoryOf(handle), SHARED_OPS[operator]];
  if (!op || ('op' in memory && memory.op !== op)) {
    const cure = handle instanceof Atomic ? 'update() or compareExchange()' : 'emit(index, value)';
    fail(
      `other invocations change "${memory.name}" too, and ${operator}= is not how it combines. Use its ${cure}`,
    );
  }
  const amount =
    handle.type[0] === 'f' || isWide(handle.type) || isVector(given)
      ? numberOf(given)
      : toWhole(numberOf(given), 'this amount');
  const value = (operator === '-' ? arithmetic('*', amount, -1) : amount) as Word;
  let earlier: Value | undefined;
  store(() => {
    if (handle instanceof Atomic) earlier = handle.update(op, indexOf(index), value);
    else (handle as Collective<'u32'>).emit(indexOf(index), value);
  });
  return earlier;
}
