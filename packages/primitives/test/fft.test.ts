import { seededRandom } from '@isobit/engine';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { directTransform, relativeError } from '../../../conformance/src/oracles/dft.ts';
import { onEachBackend, openEngine, takesRepeats } from '../../../test/engines.ts';
import { fastFftLength, planFft } from '../src/index.ts';

const sizeOf = (shape) => shape.reduce((a, b) => a * b);
const bits = (floats) => Buffer.from(floats.buffer, floats.byteOffset, floats.byteLength);

function noise(elements, size = () => 1) {
  const random = seededRandom(elements);
  return Float32Array.from({ length: 2 * elements }, (_, at) => (2 * random() - 1) * size(at));
}

async function transform(engine, shape, values, direction = 'forward', inPlace = false) {
  const plan = planFft(engine, shape, { batch: values.length / 2 / sizeOf(shape) });
  const buffer = engine.buffer(values, 'f32x2');
  const result = plan[direction](buffer, inPlace ? { out: buffer } : {});
  const [read, left] = await Promise.all([result.read(), buffer.read()]);
  expect(bits(left).equals(bits(inPlace ? read : values))).toBe(true);
  for (const each of [plan, buffer, result]) each.dispose();
  return read;
}

let tasks, passes;
beforeAll(async () => {
  tasks = await openEngine('cpu', { strategies: { fft: 'tasks' } });
  passes = await openEngine('cpu', { strategies: { fft: 'passes' } });
});
afterAll(() => Promise.all([tasks.dispose(), passes.dispose()]));

describe('both strategies match the definition, and each other', () => {
  test.each([
    [[1], 3],
    [[2], 1],
    [[3], 5],
    [[16], 7],
    [[37], 2],
    [[17, 58], 1],
    [[31], 3],
    [[1001], 1],
    [[1024], 5],
    [[4200], 1],
    [[12, 20], 3],
    [[7, 9], 2],
    [[41, 6], 1],
    [[1, 8, 1], 2],
    [[6, 5, 12], 2],
    [[4125, 2], 1],
  ])('%j in a batch of %i', async (shape, batch) => {
    const values = noise(sizeOf(shape) * batch);
    const spectrum = await transform(tasks, shape, values);
    expect(relativeError(spectrum, directTransform(values, shape, -1))).toBeLessThan(4e-7);
    expect(bits(await transform(passes, shape, values, 'forward', true))).toEqual(bits(spectrum));
    const back = await transform(passes, shape, spectrum, 'inverse');
    expect(relativeError(back, values)).toBeLessThan(6e-7);
    expect(bits(await transform(tasks, shape, spectrum, 'inverse', true)).equals(bits(back))).toBe(
      true,
    );
  });

  test.each([65537, 4320000])('impulses in %i points become waves', async (length) => {
    const impulses = [1, 12345, length - 77];
    const values = new Float32Array(2 * length);
    for (const at of impulses) values[2 * at] = 1;
    const spectrum = await transform(tasks, [length], values, 'forward', true);
    let worst = 0;
    for (let k = 0; k < length; k += 97) {
      const angles = impulses.map((at) => (-2 * Math.PI * ((at * k) % length)) / length);
      const [re, im] = [Math.cos, Math.sin].map((part) =>
        angles.reduce((sum, a) => sum + part(a), 0),
      );
      worst = Math.max(worst, Math.hypot(spectrum[2 * k] - re, spectrum[2 * k + 1] - im));
    }
    expect(worst).toBeLessThan(3e-6);
  });
});

describe('the workgroups strategy', () => {
  let tiles;
  beforeAll(async () => {
    const limits = { workgroupBytes: 16384, workgroupSize: 128 };
    tiles = await openEngine('cpu', { without: ['tasks'], limits });
  });
  afterAll(() => tiles.dispose());

  test.each([
    { shape: [30, 30], batch: 3, passes: 2, has: 'a last tile that is not full' },
    { shape: [4096], batch: 1, passes: 5, has: 'a line that does not fit' },
    { shape: [16384, 2], batch: 1, passes: 3, has: 'two sweeps with twiddles' },
  ])('gives the bits of the tasks strategy with $has', async ({ shape, batch, passes }) => {
    const values = noise(sizeOf(shape) * batch, (at) => (at % 7 === 0 ? -0 : 1));
    for (const [direction, inPlace] of [
      ['inverse', true],
      ['forward', false],
    ]) {
      await tiles.profile({ reset: true });
      const found = await transform(tiles, shape, values, direction, inPlace);
      expect(bits(found).equals(bits(await transform(tasks, shape, values, direction)))).toBe(true);
    }
    expect(await tiles.profile()).toMatchObject({ passes, strategies: { fft: 'workgroups' } });
  });

  test('keeps the signs of zeros', async () => {
    const zeros = new Float32Array(60).fill(-0);
    expect(bits(await transform(tiles, [30], zeros))).toEqual(
      bits(await transform(passes, [30], zeros)),
    );
  });
});

test.each([1e-36, 1e-30, 1e-20, 1e30])('values near %d keep their accuracy', async (size) => {
  const values = noise(1024, () => size);
  const spectrum = await transform(tasks, [1024], values);
  expect(relativeError(spectrum, directTransform(values, [1024], -1))).toBeLessThan(4e-7);
});

onEachBackend('the FFT', (setup) => {
  test.each(takesRepeats(setup.backend) ? [[[37, 24]], [[4608]]] : [[[37, 24]]])(
    'gives the bits of the tasks strategy for %j',
    async (shape) => {
      const values = noise(sizeOf(shape));
      const expected = await transform(tasks, shape, values, 'inverse');
      expect(
        bits(await transform(setup.engine, shape, values, 'inverse')).equals(bits(expected)),
      ).toBe(true);
    },
  );

  test('agrees on values that fade into subnormals', async () => {
    const values = noise(24 * 80, (at) => 2 ** (-75 - Math.floor(at / 48)));
    const expected = await transform(tasks, [24], values);
    const subnormal = (all) => all.subarray(48 * 55, 48 * 56);
    const direct = directTransform(subnormal(values), [24], -1);
    expect(relativeError(subnormal(expected), direct)).toBeLessThan(1e-5);
    expect(bits(await transform(setup.engine, [24], values)).equals(bits(expected))).toBe(true);
  });

  test('replays from a recording', async () => {
    const { engine } = setup;
    const plan = planFft(engine, [37, 24]);
    const buffer = engine.allocate('f32x2', 37 * 24);
    const program = engine.record(() => plan.inverse(buffer, { scale: 1 }));
    for (const values of [noise(37 * 24), noise(37 * 24, (at) => at)]) {
      buffer.write(values);
      const expected = directTransform(values, [37, 24], 1);
      expect(relativeError(await program.run().read(), expected)).toBeLessThan(4e-7);
    }
  });
});

test('fast lengths are the least multiples of 4 with factors up to 5', () => {
  expect([1, 5, 25, 183, 245, 1025].map((n) => fastFftLength(n))).toEqual([
    4, 8, 32, 192, 256, 1080,
  ]);
});

test('misuse is named', () => {
  const plan = planFft(tasks, [4, 6]);
  const values = tasks.allocate('f32x2', 24);
  expect(() => planFft(tasks, [2, 2, 2, 2])).toThrow(/axes/);
  expect(() => planFft(tasks, 2.5)).toThrow(/whole number/);
  expect(() => planFft(tasks, [65536, 65536])).toThrow(/the limit is/);
  expect(() => plan.forward(values.first(20))).toThrow(/takes 24 elements, but values has 20/);
  expect(() => plan.forward(values.as('f32'))).toThrow(/must hold f32x2/);
  expect(() => plan.forward(values, values)).toThrow(/options must be an object/);
  expect(() => plan.forward(values, { scale: NaN })).toThrow(/scale/);
  plan.dispose();
  expect(() => plan.forward(values)).toThrow(/disposed/);
});
