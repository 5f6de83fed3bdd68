import { collective, type DeviceBuffer, type Engine } from '@isobit/engine';
import {
  inout,
  input,
  InputError,
  isNarrow,
  isWide,
  kernel,
  lanesOf,
  output,
  scalarOf,
  select,
  u32,
  uniform,
  variants,
  type NarrowType,
  type NumericType,
} from '@isobit/ir';
import { checkBuffer, checkOptions, checkSameLength } from './checks.ts';
import { monoidFor, perMonoid } from './fold/monoid.ts';
import { kernelName } from './names.ts';
import { addInFixedPoint } from './scatter/fixed-point.ts';
import { tally } from './scatter/tally.ts';
import { asWords, converted, fromWords, summedType, widened, widenedType } from './widening.ts';

export interface ScatterOptions {
  /** The default is `store`, under which the last record for an element wins. */
  readonly op?: 'store' | 'add' | 'min' | 'max';
}

const emitRecords = variants((type: NumericType, op: NonNullable<ScatterOptions['op']>) =>
  kernel(
    kernelName(`${op}Records`, type),
    { indices: input(u32), values: input(type as 'u32'), target: collective(type as 'u32', op) },
    ({ indices, values, target }, record) => target.emit(indices.at(record), values.at(record)),
  ),
);

function emit(
  engine: Engine,
  op: NonNullable<ScatterOptions['op']>,
  records: Record<'target' | 'indices' | 'values', DeviceBuffer>,
): void {
  engine.run(emitRecords(records.target.type, op), records.indices.length, records as never);
}

/** Turns indices of vectors into indices of their lanes. */
const indexLanes = variants((lanes: number) =>
  kernel(
    `indexLanes${lanes}`,
    { size: uniform(u32), indices: input(u32), words: output(u32) },
    ({ size, indices }, word) => {
      const index = indices.at(word.div(lanes)).named('index');
      return { words: select(index.lt(size), index.mul(lanes).add(word.rem(lanes)), 0xffffffff) };
    },
  ),
);

const joinTable = perMonoid((monoid) =>
  kernel(
    kernelName('joinTable', monoid.name),
    { table: input(monoid.partial), target: inout(monoid.element) },
    ({ table, target }, index) => ({
      target: monoid.leave(monoid.combine(monoid.enter(target.get(), index), table.at(index))),
    }),
  ),
);

/**
 * Combines each `values[r]` into `target[indices[r]]`, lane by lane, and gives the target back.
 * Indices out of range are skipped. `add`, `min` and `max` include the element's old value, and
 * take time and memory for the whole target. Narrow values may go into a target of the type that
 * they widen to, or of their sum's. Adding into narrow integers is refused.
 *
 * Floats are added in fixed point, so their order cannot show. If an element's addends, its old
 * value among them, are all below 2^e, and the number of records in the call has `b` binary digits,
 * then each is rounded to a multiple of 2^(e + b - 63), with halves away from zero. These are
 * summed exactly, and the sum is rounded once. A sum of zero is +0, one that is too large is an
 * infinity, and infinities and NaN combine as in IEEE 754. Doubles keep 94 bits, and halves are
 * summed as `f32` and then rounded.
 */
export function scatter<T extends NumericType>(
  engine: Engine,
  target: DeviceBuffer<T>,
  indices: DeviceBuffer<'u32'>,
  values: DeviceBuffer<NoInfer<T> | NarrowType>,
  options: ScatterOptions = {},
): DeviceBuffer<T> {
  checkBuffer('scatter: the target', target);
  checkBuffer('scatter: indices', indices, ['u32']);
  checkBuffer('scatter: values', values);
  if (![widenedType(values.type), summedType(values.type)].includes(target.type))
    checkBuffer('scatter: values', values, [target.type]);
  checkSameLength('scatter: indices and values', indices, values);
  checkOptions('scatter', options, ['op']);
  const { op = 'store' } = options;
  if (!['store', 'add', 'min', 'max'].includes(op))
    throw new InputError(`scatter: unknown operator "${op}": expected store, add, min or max`);

  if (op === 'add' && isNarrow(target.type) && target.type[0] !== 'f') {
    throw new InputError(
      `scatter: sums would wrap in a target of ${target.type}: add into one of ${widenedType(target.type)} or ${summedType(target.type)}`,
    );
  }

  engine.scope(() => {
    const alike = converted(engine, values, target.type);
    if (op === 'store') {
      const words = { indices, values: asWords(engine, alike), target: asWords(engine, target) };
      emit(engine, op, words);
      fromWords(engine, words.target, target.type, target);
    } else {
      const wider = widened(engine, target);
      combineLanes(engine, op, wider, indices, widened(engine, alike));
      converted(engine, wider, target.type, target);
    }
  });
  return target;
}

function combineLanes(
  engine: Engine,
  op: 'add' | 'min' | 'max',
  target: DeviceBuffer,
  given: DeviceBuffer<'u32'>,
  values: DeviceBuffer,
): void {
  const [scalar, lanes] = [scalarOf(target.type), lanesOf(target.type)];
  const spread = { size: target.length, indices: given };
  const indices =
    lanes > 1 ? engine.run(indexLanes(lanes), given.length * lanes, spread).words : given;
  // A tally takes one word, and the engine has its own ways with two.
  if (isWide(scalar))
    return emit(engine, op, { target: target.as(scalar), indices, values: values.as(scalar) });
  const words = { target: target.as(u32), indices, values: values.as(u32) };
  if (op === 'add' && scalar === 'f32') return addInFixedPoint(engine, words, given.length);

  const monoid = monoidFor('scatter', op === 'add' ? 'sum' : op, scalar);
  const size = words.target.length;
  const table = tally(engine, monoid, { indices, values: words.values, size });
  engine.run(joinTable(monoid), size, { table, target: words.target });
}
