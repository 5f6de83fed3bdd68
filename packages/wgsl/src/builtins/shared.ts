/** The built-in functions through which invocations meet: atomics, barriers and subgroups. */
import {
  construct,
  currentTrace,
  define,
  scalarOf,
  u32,
  type AtomicOp,
  type SubgroupOp,
  type Value,
} from '@isobit/ir';
import { complain } from '../errors.ts';
import { concrete, datumOf, expect, isInteger, type Datum } from '../language/datum.ts';
import { refuseOperands } from '../language/operators.ts';
import { lanesType } from '../language/types.ts';
import { MemoryPlace } from '../translate/memory.ts';
import { placeBehind } from '../translate/places.ts';
import { resultStruct } from './numeric.ts';
import type { Word } from './table.ts';

/** Unlike the others, these may give nothing. */
export type SharedBuiltin = (name: string, args: readonly Datum[]) => Datum | undefined;

function memoryIn(name: string, args: readonly Datum[], arity: number): MemoryPlace {
  const place = args.length === arity ? placeBehind(args[0]) : undefined;
  return place instanceof MemoryPlace ? place : refuseOperands(name, args);
}

function atomic(
  arity: number,
  build: (place: MemoryPlace, ...values: Word[]) => Datum | undefined,
): SharedBuiltin {
  return (name, args) => {
    const place = memoryIn(name, args, arity);
    if (place.type.kind !== 'atomic') return refuseOperands(name, args);
    const type = lanesType(place.type.scalar);
    const values = args.slice(1).map((arg) => expect(arg, type).value as Word);
    return build(place.retyped(type), ...values);
  };
}

const update = (op: AtomicOp): SharedBuiltin =>
  atomic(2, (place, value) => datumOf(place.update(op, value)));

const barrier: SharedBuiltin = (name, args) => {
  if (args.length > 0) refuseOperands(name, args);
  const trace = currentTrace();
  if (trace.scope.statements.at(-1)?.kind !== 'barrier') trace.add({ kind: 'barrier' });
  return undefined;
};

function acrossSubgroup(arity: number, build: (value: Word, lane: Word) => Word): SharedBuiltin {
  return (name, args) => {
    const fits = args.length === arity && args[0].type.kind === 'lanes';
    if (!fits || (arity > 1 && !isInteger(args[1].type))) refuseOperands(name, args);
    const [whole, lane] = args.map((arg) => concrete(arg).value as Word);
    const scalar = scalarOf(whole.type) as string;
    const onlyMoves = /Shuffle|Broadcast/.test(name);
    if (scalar === 'bool' || (scalar === 'f32' && !onlyMoves)) {
      complain(`${name} is supported on integers only, since drivers order float sums differently`);
    }
    const results = whole
      .lanes()
      .map((value) =>
        scalar === 'f32'
          ? build(value.bitcast('u32'), lane?.to('u32')).bitcast('f32')
          : build(value, lane?.to('u32')),
      );
    return datumOf(construct(whole.type, results));
  };
}

function subgroup(op: SubgroupOp, ...args: Value[]): Word {
  const operands = args.map((arg) => arg.operand());
  return define(args[0].type as 'u32', { kind: 'subgroup', op, args: operands });
}

const ownLane = (): Word => define('u32', { kind: 'builtin', builtin: 'subgroupLane' });
const shuffled = (source: (operand: Word) => Word): SharedBuiltin =>
  acrossSubgroup(2, (value, operand) => subgroup('shuffle', value, source(operand)));

export function sharedBuiltins(): Record<string, SharedBuiltin> {
  return {
    atomicLoad: atomic(1, (place) => place.load()),
    atomicStore: atomic(2, (place, value) => void place.store(datumOf(value))),
    atomicAdd: update('add'),
    atomicSub: atomic(2, (place, value) => datumOf(place.update('add', value.neg()))),
    atomicMin: update('min'),
    atomicMax: update('max'),
    atomicAnd: update('and'),
    atomicOr: update('or'),
    atomicXor: update('xor'),
    atomicExchange: update('exchange'),
    atomicCompareExchangeWeak: atomic(3, (place, expected, value) => {
      const old = place.update('compareExchange', expected, value);
      return resultStruct('atomic_compare_exchange', {
        old_value: old,
        exchanged: old.eq(expected),
      });
    }),
    arrayLength: (name, args) =>
      datumOf(memoryIn(name, args, 1).openLength() ?? refuseOperands(name, args)),

    workgroupBarrier: barrier,
    storageBarrier: barrier,
    workgroupUniformLoad(name, args) {
      const place = memoryIn(name, args, 1);
      if (place.space !== 'workgroup') refuseOperands(name, args);
      const { type } = place;
      barrier(name, []);
      const value = place.retyped(type.kind === 'atomic' ? lanesType(type.scalar) : type).load();
      barrier(name, []);
      return value;
    },

    subgroupAdd: acrossSubgroup(1, (value) => subgroup('add', value)),
    subgroupMin: acrossSubgroup(1, (value) => subgroup('min', value)),
    subgroupMax: acrossSubgroup(1, (value) => subgroup('max', value)),
    subgroupExclusiveAdd: acrossSubgroup(1, (value) => subgroup('exclusiveAdd', value)),
    subgroupInclusiveAdd: acrossSubgroup(1, (value) => subgroup('exclusiveAdd', value).add(value)),
    subgroupBroadcastFirst: acrossSubgroup(1, (value) => subgroup('shuffle', value, u32(0))),
    subgroupBroadcast: shuffled((lane) => lane),
    subgroupShuffle: shuffled((lane) => lane),
    subgroupShuffleXor: shuffled((mask) => ownLane().xor(mask)),
    subgroupShuffleUp: shuffled((distance) => ownLane().sub(distance)),
    subgroupShuffleDown: shuffled((distance) => ownLane().add(distance)),
  };
}
