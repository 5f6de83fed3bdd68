import { expect, test } from 'vitest';
import { densityCompensation, planToeplitz, reconstruct } from '../src/index.ts';
import { applied, countOf, draw, joined, onTheCpu, periodicSum, relativeError } from './helpers.ts';

const cpu = onTheCpu();

/** `a` times `b`, or with a `sign` of -1 times its conjugate. */
const product = (a, b, sign = 1) =>
  Float64Array.from(a, (own, at) =>
    at & 1
      ? own * b[at - 1] + sign * a[at - 1] * b[at]
      : own * b[at] - sign * a[at + 1] * b[at + 1],
  );
const weighed = (samples, weights) => samples.map((part, at) => part * weights[at >> 1]);

function radial(spokes, readout) {
  return new Float32Array(2 * spokes * readout).map((_, at) => {
    const angle = (Math.PI * Math.floor(at / 2 / readout)) / spokes;
    const radius = (2 * Math.PI * (((at >> 1) % readout) + 0.5 - readout / 2)) / readout;
    return radius * (at & 1 ? Math.sin(angle) : Math.cos(angle));
  });
}

const SIDE = 16;
const modes = [SIDE, SIDE];
const blob = new Float32Array(2 * SIDE * SIDE).map((_, at) => {
  const [y, x] = [Math.floor(at / 2 / SIDE) - 7, ((at >> 1) % SIDE) - 9];
  return (at & 1 ? 0.3 : 1) * Math.exp(-(x * x + 2 * y * y) / 9);
});

test('density weights are areas, which make the adjoint nearly an inverse', async () => {
  const points = radial(32, 32);
  const weights = await (await densityCompensation(cpu.engine, { points, modes })).read();
  // A sample at radius r stands for r·Δr·Δθ of the (2π)² in all.
  const areaOf = (r) => (r * ((2 * Math.PI) / 32) * (Math.PI / 32)) / (4 * Math.PI * Math.PI);
  for (const point of [20, 23, 32 * 5 + 9])
    expect(
      weights[point] / areaOf(Math.hypot(points[2 * point], points[2 * point + 1])),
    ).toBeCloseTo(1, 1);
  const samples = periodicSum(2, points, blob, modes, -1);
  expect(
    relativeError(periodicSum(1, points, weighed(samples, weights), modes, 1), blob),
  ).toBeLessThan(0.05);
});

test.each([[[21]], [[7, 10]], [[3, 4, 5]]])(
  'the Toeplitz operator on %j is AᴴWA over the coils',
  async (shape) => {
    const points = draw(1, 120 * shape.length, Math.PI);
    const [weights, image] = [draw(2, 120, 1e-12, 1e-12), draw(3, 2 * countOf(shape), 1e20)];
    const maps = [4, 5].map((seed) => draw(seed, image.length));
    const [first, second] = maps.map((map) => {
      const samples = periodicSum(2, points, product(image, map), shape, -1);
      return product(periodicSum(1, points, weighed(samples, weights), shape, 1), map, -1);
    });
    const scan = { points, modes: shape, weights, sensitivities: joined(...maps) };
    const operator = await planToeplitz(cpu.engine, scan);
    const expected = first.map((part, at) => part + second[at]);
    expect(relativeError(await applied(cpu.engine, operator.apply, image), expected)).toBeLessThan(
      2e-6,
    );
  },
);

test.each([1, 1e17, 1e-20])(
  'conjugate gradients recover an image of size %s, on the device',
  async (size) => {
    const { engine } = cpu;
    const [points, image] = [draw(6, 3000, Math.PI), draw(7, blob.length, size)];
    const maps = [8, 9].map((seed) => draw(seed, image.length, 0.3, 0.6));
    const samples = joined(
      ...maps.map((map) => periodicSum(2, points, product(image, map), modes, -1)),
    );
    const input = { points, modes, samples, sensitivities: joined(...maps) };
    const readBacks = [];
    for (const iterations of [1, 80]) {
      const before = await engine.profile({ reset: true });
      const result = await reconstruct(engine, input, { iterations });
      const after = await engine.profile();
      readBacks.push(after.readBacks);
      expect(relativeError(await result.read(), image) < 1e-5).toBe(iterations > 1);
      result.dispose();
      expect((await engine.profile()).liveBytes).toBe(before.liveBytes);
    }
    expect(readBacks[1]).toBe(readBacks[0]);
  },
);

test('regularisation shrinks a fully sampled image by the right factor', async () => {
  const points = new Float32Array(blob.length).map(
    (_, at) => (2 * Math.PI * (at & 1 ? (at >> 1) % SIDE : Math.floor(at / 2 / SIDE))) / SIDE,
  );
  const samples = Float32Array.from(periodicSum(2, points, blob, modes, -1));
  const options = { regularisation: 3 * SIDE * SIDE };
  const result = await reconstruct(cpu.engine, { points, modes, samples }, options);
  expect(
    relativeError(
      await result.read(),
      blob.map((part) => part / 4),
    ),
  ).toBeLessThan(1e-5);
});

test('it reports progress, can be aborted, and refuses what does not match', async () => {
  const input = { points: radial(4, 8), modes, samples: draw(1, 64) };
  const [controller, seen] = [new AbortController(), []];
  const onProgress = ({ done }) => void (seen.push(done) === 2 && controller.abort());
  const run = (changes, options) => reconstruct(cpu.engine, { ...input, ...changes }, options);
  await expect(run({}, { onProgress, signal: controller.signal })).rejects.toThrow(/aborted/);
  expect(seen).toEqual([1, 2]);
  expect(await (await run({ samples: new Float32Array(64) })).read()).toEqual(
    new Float32Array(blob.length),
  );
  await expect(run({ samples: draw(1, 128) })).rejects.toThrow(/samples has 64 .* expected 1 × 32/);
  await expect(run({ weights: draw(1, 5) })).rejects.toThrow(/32 points but 5 weights/);
  await expect(run({ sensitivities: draw(1, 6) })).rejects.toThrow(/sensitivities has 3/);
  await expect(run({}, { regularisation: -1 })).rejects.toThrow(/regularisation/);
});
