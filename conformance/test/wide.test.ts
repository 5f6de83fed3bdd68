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

test('only the programs that ask for them have them', () => {
  const typesIn = (wide) =>
    new Set(JSON.stringify(samplePrograms({ runs: 20, wide })).match(/(?<=")[fiu]64(x.)?(?=")/g));
  expect([typesIn(true).size, typesIn(false).size]).toEqual([12, 0]);
});
