import { describe, expect, test } from 'vitest';
import { isDeep, openEngine } from '../../../test/engines.ts';
import { nufft, planNufft } from '../src/index.ts';
import { countOf, draw, modeFrequencies, onTheCpu, preciseSum, relativeError } from './helpers.ts';

const cpu = onTheCpu();
const doubles = (seed, length, radius, centre) =>
  draw(seed, length, radius, centre, Float64Array).map((x) => x * (1 + Math.PI / 1e9));
const strict = (tolerance) => ({ tolerance, onWarning: expect.unreachable });

function periodic(type, points, values, modes) {
  const ends = [points, modeFrequencies(modes)];
  return preciseSum(ends[type - 1], values, ends[2 - type], modes.length, type === 1 ? 1 : -1);
}

function onlyOne(count, place) {
  const values = new Float64Array(2 * count);
  values[2 * place] = 1;
  return values;
}

describe.each([
  [[101], 1e-13],
  [[6, 5, 19], 1e-13],
  ...(isDeep
    ? [
        [[64], 1e-7],
        [[12, 35], 1e-12],
        [[9, 8], 1e-9],
      ]
    : []),
])('modes of %j at %s', (modes, tolerance) => {
  const points = doubles(1, 40 * modes.length, 1e4);

  test.each([1, 2])('type %s is within it, for any data and for the worst', async (type) => {
    const count = type === 1 ? 40 : countOf(modes);
    for (const values of [doubles(2, 2 * count), onlyOne(count, 0)]) {
      const result = await nufft(cpu.engine, { type, points, values, modes }, strict(tolerance));
      expect(result).toBeInstanceOf(Float64Array);
      expect(relativeError(result, periodic(type, points, values, modes))).toBeLessThan(tolerance);
    }
  });
});

test.each([1e-305, 1e305])('values of %s lose nothing', async (size) => {
  const problem = { type: 1, points: doubles(1, 9, 3), modes: [101] };
  const values = doubles(2, 18);
  const result = await nufft(
    cpu.engine,
    { ...problem, values: values.map((x) => x * size) },
    strict(1e-13),
  );
  const expected = periodic(1, problem.points, values, problem.modes);
  expect(
    relativeError(
      result.map((x) => x / size),
      expected,
    ),
  ).toBeLessThan(1e-13);
});

test.each([
  ['radians', 2 * Math.PI],
  ['cycles', 1],
  ['pixels', 150_001],
])('the highest of many modes keeps its digits, in %s', async (units, period) => {
  const [modes, points] = [150_001, doubles(3, 20, period)];
  const input = { type: 2, points, units, modes, values: onlyOne(modes, 0) };
  // The phase in turns is a ratio of integers, which is reduced before it is rounded.
  const phaseOf = (x) => {
    const whole = BigInt(period) << 100n;
    return (2 * Math.PI * Number((75_000n * BigInt(x * 2 ** 100)) % whole)) / Number(whole);
  };
  const expected =
    units === 'radians'
      ? preciseSum([-75_000], [1, 0], points, 1, -1)
      : [...points].map(phaseOf).flatMap((phase) => [Math.cos(phase), Math.sin(phase)]);
  expect(relativeError(await nufft(cpu.engine, input, strict(1e-13)), expected)).toBeLessThan(
    1e-13,
  );
});

test('a million equal terms add up', async () => {
  const [count, modes] = [1e6, [101]];
  const input = {
    type: 1,
    modes,
    points: new Float64Array(count).fill(0.3),
    values: new Float64Array(2 * count).fill(0.1),
  };
  const expected = periodic(1, [0.3], [0.1 * count, 0.1 * count], modes);
  expect(relativeError(await nufft(cpu.engine, input, strict(1e-13)), expected)).toBeLessThan(
    1e-13,
  );
});

test.each([
  [1, 3000, 40, false],
  [2, 2000, 4, false],
  [1, 30, 1e6, true],
  [3, 30, 1e3, true],
])(
  'type 3 in %sD, with %s points far from the origin',
  async (dimensions, count, radius, isDirect) => {
    const [points, targets] = [
      doubles(4, count * dimensions, radius, 1e5),
      doubles(5, count * dimensions, radius, -30),
    ];
    const [values, few] = [doubles(6, 2 * count), 20 * dimensions];
    const options = { ...strict(1e-12), precision: 'double' };
    const plan = await planNufft(cpu.engine, { type: 3, points, targets, dimensions }, options);
    expect(plan.grid.length === 0).toBe(isDirect);
    const given = cpu.engine.buffer(values, 'f64x2');
    const forward = preciseSum(points, values, targets.subarray(0, few), dimensions, 1);
    expect(relativeError(await plan.execute(given).read(0, 20), forward)).toBeLessThan(1e-12);
    const adjoint = preciseSum(targets, values, points.subarray(0, few), dimensions, -1);
    expect(relativeError(await plan.adjoint(given).read(0, 20), adjoint)).toBeLessThan(1e-12);
    plan.dispose();
  },
);

test.each([20, 3000])(
  'type 3 in cycles, where whole turns of %s points cancel exactly',
  async (count) => {
    const points = doubles(7, count, 30, 1e6).map(Math.round);
    const targets = doubles(8, count, 30, 1e6).map(Math.round);
    const input = {
      type: 3,
      points,
      targets,
      dimensions: 1,
      units: 'cycles',
      values: onlyOne(count, 3),
    };
    const ones = new Float64Array(2 * count).map((_, at) => 1 - (at % 2));
    expect(relativeError(await nufft(cpu.engine, input, strict(1e-12)), ones)).toBeLessThan(1e-12);
  },
);

test('the strategies of GPUs give the same bits, in a dense bin too', async () => {
  const [modes, points] = [
    [12, 35],
    Float64Array.of(...doubles(1, 80, 3), ...doubles(2, 4400, 0.1, 2)),
  ];
  const values = doubles(3, points.length);
  const both = async (engine) => {
    const spread = await nufft(engine, { type: 1, points, values, modes }, strict(1e-12));
    return [spread, await nufft(engine, { type: 2, points, values: spread, modes }, strict(1e-12))];
  };
  const masked = await openEngine('cpu', { without: ['tasks'] });
  expect(await both(masked).finally(() => masked.dispose())).toEqual(await both(cpu.engine));
});

test('a value on the device that is not finite makes every result the one NaN', async () => {
  const plan = await planNufft(
    cpu.engine,
    { type: 1, points: doubles(1, 9, 3), modes: 101 },
    { ...strict(1e-13), precision: 'double' },
  );
  for (const [method, length] of [
    [plan.execute, 9],
    [plan.adjoint, 101],
  ]) {
    const values = cpu.engine.buffer(doubles(2, 2 * length).with(3, -Infinity), 'f64x2');
    expect(new Set(await method(values).as('u64').read())).toEqual(new Set([0x7ff8n << 48n]));
  }
  plan.dispose();
});

test('what cannot be reached is said, and the wrong precision is refused', async () => {
  const [problem, warnings] = [{ type: 1, points: doubles(1, 9, 3), modes: 101 }, []];
  const onWarning = (message) => warnings.push(message);
  const plan = await planNufft(cpu.engine, problem, {
    precision: 'double',
    tolerance: 1e-15,
    onWarning,
  });
  const single = await planNufft(cpu.engine, problem, { tolerance: 1e-9, onWarning });
  expect([plan.tolerance, single.tolerance]).toEqual([1e-13, 3e-7]);
  expect(warnings).toEqual([
    expect.stringMatching(/^double.*1e-15/),
    expect.stringMatching(/^single.*1e-9/),
  ]);
  expect(() => plan.execute(cpu.engine.allocate('f32x2', 9))).toThrow(/buffer of f64x2/);
  expect(() => single.execute(cpu.engine.allocate('f64x2', 9))).toThrow(/precision: 'double'/);
  await expect(planNufft(cpu.engine, problem, { precision: 'half' })).rejects.toThrow(
    /"single" or "double"/,
  );
});
