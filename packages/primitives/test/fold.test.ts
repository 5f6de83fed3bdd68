import { f32, f32x3, f32x4, u32x2 } from '@isobit/ir';
import { expect, onTestFinished, test } from 'vitest';
import { reduce, scan, segmentedReduce } from '../src/index.ts';
import {
  backends,
  EDGE_FLOATS,
  expectHolds,
  fill,
  floats,
  integers,
  lane,
  LENGTHS,
  NONE,
  onEachBackendIfDeep,
  openEngine,
  oracle,
  takesRepeats,
  words,
} from './helpers.ts';

/** Composes the maps x -> a x + b, which do not commute. */
const affine = {
  identity: [1, 0],
  combine: (f, g) => u32x2(f.x.mul(g.x), f.y.mul(g.x).add(g.y)),
};

function composed(maps) {
  let [a, b] = [1, 0];
  return maps.map((word, k) =>
    k % 2 === 0 ? (a = Math.imul(a, word)) : (b = Math.imul(b, maps[k - 1]) + word),
  );
}

const oddMaps = (length) => words(2 * length).map((word) => word | 1);

test('the order is within rounding of an f64 sum, and is not the sequential one', () => {
  const values = floats(35001).map(Math.abs);
  const exact = values.reduce((a, b) => a + b);
  expect(Math.abs(oracle.sumOf(values) / exact - 1)).toBeLessThan(2e-7);
  expect(Math.abs(oracle.runningSums(values).at(-1) / exact - 1)).toBeLessThan(4e-7);
  expect(oracle.sumOf(values)).not.toBe(values.reduce(oracle.floatAddition.combine));
});

test.runIf(backends.includes('webgpu'))(
  'long reductions on WebGPU keep their order and their subnormals',
  async () => {
    const engine = await openEngine('webgpu');
    onTestFinished(() => engine.dispose());
    const maps = oddMaps(40_001);
    await expectHolds(
      reduce(engine, engine.buffer(maps, u32x2), { op: affine }),
      composed(maps).slice(-2),
    );
    const tiny = words(40_001, 2, 100);
    const total = reduce(engine, engine.buffer(tiny).as(f32)).as('u32');
    await expectHolds(total, [tiny.reduce((a, b) => a + b)]);
  },
);

onEachBackendIfDeep('reduce and scan', (setup) => {
  test.each([
    ['floats', floats],
    ['integers', integers],
  ])('sums of %s of every length', async (_, make) => {
    const { engine } = setup;
    for (const length of LENGTHS) {
      const host = make(length, length);
      const values = engine.buffer(host);
      await expectHolds(reduce(engine, values), [oracle.sumOf(host)], `sum of ${length}`);
      for (const exclusive of [false, true])
        await expectHolds(scan(engine, values, { exclusive }), oracle.runningSums(host, exclusive));
    }
  });

  test('a scan of [16777216, 1, 1] agrees everywhere', async () => {
    const { engine } = setup;
    const given = [16777216, 1, 1];
    await expectHolds(
      scan(engine, engine.buffer(Float32Array.from(given))),
      Array(3).fill(2 ** 24),
    );
    const exact = [16777216, 16777217, 16777218];
    await expectHolds(scan(engine, engine.buffer(Uint32Array.from(given))), exact);
  });

  test('zeros sum to +0', async () => {
    const { engine } = setup;
    const zeros = engine.buffer(new Float32Array(4096).fill(-0));
    await expectHolds(reduce(engine, zeros), [0]);
    await expectHolds(scan(engine, zeros), new Float32Array(4096));
  });

  test.each([2 ** -149, 2 ** -135, 2 ** -105])('multiples of %d sum exactly', async (unit) => {
    const { engine } = setup;
    const counts = Array.from(integers(5000), (count) => count % 1000);
    const values = engine.buffer(Float32Array.from(counts, (count) => count * unit));
    let total = 0;
    const running = counts.map((count) => (total += count) * unit);
    await expectHolds(scan(engine, values), running);
    await expectHolds(reduce(engine, values), [total * unit]);
  });

  test('a sum overflows, and gives the one NaN', async () => {
    const { engine } = setup;
    const sums = scan(engine, engine.buffer(Float32Array.of(3e38, 3e38, -Infinity, 1)));
    const words = await sums.as('u32').read();
    expect([...words.subarray(1)]).toEqual([0x7f800000, 0x7fc00000, 0x7fc00000]);
  });

  // The two differ in one comparison, and vectors and segments below take maxima too.
  test.each(takesRepeats(setup.backend) ? ['min', 'max'] : ['min'])(
    '%s and its first index',
    async (op) => {
      const { engine } = setup;
      const samples = [
        floats(20001).map((x) => Math.abs(x) * (op === 'min' ? 1 : -1)),
        integers(4099).map((x) => x % 50),
        new Uint32Array(70).fill(op === 'min' ? NONE : 0),
        EDGE_FLOATS,
        Float32Array.of(0, -0, 0, -0),
        Float32Array.of(0, 1e-45, -1e-45),
        Float32Array.of(Infinity, NaN, -Infinity, NaN),
      ];
      for (const host of samples) {
        const [values, at] = [engine.buffer(host), oracle.indexOfExtreme(host, op)];
        await expectHolds(reduce(engine, values, { op }), [host[at]]);
        await expectHolds(reduce(engine, values, { op: `arg${op}` }), [at]);
      }
      const [empty, identity] = [engine.allocate(f32, 0), Math[op]()];
      await expectHolds(reduce(engine, empty, { op }), [identity]);
      await expectHolds(reduce(engine, empty, { op: `arg${op}` }), [NONE]);

      let best = identity;
      const host = floats(20001).map((x, k) => x * k);
      const before = host.map((x) => [best, (best = Math[op](best, x))][0]);
      await expectHolds(scan(engine, engine.buffer(host), { op, exclusive: true }), before);
    },
  );

  test('vectors go lane by lane', async () => {
    const { engine } = setup;
    const host = floats(3 * 5001);
    const values = engine.buffer(host, f32x3);
    const lanes = [0, 1, 2].map((which) => lane(host, 3, which));
    await expectHolds(reduce(engine, values), lanes.map(oracle.sumOf));
    const peaks = lanes.map((each) => oracle.indexOfExtreme(each, 'max'));
    await expectHolds(reduce(engine, values, { op: 'argmax' }), peaks);
    const sums = lanes.map((each) => oracle.runningSums(each));
    const interleaved = host.map((_, word) => sums[word % 3][Math.floor(word / 3)]);
    await expectHolds(scan(engine, values), interleaved);
  });

  test("a user's operator keeps its operands in order", async () => {
    const { engine } = setup;
    const maps = oddMaps(9001);
    const values = engine.buffer(maps, u32x2);
    await expectHolds(reduce(engine, values, { op: affine }), composed(maps).slice(-2));
    await expectHolds(scan(engine, values, { op: affine }), composed(maps));
    await expectHolds(reduce(engine, values.first(0), { op: affine }), [1, 0]);
  });

  test("a user's float operator follows the same tree", async () => {
    const { engine } = setup;
    const host = floats(5000, 3, -12, -8).map((x) => 1 + x);
    const product = oracle.treeTotal(host, { identity: 1, combine: (a, b) => Math.fround(a * b) });
    const op = { identity: 1, combine: (a, b) => a.mul(b) };
    await expectHolds(reduce(engine, engine.buffer(host), { op }), [product]);
  });
});

onEachBackendIfDeep('segmented reduce', (setup) => {
  const sizes = [3, 0, 1, 8, 255, 256, 0, 0, 257, 511, 512, 9, 65536, 1000, 133000, 7, 0];
  const offsets = oracle.runningSums(Uint32Array.of(5, ...sizes));
  const length = offsets.at(-1) + 300;

  test('each segment sums as it would alone', async () => {
    const { engine } = setup;
    const host = floats(length);
    const sums = segmentedReduce(engine, engine.buffer(host), engine.buffer(offsets));
    await expectHolds(sums, oracle.segmentsOf(host, offsets).map(oracle.sumOf));
  });

  test('indices of minima count from the start of the values', async () => {
    const { engine } = setup;
    const host = words(length, 2, 1000);
    const found = oracle
      .segmentsOf(host, offsets)
      .map((each, s) => (each.length ? offsets[s] + oracle.indexOfExtreme(each, 'min') : NONE));
    const buffers = [engine.buffer(host), engine.buffer(offsets)];
    await expectHolds(segmentedReduce(engine, ...buffers, { op: 'argmin' }), found);
  });

  test("a user's operator keeps its operands in order", async () => {
    const { engine } = setup;
    const maps = oddMaps(length);
    const expected = oracle
      .segmentsOf(
        maps,
        offsets.map((offset) => 2 * offset),
      )
      .flatMap((each) => (each.length ? [...composed(each).slice(-2)] : [1, 0]));
    const buffers = [engine.buffer(maps, u32x2), engine.buffer(offsets)];
    await expectHolds(segmentedReduce(engine, ...buffers, { op: affine }), expected);
  });

  test('two million empty segments around a full one', async () => {
    const { engine } = setup;
    const host = floats(70000);
    const bounds = fill(Uint32Array, 2_000_001, (s) => (s > 1_234_567 ? host.length : 0));
    const expected = new Float32Array(2_000_000);
    expected[1_234_567] = oracle.sumOf(host);
    await expectHolds(
      segmentedReduce(engine, engine.buffer(host), engine.buffer(bounds)),
      expected,
    );
  });

  test('offsets past the end stop there, and no segments give nothing', async () => {
    const { engine } = setup;
    const values = engine.allocate(f32x4, 300, -2);
    const bounds = engine.buffer(Uint32Array.of(0, NONE, NONE));
    const expected = [-2, -2, -2, -2, ...Array(4).fill(-Infinity)];
    await expectHolds(segmentedReduce(engine, values, bounds, { op: 'max' }), expected);
    await expectHolds(segmentedReduce(engine, values, bounds.first(1), { op: 'max' }), []);
  });
});
