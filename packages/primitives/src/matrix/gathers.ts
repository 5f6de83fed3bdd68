/** Each invocation sums one element of the product, or four that are side by side. */
import {
  coerce,
  inout,
  kernel,
  range,
  u32,
  uniform,
  variable,
  variants,
  vectorOf,
} from '@isobit/ir';
import { kernelName } from '../names.ts';
import { factorParameters, inSpans, RUN, type Entry, type Multiply } from './product.ts';

const multiplyElements = variants((type: Entry, lanes: number) => {
  const own = vectorOf(type, lanes) as 'f32x4';
  return kernel(
    kernelName('multiplyElements', own),
    { ...factorParameters(type), from: uniform(u32), to: uniform(u32), product: inout(own) },
    ({ inner, columns, a, b, from, to, product }, i) => {
      const first = i.mul(lanes);
      const [rowStart, column] = [
        first.div(columns).mul(inner).named('rowStart'),
        first.rem(columns).named('column'),
      ];
      const total = variable(product.get(), 'total');
      range(
        from,
        to,
        (start) => {
          const sum = variable(coerce(own, 0), 'sum');
          range(start, start.add(RUN).min(to), (k) => {
            const right = b.vectorAt(k.mul(columns).add(column), lanes as 4);
            sum.set(sum.add(right.mul(a.at(rowStart.add(k)))));
          });
          total.set(total.add(sum));
        },
        { step: RUN },
      );
      return { product: total };
    },
  );
});

export const multiplyByGathers: Multiply = (engine, factors) => {
  const [{ type }, lanes] = [factors.a, factors.columns % 4 === 0 ? 4 : 1];
  return inSpans(engine, factors, (span) => {
    const product = span.product.as(vectorOf(type, lanes) as 'f32x4');
    engine.run(multiplyElements(type, lanes), product.length, { ...factors, ...span, product });
  });
};
