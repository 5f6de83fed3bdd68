import type { DeviceBuffer, Engine } from '@isobit/engine';
import { construct, input, kernel, lanesOf, output, u32, variants, vectorOf } from '@isobit/ir';
import type { NumericType } from '@isobit/ir';
import { times } from '../names.ts';
import { converted, summedType, widened, widenedType } from '../widening.ts';
import { extremeIndex, monoidFor, type Monoid, type Operator } from './monoid.ts';

export type IndexOperator = 'argmin' | 'argmax';

const joinLanes = variants((lanes: number) => {
  const type = vectorOf('u32', lanes);
  return kernel(
    `joinLanes${lanes}`,
    { x: input(u32), y: input(u32), z: input(u32), w: input(u32), joined: output(type) },
    ({ x, y, z, w }, index) => ({
      joined: construct(
        type,
        [x, y, z, w].slice(0, lanes).map((lane) => lane.at(index)),
      ),
    }),
  );
});

/** A fold's monoid, and the elements as it reads them. */
export type Fold = (monoid: Monoid, elements: DeviceBuffer) => DeviceBuffer;

/** Calls `fold` with the operator's monoid. Narrow elements are widened, and only their extremes are narrowed again. */
export function foldValues(
  engine: Engine,
  what: string,
  operator: Operator<NumericType>,
  values: DeviceBuffer,
  fold: Fold,
): DeviceBuffer {
  const type = (operator === 'sum' ? summedType : widenedType)(values.type);
  const monoid = monoidFor(what, operator, type);
  return engine.scope(() => {
    const result = fold(monoid, converted(engine, values, type).as(monoid.element)).as(type);
    return operator === 'min' || operator === 'max'
      ? converted(engine, result, values.type)
      : result;
  });
}

/** The same, or for the indices of a vector's extremes, a call for each lane. */
export function foldWith(
  engine: Engine,
  what: string,
  operator: Operator<NumericType> | IndexOperator,
  values: DeviceBuffer,
  fold: Fold,
): DeviceBuffer {
  if (operator !== 'argmin' && operator !== 'argmax')
    return foldValues(engine, what, operator, values, fold);
  return engine.scope(() => {
    const elements = widened(engine, values);
    const [op, lanes] = [operator === 'argmin' ? 'min' : 'max', lanesOf(values.type)] as const;
    const [x, y, z = x, w = x] = times(lanes, (lane) => {
      const monoid = extremeIndex(op, elements.type, lane);
      return fold(monoid, elements.as(monoid.element)).as(u32);
    });
    return lanes === 1 ? x : engine.run(joinLanes(lanes), x.length, { x, y, z, w }).joined;
  });
}
