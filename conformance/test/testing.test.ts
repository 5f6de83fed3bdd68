import { collective, f32, f32x2, input, kernel, output, u32, uniform } from '@isobit/ir';
import { afterEach, expect, test, vi } from 'vitest';
import { assertKernelAgrees, assertSameBits, MismatchError } from '../src/testing/index.ts';

const backends = ['webgpu', 'cpu'];
afterEach(() => vi.unstubAllEnvs());

test('a kernel runs on typed arrays on all three back ends, and its results come back', async () => {
  const parameters = {
    a: uniform(f32),
    x: input(f32x2),
    out: output(f32),
    seen: collective(u32, 'add'),
  };
  const ratios = kernel('ratios', parameters, ({ a, x, seen }, i) => {
    seen.emit(0, 1);
    return { out: x.at(i).x.mul(a).div(x.at(i).y) };
  });
  const seen = Uint32Array.of(5);
  expect(
    await assertKernelAgrees(ratios, 2, { a: 2, x: Float32Array.of(1, 3, 5, 4), seen }),
  ).toEqual({
    out: Float32Array.of(2 / 3, 2.5),
    seen: Uint32Array.of(7),
  });
  expect(seen[0]).toBe(5);
});

test('a difference gives the index, both bit patterns and the distance', async () => {
  const compute = async ({ info }) => ({
    y: Float32Array.of(7, info.backend === 'cpu' ? 1 : 0.99999994),
  });
  await expect(assertSameBits(compute, { backends })).rejects.toEqual(
    new MismatchError(
      'webgpu differs from cpu: y[1] is 0x3f7fffff (0.9999999403953552), not 0x3f800000 (1): 1 ulp apart',
    ),
  );
});

test('a back end that is missing fails', async () => {
  vi.stubEnv('ISOBIT_BROWSER', 'no-such-browser');
  const compute = async () => ({ y: Uint32Array.of(1) });
  await expect(assertSameBits(compute, { backends: ['cpu', 'webgl2'] })).rejects.toThrow(
    'webgl2 is not available',
  );
});

test('a comparison that could not fail is refused', async () => {
  await expect(assertSameBits(async () => ({}), { backends })).rejects.toThrow(
    'typed arrays by name',
  );
  await expect(
    assertSameBits(async (engine) => ({ y: engine.allocate(u32, 1) }), { backends }),
  ).rejects.toThrow('typed arrays by name');
  await expect(assertSameBits(async () => ({}), { backends: ['cpu', 'cpu'] })).rejects.toThrow(
    'two back ends',
  );
});
