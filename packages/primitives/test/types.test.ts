/** The primitives on the types that are not one word. */
import { beforeAll, afterAll, describe, expect, test } from 'vitest';
import { directTransform, relativeError } from '../../../conformance/src/oracles/dft.ts';
import { isDeep } from '../../../test/engines.ts';
import * as library from '../src/index.ts';
import { fill, openEngine, oracle, words } from './helpers.ts';

const primitives = { ...library };
const LENGTH = 8300;
const [KEEP, INDICES] = [words(LENGTH, 5, 2), words(LENGTH, 6, 103)];
const bitsOf = (Holder, seed) => new Holder(words(2 * LENGTH, seed).buffer, 0, LENGTH);
const doubles = (seed) =>
  Float64Array.from(bitsOf(Int32Array, seed), (x, k) => x / 3 / (1 + (k % 999) ** 4));

/** Each type's numbers, and what holds its sums. */
const TYPES = {
  f64: [doubles, Float64Array],
  i64: [(seed) => bitsOf(BigInt64Array, seed), BigInt64Array],
  u64: [(seed) => bitsOf(BigUint64Array, seed), BigUint64Array],
  u8: [(seed) => bitsOf(Uint8Array, seed), BigUint64Array],
  i16: [(seed) => bitsOf(Int16Array, seed), BigInt64Array],
  f16: [
    (seed) => Float32Array.from(bitsOf(Int8Array, seed), (x, k) => x / (1 << (k % 19))),
    Float32Array,
  ],
};

const MASKS = isDeep ? [[], ['tasks'], ['workgroups']] : [[]];

describe.each(MASKS.map((without) => [without]))('on the CPU without %j', (without) => {
  let engine;
  beforeAll(async () => void (engine = await openEngine('cpu', { without })));
  afterAll(() => engine.dispose());
  const call = (name, ...args) => primitives[name](engine, ...args);
  const holds = async (buffer, expected) =>
    expect([...(await buffer.read())].join()).toBe([...expected].join());

  describe.each(isDeep ? Object.keys(TYPES) : ['f64', 'i16'])('%s', (type) => {
    const [make, Sums] = TYPES[type];
    const [host, other] = [make(1), make(2)];
    const upload = (numbers = host) => engine.buffer(numbers, type);
    const number = type[0] === 'f' ? Number : BigInt;
    const rounded = (x) => Sums.of(x)[0];
    const addition = { identity: number(0), combine: (a, b) => rounded(a + b) };
    const total = (numbers) => oracle.treeTotal(Array.from(numbers, number), addition);
    const rising = (a, b) => Number(a > b) - Number(a < b);
    const sorted = host.toSorted();

    test('sums', async () => {
      await holds(call('reduce', upload()), [total(host)]);
      const offsets = engine.buffer(Uint32Array.of(0, 0, 7, LENGTH));
      await holds(
        call('segmentedReduce', upload(), offsets),
        [[], host.slice(0, 7), host.slice(7)].map(total),
      );
      await holds(
        call('scan', upload()),
        oracle.treeScan(Array.from(host, number), addition, false),
      );
      const products = Array.from(host, (x, k) => rounded(number(x) * number(other[k])));
      await holds(call('dot', upload(), upload(other)), [total(products)]);
    });

    test('extremes', async () => {
      await holds(call('reduce', upload(), { op: 'min' }), [sorted[0]]);
      await holds(call('reduce', upload(), { op: 'argmax' }), [host.indexOf(sorted.at(-1))]);
      const least = { f: -Infinity, u: 0, i: -(2n ** BigInt(type.slice(1) - 1)) }[type[0]];
      await holds(call('reduce', upload().first(0), { op: 'max' }), [least]);
    });

    test('sort', async () => {
      const { keys, values } = call('sort', upload(), {
        values: upload(other),
        descending: true,
      });
      const order = [...host.keys()].toSorted((a, b) => rising(host[b], host[a]));
      await holds(keys, sorted.toReversed());
      await holds(
        values,
        order.map((k) => other[k]),
      );
    });

    test('moves', async () => {
      const kept = host.filter((_, k) => KEEP[k]);
      await holds(call('compact', upload(), engine.buffer(KEEP)).values, [
        ...kept,
        ...Array(LENGTH - kept.length).fill(0),
      ]);
      const flipped = host.map((_, k) => host[(k % 83) * 100 + Math.floor(k / 83)]);
      await holds(call('transpose', upload(), { rows: 83, columns: 100 }), flipped);
    });

    test.each(['store', 'min', 'add'])('scatter with %s', async (op) => {
      const isWidened = op === 'add' && type[0] !== 'f';
      const old = isWidened ? Sums.from(other.slice(0, 101), BigInt) : other.slice(0, 101);
      const expected = old.map((start, entry) => {
        const own = host.filter((_, k) => INDICES[k] === entry);
        const exact = (x) => BigInt(x * 2 ** 200);
        if (op === 'add' && type === 'f64')
          return Number(own.reduce((sum, x) => sum + exact(x), exact(start))) / 2 ** 200;
        if (op === 'add') return start + total(own);
        return op === 'store' ? own.at(-1) : [start, ...own].toSorted(rising)[0];
      });
      const target =
        isWidened || (op === 'add' && type === 'f16') ? engine.buffer(old) : upload(old);
      const result = call('scatter', target, engine.buffer(INDICES), upload(), { op });
      if (op === 'add' && type === 'f16')
        expect(relativeError(await result.read(), expected)).toBeLessThan(3e-7);
      else await holds(result, expected);
    });

    test('histogram', async () => {
      const [low, high] = [sorted[999], sorted.at(-999)].map(Number);
      const edges = fill(Array, 7, (bin) => low + bin * ((high - low) / 7));
      const binOf = (x) => (x > high ? -1 : edges.findLastIndex((edge) => x >= edge));
      const counts = edges.map((_, bin) => host.filter((x) => binOf(x) === bin).length);
      await holds(call('histogram', upload(), { bins: 7, range: [low, high] }), counts);
    });

    test('matmul', async () => {
      const [rows, inner, columns] = [5, 300, 11];
      const expected = fill(Sums, rows * columns, (at) => {
        const productAt = (k) =>
          rounded(
            number(host[Math.floor(at / columns) * inner + k]) *
              number(other[k * columns + (at % columns)]),
          );
        const products = fill(Array, inner, productAt);
        return [products.slice(0, 256), products.slice(256)]
          .map((run) => run.reduce(addition.combine))
          .reduce(addition.combine);
      });
      const [a, b] = [host.slice(0, rows * inner), other.slice(0, inner * columns)].map((part) =>
        upload(part),
      );
      await holds(call('matmul', a, b, { rows, inner, columns }), expected);
    });
  });

  test.each([[[12, 20]], [[37]], ...(isDeep ? [[[3, 7, 2]], [[4200]]] : [])])(
    'an FFT of %j in double precision',
    async (shape) => {
      const values = doubles(3)
        .map(Math.sin)
        .slice(
          0,
          shape.reduce((a, b) => a * b, 2),
        );
      const padded = new Float64Array(shape.reduce((a, b) => a * b, 2));
      padded.set(values);
      const plan = primitives.planFft(engine, shape, { precision: 'double' });
      const spectrum = plan.forward(engine.buffer(padded, 'f64x2'));
      expect(relativeError(await spectrum.read(), directTransform(padded, shape, -1))).toBeLessThan(
        5e-15,
      );
      expect(relativeError(await plan.inverse(spectrum).read(), padded)).toBeLessThan(1e-15);
    },
  );

  if (without.length > 0) return;

  test('an FFT of doubles keeps subnormals, and gives the one NaN', async () => {
    const plan = primitives.planFft(engine, 2, { precision: 'double', batch: 2 });
    const given = Float64Array.of(5e-324, 0, 1e-323, 0, Infinity, -NaN, Infinity, 0);
    const result = await plan.forward(engine.buffer(given, 'f64x2')).read();
    expect([...result.subarray(0, 5)]).toEqual([1.5e-323, 0, -5e-324, 0, Infinity]);
    expect([...new BigUint64Array(result.slice(5).buffer)]).toEqual(Array(3).fill(0x7ff8n << 48n));
  });

  test('the edges of doubles and longs', async () => {
    const edges = Float64Array.of(
      NaN,
      0,
      -0,
      5e-324,
      -Infinity,
      1 + 2 ** -52,
      1,
      Infinity,
      -5e-324,
    );
    expect(await call('sort', engine.buffer(edges)).keys.read()).toEqual(edges.toSorted());
    expect([...(await call('reduce', engine.buffer(edges), { op: 'min' }).read())]).toEqual([NaN]);
    const untouched = call(
      'scatter',
      engine.buffer(edges),
      engine.buffer(Uint32Array.of(1)),
      engine.buffer(Float64Array.of(0)),
      { op: 'add' },
    );
    expect(await untouched.read()).toEqual(edges);
    const longs = engine.buffer(BigInt64Array.of(1n, 2n ** 32n + 1n, -1n, 2n ** 63n - 1n, 0n, 1n));
    await holds(call('histogram', longs, { bins: 2 }), [1, 2]);
    await holds(call('histogram', longs, { bins: 2, range: [-1e30, 1e30] }), [1, 5]);
    await holds(
      call('sort', longs.as('u64'), { bits: 32, values: 'indices' }).values,
      [4, 0, 1, 5, 2, 3],
    );
    const product = { identity: 1n, combine: (a, b) => a.mul(b) };
    await holds(call('reduce', longs.first(3), { op: product }), [-(2n ** 32n) - 1n]);
  });

  test.each([
    ['f64x3', 'f64'],
    ['u8x3', 'u8'],
    ['u8x4', 'u8'],
  ])('vectors of %s go lane by lane', async (type, scalar) => {
    const lanes = Number(type.at(-1));
    const host = TYPES[scalar][0](1)
      .slice(0, 5 * lanes)
      .map((_, k) => 200 + k);
    const values = engine.buffer(host, type);
    await holds(
      call('reduce', values),
      fill(Array, lanes, (k) => 1000 + 5 * k + 10 * lanes),
    );
    await holds(call('gather', values, engine.buffer(Uint32Array.of(4))), host.slice(4 * lanes));
    const [target, indices] = [
      engine.allocate(type, 2),
      engine.buffer(Uint32Array.of(1, 1, 0, 9, 9)),
    ];
    await holds(call('scatter', target, indices, values, { op: 'max' }), [
      ...host.slice(2 * lanes, 3 * lanes),
      ...host.slice(lanes, 2 * lanes),
    ]);
  });

  test('narrow sums do not wrap, and what makes no sense is refused', async () => {
    await holds(call('reduce', engine.allocate('u16', 70_000, 65_535)), [70_000 * 65_535]);
    const [bytes, pairs] = [engine.allocate('u8', 4), engine.allocate('f64x2', 4)];
    expect(() => call('scatter', bytes, engine.allocate('u32', 4), bytes, { op: 'add' })).toThrow(
      /wrap.*u32 or u64/,
    );
    expect(() => call('sort', pairs)).toThrow(/must hold scalars, not f64x2/);
    expect(() => call('histogram', pairs.as('f64'), { bins: 2 })).toThrow(/need a range/);
    expect(() => primitives.planFft(engine, 4).forward(pairs)).toThrow(/precision: 'double'/);
    expect(() => primitives.planFft(engine, 4).forward(bytes)).toThrow(/must hold f32x2, not u8/);
  });
});
