import { expect, test } from 'vitest';
import { undisposedBytes } from '../../../test/engines.ts';
import {
  densityCompensation,
  estimateSensitivities,
  planToeplitz,
  reconstruct,
} from '../src/index.ts';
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

test.each([1, 1e17, 1e-20])('conjugate gradients recover an image of size %s', async (size) => {
  const { engine } = cpu;
  const [points, image] = [draw(6, 3000, Math.PI), draw(7, blob.length, size)];
  const maps = [8, 9].map((seed) => draw(seed, image.length, 0.3, 0.6));
  const samples = joined(
    ...maps.map((map) => periodicSum(2, points, product(image, map), modes, -1)),
  );
  const input = { points, modes, samples, sensitivities: joined(...maps) };

  for (const iterations of [1, 80]) {
    const before = await undisposedBytes(engine);
    const result = await reconstruct(engine, input, { iterations });
    expect(result.converged).toBe(iterations > 1);
    expect(relativeError(await result.read(), image) < 1e-5).toBe(iterations > 1);
    result.dispose();
    expect(await undisposedBytes(engine)).toBe(before);
  }
});

const disc = blob.map((_, at) =>
  Number(at % 2 === 0 && Math.hypot((at >> 5) - 8, ((at >> 1) % SIDE) - 7) < 5),
);

test.each([
  [3, 1e-6],
  [5, 1e-3],
  [12, 1e-6],
])(
  'on %d spokes at %s, the solver stops by itself and the image gets no worse',
  async (spokes, tolerance) => {
    const points = radial(spokes, 32);
    const input = {
      points,
      modes,
      samples: Float32Array.from(periodicSum(2, points, disc, modes, -1)),
    };
    let [error, result] = [1];
    for (const iterations of [5, 20, 100, 100_000]) {
      result = await reconstruct(cpu.engine, input, { iterations, tolerance });
      const next = relativeError(await result.read(), disc);
      expect(next).toBeLessThanOrEqual(1.001 * error);
      error = next;
    }
    expect(result.converged).toBe(true);
    expect(result.iterations).toBeLessThan(1000);
    expect(result.residual).toBeLessThan(10 * tolerance);
  },
);

test('the residual is that of the normal equations, however often it is looked at', async () => {
  const points = radial(8, 16);
  const samples = draw(1, points.length);
  const [quiet, watched] = await Promise.all(
    [undefined, () => {}].map((onProgress) =>
      reconstruct(cpu.engine, { points, modes, samples }, { iterations: 3, onProgress }),
    ),
  );
  const image = await quiet.read();
  const residual = relativeError(
    periodicSum(1, points, periodicSum(2, points, image, modes, -1), modes, 1),
    periodicSum(1, points, samples, modes, 1),
  );
  expect([quiet.iterations, quiet.converged]).toEqual([3, false]);
  expect(quiet.residual).toBeCloseTo(residual, 5);
  expect(await watched.read()).toEqual(image);
});

test.each([
  [1e-16, 1],
  [1e18, 1],
  [1e-30, 1e-30],
  [1, 1e-37],
  [1e30, 1e37],
])('maps times %s and weights of %s change nothing', async (gain, weight) => {
  const [points, map] = [draw(6, 3000, Math.PI), draw(8, disc.length, 0.3 * gain, 0.6 * gain)];
  const samples = Float32Array.from(periodicSum(2, points, product(disc, map), modes, -1));
  const weights = draw(9, 1500, 0.1 * weight, weight);
  const input = { points, modes, samples, weights, sensitivities: map };
  const image = await reconstruct(cpu.engine, input, { iterations: 200 });
  expect(relativeError(await image.read(), disc)).toBeLessThan(1e-5);
});

test.each([1, 1e-25])(
  'maps from the centre of k-space match the coils, at a size of %s',
  async (size) => {
    // Two coils whose squared sizes add up to 1, with a phase that turns across the image.
    const maps = [Math.cos, Math.sin].map((share) =>
      blob.map(
        (_, at) =>
          share(0.2 + (at >> 5) / 16) * (at & 1 ? Math.sin : Math.cos)(((at >> 1) % SIDE) / 10),
      ),
    );
    const points = radial(32, 32);
    const samples = joined(
      ...maps.map((map) => periodicSum(2, points, product(disc, map), modes, -1)),
    ).map((part) => part * size);
    const sensitivities = await estimateSensitivities(cpu.engine, { points, modes, samples });
    const inside = (all) => all.filter((_, at) => disc[(at % disc.length) & ~1]);
    expect(relativeError(inside(await sensitivities.read()), inside(joined(...maps)))).toBeLessThan(
      0.03,
    );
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
  await expect(run({ weights: draw(1, 5, 1, 1) })).rejects.toThrow(/32 points but 5 weights/);
  await expect(run({ weights: draw(1, 32) })).rejects.toThrow(/is negative/);
  await expect(run({ sensitivities: draw(1, 6) })).rejects.toThrow(/sensitivities has 3/);
  await expect(run({}, { regularisation: -1 })).rejects.toThrow(/regularisation/);
});
