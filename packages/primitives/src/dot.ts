import type { DeviceBuffer, Engine } from '@isobit/engine';
import { input, kernel, output, variants, type NumericType } from '@isobit/ir';
import { checkBuffer, checkSameLength } from './checks.ts';
import { monoidFor } from './fold/monoid.ts';
import { totalOf } from './fold/passes.ts';
import { dotOperation } from './fold/strategies.ts';
import { kernelName } from './names.ts';

const multiply = variants((type: NumericType) =>
  kernel(
    kernelName('multiply', type),
    { a: input(type), b: input(type), products: output(type) },
    ({ a, b }, i) => ({ products: a.at(i).mul(b.at(i)) }),
  ),
);

/** The sum of the products, lane by lane, in a buffer of one. It adds in the order of `reduce`. */
export function dot<T extends NumericType>(
  engine: Engine,
  a: DeviceBuffer<T>,
  b: NoInfer<DeviceBuffer<T>>,
): DeviceBuffer<T> {
  checkBuffer('dot: a', a);
  checkBuffer('dot: b', b, [a.type]);
  checkSameLength('dot: a and b', a, b);
  const [tiles, sum] = [engine.choose(dotOperation), monoidFor('dot', 'sum', a.type)];
  // The products fuse into the sum, and so are never stored.
  return engine.scope(() => {
    const { products } = engine.run(multiply(sum.element), a.length, {
      a: a.as(sum.element),
      b: b.as(sum.element),
    });
    return totalOf(engine, tiles, sum, products).as(a.type);
  });
}
