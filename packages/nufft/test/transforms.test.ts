import { f32x2, InputError } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { undisposedBytes } from '../../../test/engines.ts';
import { nufft, planNufft } from '../src/index.ts';
import {
  applied,
  countOf,
  directSum,
  draw,
  innerProduct,
  joined,
  onTheCpu,
  periodicSum,
  relativeError,
} from './helpers.ts';

const cpu = onTheCpu();
const PI = Math.fround(Math.PI);

async function expectBothTypes(points, modes, options = {}, size = 1) {
  const { sign = 1, tolerance = 1e-6 } = options;
  const lengths = [points.length / modes.length, countOf(modes)];
  for (const type of [1, 2]) {
    const values = draw(type, 2 * lengths[type - 1], size);
    const result = await nufft(cpu.engine, { type, points, modes, values }, { ...options, sign });
    const error = relativeError(result, periodicSum(type, points, values, modes, sign));
    expect(error, `type ${type}`).toBeLessThan(tolerance);
  }
}

async function expectType3(points, targets, dimensions, options = {}, size = 1) {
  const { sign = 1, tolerance = 1e-6 } = options;
  const values = draw(3, (2 * points.length) / dimensions, size);
  const result = await nufft(cpu.engine, { type: 3, points, targets, dimensions, values }, options);
  const error = relativeError(result, directSum(points, values, targets, dimensions, sign));
  expect(error).toBeLessThan(tolerance);
}

describe('against the direct sum', () => {
  test.each([1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 3e-7])(
    'at a tolerance of %s',
    async (tolerance) => {
      await expectBothTypes(draw(5, 200, PI), [301], { tolerance });
      await expectBothTypes(draw(6, 400, PI), [37, 18], { tolerance, sign: -1 });
    },
  );

  test.each([1e-2, 1e-5, 3e-7])('in 3D at %s', (tolerance) =>
    expectBothTypes(draw(7, 450, PI), [5, 18, 9], { tolerance }),
  );

  test.each([[[200]], [[40, 31]], [[13, 16, 14]]])('upsampling %j by 1.25', (modes) =>
    expectBothTypes(draw(8, 120, PI), modes, { upsampling: 1.25, tolerance: 1e-3 }),
  );

  test.each([1, 2, 3])('a small type 3 in %dD', async (dimensions) => {
    const [points, targets] = [draw(9, 300, 2, 50), draw(10, 240, 7, -900, Float64Array)];
    await expectType3(points, targets, dimensions, { sign: -1 });
  });
});

describe('edge cases', () => {
  test.each([[[1]], [[2]], [[1, 1]], [[1, 7]], [[3, 1, 2]]])('%j modes', async (modes) => {
    await expectBothTypes(draw(11, 60, PI), modes);
    await expectBothTypes(draw(12, modes.length, PI), modes);
  });

  test('points on grid nodes, between them, and at ±π', async () => {
    const nodes = Float64Array.from({ length: 129 }, (_, k) => (Math.PI * (k - 64)) / 64);
    for (const tolerance of [1e-5, 1e-6]) await expectBothTypes(nodes, [32], { tolerance });
    await expectBothTypes(Float32Array.of(PI, -PI, 0, -0, -PI, -PI, 1e-42, PI), [9, 8]);
  });

  test('points of every size fold exactly', async () => {
    const far = (Holder, powers) =>
      draw(13, powers, 1, 0, Holder).map((x, power) => x * 2 ** (power + 1) * 0.99);
    await expectBothTypes(far(Float32Array, 127), [50]);
    await expectBothTypes(
      Float64Array.of(...far(Float64Array, 1023), Number.MAX_VALUE, 5e-324),
      [50],
    );
  });

  test('floats, the same as doubles, and the same on the device give the same bits', async () => {
    const { engine } = cpu;
    const [points, values] = [draw(14, 200, 40), draw(15, 200)];
    const [first, ...others] = await Promise.all(
      [points, Float64Array.from(points), engine.buffer(points, f32x2)].map((each) =>
        nufft(engine, { type: 1, points: each, modes: [9, 8], values }),
      ),
    );
    expect(others).toEqual([first, first]);
  });

  test.each([1e17, 1e-20, 1e35, 1e-30, 1e-37])('values near %s', async (size) => {
    await expectBothTypes(draw(16, 90, PI), [3, 1, 2], {}, size);
    for (const count of [20, 300])
      await expectType3(draw(17, count), draw(18, count, 9), 1, {}, size);
  });

  test('nothing in gives zeros, or nothing', async () => {
    const none = new Float32Array();
    const run = (input, options) => nufft(cpu.engine, input, options);
    expect(await run({ type: 1, points: none, modes: [2, 3], values: none })).toEqual(
      new Float32Array(12),
    );
    expect(await run({ type: 1, points: none, modes: 2, values: none }, { batch: 3 })).toEqual(
      new Float32Array(12),
    );
    expect(await run({ type: 2, points: none, modes: 2, values: draw(1, 4) })).toEqual(none);
    const type3 = { type: 3, dimensions: 1 };
    expect(await run({ ...type3, points: none, targets: draw(1, 2), values: none })).toEqual(
      new Float32Array(4),
    );
    expect(await run({ ...type3, points: draw(1, 2), targets: none, values: draw(1, 4) })).toEqual(
      none,
    );
    expect(
      await run({ type: 1, points: draw(1, 2), modes: 2, values: new Float32Array(4) }),
    ).toEqual(new Float32Array(4));
  });

  test('type 3 with one point, one target, or all alike on an axis', async () => {
    const flat = draw(19, 1000).map((x, at) => (at & 1 ? x : 3));
    await expectType3(flat, draw(20, 1000, 9), 2);
    await expectType3(draw(20, 1000, 9), flat, 2);
    await expectType3(draw(21, 300, 1e-25), draw(22, 300, 1e26), 1);
    await expectType3(Float32Array.of(1e3), draw(19, 20, 1e3), 1);
    await expectType3(draw(20, 20, 1e3), Float32Array.of(-77), 1);
    await expectType3(Float32Array.of(1, 2, 1, 3, 1, 7), Float32Array.of(0, 5, 4, 5), 2);
    await expectType3(draw(21, 30, 1e-25), draw(22, 30, 1e26), 1);
  });

  test.each([
    [[64], 127],
    [[64], 2047],
    [[301], 20_000],
    [[37, 18], 500],
    [[8, 9, 10], 3071],
  ])('on %j, a point that repeats %d times does not build up rounding', async (modes, count) => {
    const point = draw(30, modes.length, PI);
    const points = new Float32Array(count * modes.length).map((_, at) => point[at % modes.length]);
    const values = new Float32Array(2 * count).fill(1);
    const result = await nufft(cpu.engine, { type: 1, points, modes, values });
    expect(relativeError(result, periodicSum(1, point, [count, count], modes, 1))).toBeLessThan(
      1e-6,
    );
  });

  test('the error does not grow with a million modes', async () => {
    const modes = [1_000_000];
    await expectBothTypes(draw(23, 4, PI, 0, Float64Array), modes, { tolerance: 1e-6 });
  });
});

describe('points as users keep them', () => {
  const [modes, radians] = [[12, 9], draw(33, 80, Math.PI, 0, Float64Array)];
  const values = draw(34, 80);
  const axesOf = (list) => [0, 1].map((axis) => list.filter((_, at) => at % 2 === axis));

  test.each([
    ['radians', [2 * Math.PI, 2 * Math.PI]],
    ['cycles', [1, 1]],
    ['pixels', modes],
  ])('in %s, point by point, axis by axis or on the device', async (units, periods) => {
    const list = radians.map((x, at) => (x / (2 * Math.PI) + (at % 3) - 1) * periods[at % 2]);
    const errorWith = async (points) =>
      relativeError(
        await nufft(cpu.engine, { type: 1, points, units, modes, values }),
        periodicSum(1, radians, values, modes, 1),
      );
    expect(await errorWith(list)).toBeLessThan(1e-6);
    expect(await errorWith(axesOf(list))).toBeLessThan(1e-6);
    expect(await errorWith(cpu.engine.buffer(Float32Array.from(list)))).toBeLessThan(1e-5);
  });

  test('type 3 in cycles', async () => {
    const targets = draw(35, 30, 5, 0, Float64Array);
    const input = { type: 3, dimensions: 2, units: 'cycles', values };
    const result = await nufft(cpu.engine, { ...input, points: axesOf(radians), targets });
    const expected = directSum(
      radians,
      values,
      targets.map((s) => 2 * Math.PI * s),
      2,
      1,
    );
    expect(relativeError(result, expected)).toBeLessThan(1e-6);
  });
});

describe('type 3 is summed directly where a grid would cost more', () => {
  test.each([
    [200, 50, 2],
    [3, 2500, 1],
    [2500, 3, 3],
  ])('%d points to %d targets in %dD', async (count, targetCount, dimensions) => {
    const { engine } = cpu;
    const points = draw(36, count * dimensions, 1e3, 0, Float64Array);
    const targets = draw(37, targetCount * dimensions, 1e2, 0, Float64Array);
    const plan = await planNufft(engine, { type: 3, points, targets, dimensions });
    expect(plan.grid).toEqual([]);
    const [x, y] = [draw(1, 2 * count), draw(2, 2 * targetCount)];
    const [forward, back] = [
      await applied(engine, plan.execute, x),
      await applied(engine, plan.adjoint, y),
    ];
    expect(relativeError(forward, directSum(points, x, targets, dimensions, 1))).toBeLessThan(3e-7);
    expect(relativeError(back, directSum(targets, y, points, dimensions, -1))).toBeLessThan(3e-7);
  });

  test('and then no tolerance is blamed on a grid', async () => {
    const problem = { type: 3, points: draw(1, 30), targets: draw(2, 30), dimensions: 3 };
    const warnings = [];
    const options = { upsampling: 1.25, onWarning: (text) => warnings.push(text) };
    expect([(await planNufft(cpu.engine, problem, options)).tolerance, warnings]).toEqual([
      1e-6,
      [],
    ]);
  });
});

describe('a plan', () => {
  const problems = [
    { type: 1, points: draw(24, 500, PI), modes: [301] },
    { type: 2, points: draw(25, 600, PI), modes: [37, 18] },
    { type: 1, points: draw(26, 600, PI), modes: [5, 18, 9] },
    { type: 3, points: draw(27, 300, 2, 5), targets: draw(28, 200, 7, 3), dimensions: 2 },
    { type: 3, points: draw(27, 900, 2, 5), targets: draw(28, 800, 7, 3), dimensions: 2 },
  ];

  test.each(problems)('of type $type passes the adjoint test, however loose', async (problem) => {
    const { engine } = cpu;
    const plan = await planNufft(engine, problem, { tolerance: 1e-2 });
    const [x, y] = [draw(1, 2 * plan.inputLength), draw(2, 2 * plan.outputLength)];
    const forward = await applied(engine, plan.execute, x);
    const back = await applied(engine, plan.adjoint, y);
    expect(relativeError(innerProduct(y, forward), innerProduct(back, x))).toBeLessThan(1e-5);
    if (problem.type === 3) return;
    const opposite = { ...problem, type: 3 - problem.type, values: y };
    expect(await nufft(engine, opposite, { tolerance: 1e-2 })).toEqual(back);
  });

  test('scales each vector of a batch by itself, and replays with no allocation', async () => {
    const { engine } = cpu;
    const plan = await planNufft(engine, problems[0]);
    const vectors = [draw(1, 1000, 1e20), draw(2, 1000, 1e-20)];
    const singly = await Promise.all(vectors.map((each) => applied(engine, plan.execute, each)));
    const values = engine.allocate(f32x2, 1000);
    const program = engine.record(() => plan.execute(values));
    program.run();
    values.write(joined(...vectors));
    await engine.profile({ reset: true });
    expect(await program.run().read()).toEqual(joined(...singly));
    expect((await engine.profile()).allocations).toBe(0);
  });

  test('can keep modes in the order of an FFT', async () => {
    const [points, modes] = [draw(29, 100, PI), [5, 4]];
    const reordered = (centred) =>
      centred.map((_, at) => {
        const [row, column] = [at >> 3, (at >> 1) & 3];
        return centred[2 * (((row + 2) % 5) * 4 + ((column + 2) % 4)) + (at & 1)];
      });
    const run = (type, values, modeOrder) =>
      nufft(cpu.engine, { type, points, modes, values }, { modeOrder });
    expect(await run(1, draw(1, 100), 'fft')).toEqual(reordered(await run(1, draw(1, 100))));
    expect(await run(2, reordered(draw(1, 40)), 'fft')).toEqual(await run(2, draw(1, 40)));
  });

  test('takes a lean grid only where that is quicker and accurate enough', async () => {
    const problem = { type: 1, points: draw(1, 20), modes: [512, 512] };
    const plans = [1e-3, 1e-5].map((tolerance) => planNufft(cpu.engine, problem, { tolerance }));
    expect((await Promise.all(plans)).map(({ grid }) => grid)).toEqual([
      [640, 640],
      [768, 768],
    ]);
  });

  test.each(problems)('of type $type gives all its memory back', async (problem) => {
    const { engine } = cpu;
    const before = await undisposedBytes(engine);
    const plan = await planNufft(engine, problem);
    await applied(engine, plan.execute, draw(1, 4 * plan.inputLength));
    expect(await undisposedBytes(engine)).toBeGreaterThan(before);
    plan.dispose();
    expect(await undisposedBytes(engine)).toBe(before);
    await expect(applied(engine, plan.execute, draw(1, 2 * plan.inputLength))).rejects.toThrow(
      /disposed/,
    );
  });

  test.each(problems)('of type $type with new points is as a new plan', async (problem) => {
    const { engine } = cpu;
    const before = await undisposedBytes(engine);
    const plan = await planNufft(engine, problem);
    const { execute, adjoint } = plan;
    const moved = {
      points: draw(31, 900, 3),
      ...(problem.targets && { targets: draw(32, 600, 4) }),
    };
    await plan.setPoints(moved.points, moved.targets);
    const fresh = await planNufft(engine, { ...problem, ...moved });
    for (const name of ['inputLength', 'outputLength', 'grid'])
      expect(plan[name]).toEqual(fresh[name]);
    const [x, y] = [draw(1, 2 * fresh.inputLength), draw(2, 2 * fresh.outputLength)];
    expect(await applied(engine, execute, x)).toEqual(await applied(engine, fresh.execute, x));
    expect(await applied(engine, adjoint, y)).toEqual(await applied(engine, fresh.adjoint, y));
    for (const each of [plan, fresh]) each.dispose();
    expect(await undisposedBytes(engine)).toBe(before);
  });

  test('keeps its points when new ones are refused', async () => {
    const { engine } = cpu;
    const plan = await planNufft(engine, problems[0]);
    const wanted = await applied(engine, plan.execute, draw(1, 1000));
    const before = await undisposedBytes(engine);
    await expect(plan.setPoints(Float64Array.of(0, 1, -Infinity))).rejects.toThrow(
      'points[2] is not finite',
    );
    await expect(plan.setPoints(draw(1, 2), draw(2, 2))).rejects.toThrow('has no targets');
    expect(await applied(engine, plan.execute, draw(1, 1000))).toEqual(wanted);
    expect(await undisposedBytes(engine)).toBe(before);
  });

  test('takes the points that it was given last, and none once disposed of', async () => {
    const { engine } = cpu;
    const before = await undisposedBytes(engine);
    const plan = await planNufft(engine, problems[0]);
    // Crowded points take a second read-back, and so finish later.
    await Promise.all([plan.setPoints(draw(1, 5000, 0.01)), plan.setPoints(draw(2, 7))]);
    expect(plan.inputLength).toBe(7);
    const late = plan.setPoints(draw(3, 9));
    plan.dispose();
    await expect(late).rejects.toThrow(/disposed/);
    await expect(plan.setPoints(draw(3, 9))).rejects.toThrow(/disposed/);
    expect(await undisposedBytes(engine)).toBe(before);
  });

  test('answers a vector that is not finite with NaN, and leaves its neighbours alone', async () => {
    const plan = await planNufft(cpu.engine, { type: 1, points: Float32Array.of(0), modes: 1 });
    const result = await applied(cpu.engine, plan.execute, Float32Array.of(Infinity, 0, 2, 0));
    expect([...result]).toEqual([NaN, NaN, expect.closeTo(2, 5), expect.closeTo(0, 5)]);
  });
});

describe('bad input', () => {
  const good = { type: 1, points: Float32Array.of(1, 2, 3, 4), modes: [4, 4], values: draw(1, 4) };
  const type3 = {
    type: 3,
    points: draw(1, 2),
    targets: draw(2, 2),
    dimensions: 1,
    values: draw(3, 4),
  };

  test.each([
    [{ ...good, points: Float32Array.of(1, 2, NaN, 4) }, {}, /points\[1\] is not finite/],
    [{ ...good, values: Float32Array.of(1, 2, 3, -Infinity) }, {}, /values\[1\] is not finite/],
    [{ ...type3, targets: Float64Array.of(Infinity) }, {}, /targets\[0\] is not finite/],
    [{ ...good, values: draw(1, 6) }, {}, /3 complex numbers: expected 2/],
    [{ ...good, values: draw(1, 0) }, {}, /0 complex numbers: expected 2/],
    [good, { batch: 2 }, /expected 2 × 2/],
    [
      { ...type3, points: Float64Array.of(-1e300, 1e300), targets: Float64Array.of(1e300) },
      {},
      /past the range of a double/,
    ],
    [{ ...good, units: 'degrees' }, {}, /units must be "radians", "cycles" or "pixels"/],
    [{ ...type3, units: 'pixels' }, {}, /for type 3, units must be/],
    [{ ...good, points: [draw(1, 2), draw(2, 3)] }, {}, /2 axes of one length/],
    [good, { signal: new AbortController() }, /signal must be an AbortSignal/],
    [{ ...good, points: draw(1, 5) }, {}, /5 numbers do not make points of 2 axes/],
    [{ ...good, points: [1, 2, 3, 4] }, {}, /Float32Array or Float64Array/],
    [{ ...good, modes: [4, 0] }, {}, /modes must be whole numbers from 1/],
    [{ ...good, modes: [1, 1, 1, 1] }, {}, /one to three axes/],
    [{ ...good, type: 4 }, {}, /type must be 1, 2 or 3/],
    [{ ...type3, modes: 4 }, {}, /unknown "modes"/],
    [good, { eps: 1e-3 }, /unknown "eps"/],
    [good, { tolerance: 0 }, /tolerance must be above 0/],
    [good, { sign: 0 }, /sign must be 1 or -1/],
    [good, { upsampling: 1.1 }, /upsampling must be 1.25, 1.5, 2/],
    [
      { ...good, points: new Float32Array(4), values: new Float32Array(4).fill(3e38) },
      {},
      /past the range/,
    ],
  ])('%#: is named', async (input, options, message) => {
    const before = await undisposedBytes(cpu.engine);
    const error = await nufft(cpu.engine, input, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(await undisposedBytes(cpu.engine)).toBe(before);
  });

  test('points on the device are checked too', async () => {
    const points = cpu.engine.buffer(Float32Array.of(1, NaN));
    await expect(planNufft(cpu.engine, { type: 1, points, modes: 4 })).rejects.toThrow(
      /not finite/,
    );
  });

  test.each([
    { ...good, modes: [100_000, 100_000] },
    { ...type3, points: draw(1, 70_000, 1e6), targets: draw(2, 70_000, 1e6) },
  ])('a grid past the memory limit is refused', async (input) => {
    const error = await nufft(cpu.engine, input).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/a grid of .* past the memory limit/);
  });

  test('a tolerance out of reach is warned of, with one that is then met', async () => {
    for (const [upsampling, reachable] of [
      [undefined, 3e-7],
      [1.25, 2.8e-5],
    ]) {
      const warnings = [];
      const options = { upsampling, onWarning: (message) => warnings.push(message) };
      const problem = { type: 2, points: draw(1, 100, PI), modes: [200] };
      const plan = await planNufft(cpu.engine, problem, { ...options, tolerance: 1e-12 });
      expect(plan.tolerance).toBe(reachable);
      await expectBothTypes(problem.points, problem.modes, { ...options, tolerance: reachable });
      expect(warnings).toEqual([expect.stringContaining(`about ${reachable.toExponential()}`)]);
    }
  });
});
