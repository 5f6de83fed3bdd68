/** The built-in functions on shared memory: atomics and barriers. */
import { currentTrace, type AtomicOp } from '@isobit/ir';
import { datumOf, expect, type Datum } from '../language/datum.ts';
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

export function sharedBuiltins(): Record<string, SharedBuiltin> {
  return {
    atomicLoad: atomic(1, (place) => datumOf(place.update('load'))),
    atomicStore: atomic(2, (place, value) => void place.update('exchange', value)),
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
    textureBarrier: barrier,
    workgroupUniformLoad(name, args) {
      const place = memoryIn(name, args, 1);
      if (place.space !== 'workgroup') refuseOperands(name, args);
      const { type } = place;
      barrier(name, []);
      const value =
        type.kind === 'atomic'
          ? datumOf(place.retyped(lanesType(type.scalar)).update('load'))
          : place.load();
      barrier(name, []);
      return value;
    },
  };
}
