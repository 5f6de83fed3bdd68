import type { DeviceBuffer, Engine } from '@isobit/engine';
import { construct, input, kernel, lanesOf, output, u32, variants, vectorOf } from '@isobit/ir';
import type { NumericType } from '@isobit/ir';
import { times } from '../names.ts';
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

/** Calls `fold` with the operator's monoid. The indices of a vector's extremes take a call a lane. */
export function foldWith<T extends NumericType>(
  engine: Engine,
  what: string,
  operator: Operator<T> | IndexOperator,
  type: T,
  fold: (monoid: Monoid) => DeviceBuffer,
): DeviceBuffer {
  return engine.scope(() => {
    if (operator !== 'argmin' && operator !== 'argmax')
      return fold(monoidFor(what, operator, type)).as(type);
    const [op, lanes] = [operator === 'argmin' ? 'min' : 'max', lanesOf(type)] as const;
    const [x, y, z = x, w = x] = times(lanes, (lane) => fold(extremeIndex(op, type, lane)).as(u32));
    return lanes === 1 ? x : engine.run(joinLanes(lanes), x.length, { x, y, z, w }).joined;
  });
}
