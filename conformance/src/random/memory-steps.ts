import {
  barrier,
  currentTrace,
  define,
  invocationIndex,
  isWide,
  localIndex,
  scalarOf,
  subgroup,
  subgroupLane,
  u32,
  when,
  type Access,
  type AtomicOp,
  type Memory,
  type Type,
  type Value,
} from '@isobit/ir';
import type { Scope } from './scope.ts';

const FAR_INDICES = [0x3fffffff, 0x40000000, 0x55555556, 0x7fffffff, 0x80000000, 0xffffffff];
const COMMUTING = ['add', 'min', 'max', 'and', 'or', 'xor'] as const;

const roleOf = (memory: Memory): string => ('access' in memory ? memory.access : memory.space);

function pickMemory(scope: Scope, ...roles: string[]): Memory | undefined {
  return scope.dice.pick(scope.setting.memories.filter((memory) => roles.includes(roleOf(memory))));
}

export function named(scope: Scope, name: string): Memory | undefined {
  return scope.setting.memories.find((memory) => memory.name === name);
}

/** Mostly in range, often just past the end, and sometimes far enough out to wrap an address. */
function drawIndex(scope: Scope, memory: Memory): Value<'u32'> {
  const { dice } = scope;
  if (dice.oneIn(12)) return scope.pick('u32');
  if (dice.oneIn(12)) return scope.pick('u32').and(1).add(dice.pick(FAR_INDICES));
  const size = 'slot' in memory ? memory.slot : 'length' in memory ? memory.length : undefined;
  if (dice.oneIn(size ? 2 : 6))
    return u32(dice.oneIn(12) ? dice.pick(FAR_INDICES) : dice.below((size ?? 8) + 1));
  if (!size && dice.oneIn(2)) {
    return invocationIndex()
      .mul(dice.pick([1, 1, 1, 2, 4]))
      .add(dice.pick([0, 0, 1, 0xffffffff]));
  }
  const length = size ? u32(size) : define('u32', { kind: 'length', memory: memory.name });
  return scope.pick('u32').rem(length.add(1));
}

function accessTo(scope: Scope, memory: Memory, index: Value<'u32'>): Access {
  const offset = scope.dice.oneIn(2) ? 0 : scope.dice.below(memory.stride);
  return { memory: memory.name, index: index.operand(), offset };
}

export const startOf = ({ name }: Memory, index: Value<'u32'>): Access => ({
  memory: name,
  index: index.operand(),
  offset: 0,
});

export function put(access: Access, value: Value): void {
  currentTrace().add({ kind: 'store', ...access, value: value.operand() });
}

export function update(
  memory: Memory,
  op: AtomicOp,
  index: Value<'u32'>,
  ...values: Value[]
): Value {
  const args = values.map((value) => value.operand());
  return define(memory.type, { kind: 'atomic', op, args, ...startOf(memory, index) });
}

/** Any words may be read as integers, but only floats may be read as floats or replace them. */
function drawAccessType(scope: Scope, memory: Memory, asOwn: boolean): Type {
  if (scope.dice.oneIn(2) && scope.setting.lanes.length > 1) return memory.type;
  return scope.drawType(
    asOwn || !scope.dice.oneIn(4) ? [scalarOf(memory.type)] : ['i32', 'u32', 'u64'],
  );
}

export function load(scope: Scope): void {
  const memory = pickMemory(scope, ...(scope.dice.oneIn(2) ? ['input'] : ['inout', 'local']));
  if (!memory) return;
  const type = drawAccessType(scope, memory, false);
  const access = accessTo(scope, memory, drawIndex(scope, memory));
  scope.add(define(type, { kind: 'load', ...access }));
}

export function store(scope: Scope): void {
  const memory = pickMemory(scope, 'output', 'inout', 'local');
  if (!memory) return;
  const value = scope.pick(drawAccessType(scope, memory, scalarOf(memory.type) === 'f32'));
  put(accessTo(scope, memory, drawIndex(scope, memory)), value);
}

export function emit(scope: Scope): void {
  const memory = pickMemory(scope, 'collective');
  const { emitted } = scope.setting;
  if (!memory || !('emits' in memory) || !emitted) return;
  const [index, value] = [drawIndex(scope, memory), scope.pick(memory.type)];
  when(emitted.lt(memory.emits), () => {
    currentTrace().add({
      kind: 'emit',
      memory: memory.name,
      index: index.operand(),
      value: value.operand(),
    });
    emitted.set(emitted.add(1));
  });
}

/** Reads and writes an element that no other invocation touches, though not at its own index. */
export function freeStore(scope: Scope): void {
  const memory = named(scope, 'free');
  if (!memory) return;
  const access = startOf(memory, invocationIndex().xor(5));
  scope.add(define(memory.type, { kind: 'load', ...access }));
  put(access, scope.pick(memory.type));
}

/** Invocations meet only on `totals`, where each element has one operation and goes unread. */
export function atomicStep(scope: Scope): void {
  const { dice } = scope;
  const memory = named(scope, dice.pick(['totals', 'cells']));
  if (!memory) return;
  const value = scope.pick(memory.type);
  if (memory.name === 'totals') {
    const choice = dice.below(COMMUTING.length);
    const index = scope.pick('u32').and(3).mul(COMMUTING.length).add(choice);
    update(memory, COMMUTING[choice], index, value);
    return;
  }
  const op = dice.pick([...COMMUTING, 'load', 'exchange', 'compareExchange'] as const);
  const index = invocationIndex();
  const args: Value[] = op === 'load' ? [] : [value];
  if (op === 'compareExchange') {
    args.unshift(dice.oneIn(2) ? update(memory, 'load', index) : scope.pick(memory.type));
  }
  scope.add(update(memory, op, index, ...args));
}

/** After a barrier, writes to workgroup memory and reads what others wrote, with a barrier between. */
export function exchange(scope: Scope): void {
  const memory = named(scope, 'tile');
  if (!memory || !scope.setting.together) return;
  const { dice } = scope;
  const store = (): void => put(startOf(memory, localIndex()), scope.pick(memory.type));
  const write = (): void => (dice.oneIn(2) ? store() : when(scope.pick('bool'), store));
  const read = (): void => {
    const index = dice.oneIn(2) ? localIndex().sub(dice.below(6)) : drawIndex(scope, memory);
    const type = drawAccessType(scope, memory, false);
    scope.add(define(type, { kind: 'load', ...accessTo(scope, memory, index) }));
  };
  for (const act of dice.oneIn(2) ? [write, read] : [read, write]) {
    barrier();
    act();
  }
}

function betweenBarriers(scope: Scope, contribute: (counters: Memory, value: Value) => void): void {
  const counters = named(scope, 'counters');
  if (!counters || !scope.setting.together) return;
  barrier();
  contribute(counters, scope.pick(counters.type));
  barrier();
  scope.add(update(counters, 'load', scope.pick('u32').and(3)));
}

export function tally(scope: Scope): void {
  betweenBarriers(scope, (counters, value) => {
    update(counters, scope.dice.pick(COMMUTING), drawIndex(scope, counters), value);
  });
}

/** The subgroups' results are combined again, so their size does not show. */
export function subgroupTally(scope: Scope): void {
  betweenBarriers(scope, (counters, value) => {
    const op = scope.dice.pick(['add', 'min', 'max'] as const);
    if (isWide(value.type)) return void update(counters, op, u32(0), value);
    const partial = subgroup(op, value as Value<'u32'>);
    when(subgroupLane().eq(0), () => update(counters, op, u32(0), partial));
  });
}
