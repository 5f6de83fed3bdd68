import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  input,
  isNarrow,
  kernel,
  output,
  scalarOf,
  variants,
  type NumericType,
  type Value,
} from '@isobit/ir';
import { checkBuffer, checkSameLength } from './checks.ts';
import { monoidFor } from './fold/monoid.ts';
import { totalOf } from './fold/passes.ts';
import { dotOperation } from './fold/strategies.ts';
import { kernelName } from './names.ts';
import { summedType, type Summed } from './widening.ts';

const multiply = variants((type: NumericType, result: NumericType) =>
  kernel(
    kernelName('multiply', type),
    { a: input(type), b: input(type), products: output(result as 'f32') },
    ({ a, b }, i) => {
      const [x, y] = [a, b].map((side) => side.at(i).to(scalarOf(result)) as Value<'f32'>);
      return { products: x.mul(y) };
    },
  ),
);

/** The sum of the products, lane by lane, in a buffer of one. It adds in the order of `reduce`. */
export function dot<T extends NumericType>(
  engine: Engine,
  a: DeviceBuffer<T>,
  b: NoInfer<DeviceBuffer<T>>,
): DeviceBuffer<Summed<T>> {
  checkBuffer('dot: a', a);
  checkBuffer('dot: b', b, [a.type]);
  checkSameLength('dot: a and b', a, b);
  const type = summedType(a.type) as Summed<T>;
  const [tiles, sum] = [engine.choose(dotOperation), monoidFor('dot', 'sum', type)];
  const factor = isNarrow(a.type) ? a.type : sum.element;
  // The products fuse into the sum, and so are never stored.
  return engine.scope(() => {
    const { products } = engine.run(multiply(factor, isNarrow(a.type) ? type : factor), a.length, {
      a: a.as(factor),
      b: b.as(factor),
    });
    return totalOf(engine, tiles, sum, products).as(type);
  });
}
