import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import * as ir from '../src/index.ts';

const { f32, u32 } = ir;
const sample = ir.serialiseKernel(
  ir.kernel(
    'sample',
    { a: ir.uniform(f32), x: ir.input(f32), out: ir.output(f32) },
    ({ a, x }, i) => {
      const total = ir.variable(a);
      ir.range(0, 3, (k) => ir.when(k.ne(i), () => total.set(total.add(x.at(k.add(u32(1)))))));
      return { out: ir.reciprocal(total) };
    },
  ),
);

/** What is accepted must be fit for the passes. */
const read = (text) => ir.lower(ir.deserialiseKernel(text), { ieee: false, lacks: [] }, {});

test('damaged text is read or refused', () => fuzz(sample, read, { Refusal: ir.IsobitError }));

test('well-formed JSON with a value from elsewhere in it is read or refused', () => {
  const values = [null, -1, 4e9, 0.5, '', 'f32x9', 'constructor', [], {}, true];
  JSON.parse(sample, (_, value) => (values.push(value), value));
  const index = fc.noBias(fc.nat(values.length - 1));
  const property = fc.property(index, fc.oneof(fc.nat(9), index), (target, source) => {
    let count = 0;
    const changed = JSON.parse(sample, (_, value) => (count++ === target ? values[source] : value));
    try {
      read(JSON.stringify(changed));
    } catch (error) {
      expect(error).toBeInstanceOf(ir.IsobitError);
    }
  });
  fc.assert(property, { seed: 20_261_226, numRuns: 800 });
});
