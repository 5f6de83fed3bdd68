import { expect, test } from 'vitest';
import * as isobit from '../../../src/index.ts';
import { checkKernel } from '../../../src/testing.ts';
import { onEachBackend, onEachBackendIfDeep } from '../../../test/engines.ts';

const {
  atomic,
  collective,
  f64,
  f64x2,
  f64x4,
  i64,
  input,
  kernel,
  output,
  storage,
  u32,
  u32x2,
  u64,
  uniform,
} = isobit;

onEachBackendIfDeep('64-bit types', (setup) => {
  test('buffers take, fill, view and give their arrays', async () => {
    const { engine } = setup;
    const doubles = engine.buffer(Float64Array.of(1, 2, 3, 4, 5, 6), f64x2);
    engine.fill(doubles, 0.1, 1, 1);
    doubles.write(Float64Array.of(-0, NaN), 2);
    expect(await doubles.read()).toEqual(Float64Array.of(1, 2, 0.1, 0.1, -0, NaN));
    expect(await doubles.as(u32x2).read(0, 1)).toEqual(Uint32Array.of(0, 0x3ff00000));
    expect(await engine.allocate(i64, 2, -1).read()).toEqual(BigInt64Array.of(-1n, -1n));
    expect(await engine.allocate(u64, 1, 2n ** 63n).read()).toEqual(BigUint64Array.of(2n ** 63n));
  });

  test('a number that would lose bits is refused', () => {
    const copy = kernel('copy', { n: uniform(u64), out: output(u64) }, ({ n }) => ({ out: n }));
    for (const n of [2 ** 60, -1n, 0.5, 2n ** 64n])
      expect(() => setup.engine.run(copy, 1, { n })).toThrow(/"n" must be a u64/);
    expect(() => kernel('k', { out: output(i64) }, () => ({ out: 2 ** 60 }))).toThrow(
      /expected i64/,
    );
  });

  test('sums, minima and maxima of doubles keep the edges', async () => {
    const { engine } = setup;
    const { MAX_VALUE: most, MIN_VALUE: least } = Number;
    const rows = [
      [[most, most, -most], most, -most, most],
      [[most, most, 0], Infinity, 0, most],
      [[least, least, -3 * least], -least, -3 * least, least],
      [[1, 2 ** -53, 2 ** -90], 1 + 2 ** -52, 2 ** -90, 1],
      [[-1, -(2 ** -53), 0], -1, -1, 0],
      [[0, -0, 0], 0, -0, 0],
      [[Infinity, 1, -Infinity], NaN, -Infinity, Infinity],
      [[1, -Infinity, 2], -Infinity, -Infinity, 2],
      [[1, NaN, 2], NaN, NaN, NaN],
    ];
    for (const [k, op] of ['add', 'min', 'max'].entries()) {
      const scatter = kernel(
        'scatter',
        { x: input(f64), bins: collective(f64, op) },
        ({ x, bins }, i) => bins.emit(i.div(2), x.at(i)),
      );
      const bins = engine.buffer(Float64Array.from(rows, ([[old]]) => old));
      const x = engine.buffer(Float64Array.from(rows.flatMap(([values]) => values.slice(1))));
      engine.run(scatter, x.length, { x, bins });
      expect(await bins.read()).toEqual(Float64Array.from(rows, (row) => row[k + 1]));
    }
  });

  test('subgroups combine them', async () => {
    const combine = kernel(
      'combine',
      { before: output(u64), lowest: output(f64), swapped: output(f64x4) },
      (_, i) => ({
        before: isobit.subgroup('exclusiveAdd', i.to(u64).shl(30)),
        lowest: isobit.subgroup('min', i.to(f64).sub(1).div(i.to(f64).sub(1).abs()).mul(0.1)),
        swapped: isobit.subgroupShuffle(f64x4(i.to(f64)), i.xor(1)),
      }),
      { workgroupSize: 8 },
    );
    const { before, lowest, swapped } = setup.engine.run(combine, 8, {});
    expect([...(await before.read())]).toEqual(
      [0n, 0n, 1n, 3n, 6n, 10n, 15n, 21n].map((n) => n << 30n),
    );
    expect([...(await lowest.read())]).toEqual(Array(8).fill(-0.1));
    expect([...(await swapped.read(2, 1))]).toEqual([3, 3, 3, 3]);
  });

  test('a map is fused into its reader', async () => {
    const { engine } = setup;
    const third = kernel('third', { x: input(f64), y: output(f64) }, ({ x }, i) => ({
      y: x.at(i).div(3),
    }));
    const x = engine.buffer(Float64Array.of(1, 2, 5));
    const z = engine.scope(() => engine.run(third, 3, { x: engine.run(third, 3, { x }).y }).y);
    expect([...(await z.read())]).toEqual([1, 2, 5].map((n) => n / 3 / 3));
  });

  test('a stored kernel keeps them', async () => {
    const built = kernel('k', { out: output(i64) }, (_, i) => ({ out: i.to(i64).sub(2n ** 62n) }));
    const { out } = setup.engine.run(
      isobit.deserialiseKernel(isobit.serialiseKernel(built)),
      2,
      {},
    );
    expect([...(await out.read())]).toEqual([-(2n ** 62n), 1n - 2n ** 62n]);
  });
});

onEachBackend('64-bit types', (setup) => {
  test('an atomic add gives each its earlier value, in order and on the device', async () => {
    const { engine } = setup;
    const step = 3_000_000_000n;
    const take = kernel('take', { next: atomic(u64), places: output(u64) }, ({ next }) => ({
      places: next.update('add', 0, step),
    }));
    const { places } = engine.run(take, 100, { next: engine.allocate(u64, 1) });
    expect(await places.read()).toEqual(
      BigUint64Array.from({ length: 100 }, (_, i) => BigInt(i) * step),
    );
    expect((await engine.report(take)).onCpu).toBeUndefined();
  });

  test('emits and atomics in a loop of unknown length stay on the device', async () => {
    const { engine } = setup;
    const parameters = {
      sum: collective(f64, 'add'),
      count: collective(u64, 'add'),
      low: atomic(i64),
    };
    const spread = kernel('spread', parameters, ({ sum, count, low }, i) =>
      isobit.range(0, i, (k) => {
        sum.emit(0, k.to(f64).add(2 ** -40));
        count.emit(0, 2n ** 32n - 1n);
        low.update('min', 0, k.to(i64).shl(33).neg());
      }),
    );
    const [sum, count, low] = [f64, u64, i64].map((type) => engine.allocate(type, 1));
    engine.run(spread, 5, { sum, count, low });
    const results = await Promise.all(
      [sum, count, low].map(async (each) => (await each.read())[0]),
    );
    expect(results).toEqual([10 + 10 * 2 ** -40, 10n * (2n ** 32n - 1n), -3n << 33n]);
    expect((await engine.report(spread)).onCpu).toBeUndefined();
  });

  test('assert shows every digit', async () => {
    const { engine } = setup;
    const check = kernel('check', { x: input(f64) }, ({ x }, i) =>
      isobit.assert(x.at(i).lt(0), f64x4(x.at(i), -0, 1e-320, 1), i.to(i64).sub(2n ** 60n)),
    );
    engine.run(check, 1, { x: engine.buffer(Float64Array.of(0.1 + 0.2)) });
    await expect(engine.finish()).rejects.toThrow(
      '(0.30000000000000004, -0, 1e-320, 1) -1152921504606846976',
    );
  });
});

test('checkKernel finds where a double becomes NaN', () => {
  const root = kernel('root', { x: input(f64), y: output(f64) }, ({ x }, i) => ({
    y: x.at(i).sqrt(),
  }));
  expect(checkKernel(root, 2, { x: Float64Array.of(1e-320, -0.1) })).toMatchObject([
    { kind: 'domain', index: 1 },
  ]);
});

test('checkKernel sees both words', () => {
  const shift = kernel('shift', { x: input(f64), last: storage(f64) }, ({ x, last }, i) =>
    last.put(0, last.at(0).add(x.at(i.add(1)))),
  );
  const findings = checkKernel(shift, 2, { x: Float64Array.of(1, 2), last: new Float64Array(1) });
  expect(new Set(findings.map(({ kind }) => kind))).toEqual(new Set(['race', 'range']));
});

test('the analysis of indices does not take 64-bit arithmetic for 32-bit', async () => {
  const engine = await isobit.createEngine({ backend: 'cpu', threads: 1 });
  // Modulo 2^32 the stored value is a constant, and the order of the stores would not matter.
  const collide = kernel('collide', { out: storage(u64) }, ({ out }, i) =>
    out.put(u32(0), i.to(u64).mul(2n ** 32n)),
  );
  expect((await engine.report(collide)).lowerings).toContain('one thread');
  await engine.dispose();
});
