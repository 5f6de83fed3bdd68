import { construct, fn, inout, kernel, lowerWideToWords, statementsIn, variable } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { isDeep, onEachBackend, openEngine } from '../../test/engines.ts';
import { tableCase } from '../src/cases/wide/table.ts';
import { checkEngine, samplePrograms } from '../src/random/index.ts';
import { differencesBetween, resultOf } from '../src/suite/outputs.ts';

const TABLES = ['f64', 'i64', 'u64'].flatMap((scalar) =>
  [1, 2].map((arity) => ({ scalar, arity })),
);

async function expectTable(engine, table) {
  const { run, expected } = tableCase(table);
  expect(differencesBetween(resultOf(expected()), resultOf(await run(engine)))).toEqual([]);
}

describe.each(TABLES)('$scalar, with $arity operands, is as in JavaScript', (table) => {
  test.each([
    ['in the interpreter', 'reference', {}, 2, 100],
    ['in vectors on the CPU', 'cpu', {}, 3, 300],
    ['as pairs of words', 'cpu', { softFloat: true }, 1, isDeep ? 200_000 : 3000],
  ])('%s', async (_, backend, options, lanes, randomRows) => {
    const engine = await openEngine(backend, { ...options, selfTest: false });
    await expectTable(engine, { ...table, lanes, randomRows }).finally(() => engine.dispose());
  });
});

onEachBackend('random programs with 64-bit types', (setup) => {
  test('agree with the interpreter', () =>
    checkEngine(setup.engine, {
      runs: setup.backend === 'cpu' ? 12 : 2,
      seed: 2,
      size: 6,
      wide: true,
    }));
});

test('they agree as pairs of words, on a device that runs in reverse', async () => {
  const options = { without: ['tasks'], softFloat: true, selfTest: false, onWarning() {} };
  await checkEngine(await openEngine('reference', options), {
    runs: 8,
    seed: 3,
    size: 6,
    wide: true,
  });
});

test('a long kernel takes turns at its arithmetic, and keeps its bits', async () => {
  const step = (add, sub, mul, div, [a, b, c]) => [
    sub(mul(a, b), c),
    div(sub(c, mul(b, b)), add(a, c)),
    add(mul(c, a), sub(a, b)),
  ];
  const onValues = ['add', 'sub', 'mul', 'div'].map((op) => (a, b) => a[op](b));
  const onNumbers = [(a, b) => a + b, (a, b) => a - b, (a, b) => a * b, (a, b) => a / b];
  const halved = fn('halved', ['f64'], (x) => x.sub(x.mul(0.5)));
  const long = kernel('long', { x: inout('f64x3') }, ({ x }) => {
    const state = variable(x.get());
    for (let round = 0; round < 8; round++)
      state.set(
        construct(
          'f64x3',
          step(...onValues, state.lanes()).map((lane) => halved(lane)),
        ),
      );
    return { x: state };
  });
  const rows = [
    [0.1, 0.7, -0.3],
    [0, -0, 0],
    [1e-160, 1e-155, 1e-310],
    [3, 1, 1e300],
  ];
  const expected = rows.flatMap((row) => {
    for (let round = 0; round < 8; round++) row = step(...onNumbers, row).map((x) => x - x * 0.5);
    return row;
  });
  const engine = await openEngine('cpu', { softFloat: true });
  const { x } = engine.run(long, rows.length, {
    x: engine.buffer(Float64Array.from(rows.flat()), 'f64x3'),
  });
  expect([...(await x.read())]).toEqual(expected);
  await engine.dispose();
  const calls = (mayAddLoops) =>
    statementsIn(lowerWideToWords(long, mayAddLoops).body).filter(
      (s) => s.expression?.kind === 'call',
    ).length;
  expect(calls(true)).toBeLessThan(calls(false) / 2);
});

test('only the programs that ask for them have them', () => {
  const typesIn = (wide) =>
    new Set(JSON.stringify(samplePrograms({ runs: 20, wide })).match(/(?<=")[fiu]64(x.)?(?=")/g));
  expect([typesIn(true).size, typesIn(false).size]).toEqual([12, 0]);
});
