import { f32, input, kernel, output, toBits } from '@isobit/ir';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { mismatches, operandPairs } from '../../ir/test/lowering-kit.ts';

const OPERATIONS = {
  sum: [(a, b) => a.add(b), (a, b) => a + b],
  difference: [(a, b) => a.sub(b), (a, b) => a - b],
  product: [(a, b) => a.mul(b), (a, b) => a * b],
  quotient: [(a, b) => a.div(b), (a, b) => a / b],
  root: [(a) => a.abs().sqrt(), (a) => Math.sqrt(Math.abs(a))],
  ceiling: [(a) => a.ceil(), Math.ceil],
  less: [(a, b) => a.lt(b).to(f32), (a, b) => Number(a < b)],
  whole: [(a) => a.to('i32').to(f32), (a) => Math.min(Math.max(a, -(2 ** 31)), 2 ** 31 - 1) | 0],
};

const outputs = Object.fromEntries(Object.keys(OPERATIONS).map((name) => [name, output(f32)]));
const arithmetic = kernel(
  'arithmetic',
  { a: input(f32), b: input(f32), ...outputs },
  ({ a, b }, i) =>
    Object.fromEntries(
      Object.entries(OPERATIONS).map(([name, [build]]) => [name, build(a.at(i), b.at(i))]),
    ),
);

/** Edge values and random bits. Some pairs are tiny, and some have a product next to 2^-126. */
function operands() {
  const [a, b] = operandPairs('f32', 60_000);
  const [x, y] = [a, b].map((words) => new Float32Array(words.buffer));
  for (let k = 2000; k < 12_000; k += 2) {
    [a[k + 1], b[k + 1]] = [a[k + 1] & 0x81ffffff, b[k + 1] & 0x81ffffff];
    x[k] *= 2 ** -60;
    y[k] = 2 ** -126 / x[k];
  }
  return { a, b, x, y };
}

/** `settle` is applied to operands and results. Only cases that pass `counts` are compared. */
async function expectResults(engine, settle, counts) {
  const { a, b, x, y } = operands();
  const results = engine.run(arithmetic, x.length, { a: engine.buffer(x), b: engine.buffer(y) });
  for (const [name, [, ideal]] of Object.entries(OPERATIONS)) {
    const expected = Array.from(x, (_, k) =>
      settle(Math.fround(ideal(settle(x[k]), settle(y[k])))),
    );
    const got = await results[name].as('u32').read();
    const bits = expected.map((value) => toBits('f32', value));
    expect(
      mismatches(got, bits, [a, b], (k) => [x[k], y[k], expected[k]].every(counts)),
      name,
    ).toEqual([]);
  }
}

const same = (value) => value;
const flushed = (value) => (Math.abs(value) <= 2 ** -126 ? value * 0 : value);

onEachBackend('with no option, a device', (setup) => {
  test('is IEEE 754 on every float, with one NaN', () =>
    expectResults(setup.engine, same, () => true));
});

onEachBackend(
  'flush',
  (setup) => {
    test('turns tiny operands and results into zeros of their sign', () =>
      expectResults(setup.engine, flushed, Number.isFinite));
  },
  { flush: true },
);

onEachBackend(
  'soft float',
  (setup) => {
    test('is IEEE 754 on every float, with one NaN', () =>
      expectResults(setup.engine, same, () => true));
  },
  { softFloat: true },
);
