import { gzipSync } from 'node:zlib';
import {
  f32,
  f32x4,
  input,
  kernel,
  KernelError,
  lower,
  output,
  storage,
  u32,
  UnavailableError,
  uniform,
  type Kernel,
} from '@isobit/ir';
import { expect, test } from 'vitest';
import { createWebGl2Device, GLSL_TARGET, toGlsl } from '../src/index.ts';
import { bundle } from './page.ts';

const passesOf = (built: Kernel, limits = {}) => toGlsl(lower(built, GLSL_TARGET), limits).passes;

const split = kernel(
  'split',
  {
    gain: uniform(f32),
    left: input(f32),
    right: input(f32x4),
    a: output(f32),
    b: output(f32x4),
    c: output(u32),
  },
  ({ gain, left, right }, i) => ({ a: left.at(i).mul(gain).named('louder'), b: right.at(i), c: i }),
);

test('outputs with equal slots share a pass, up to the limit', () => {
  expect(passesOf(split).map(({ outputs }) => outputs)).toEqual([[2, 4], [3]]);
  expect(passesOf(split, { outputs: 1 }).map(({ outputs }) => outputs)).toEqual([[2], [3], [4]]);
});

test("a pass holds only what its outputs need, under the kernel's names", () => {
  const [scalars, vectors] = passesOf(split).map(({ fragment }) => fragment);
  expect(scalars).toMatch(/usampler2D left_;[^]*float louder_ = /);
  expect(scalars).not.toContain('right');
  expect(vectors).toContain('usampler2D right_;');
  expect(vectors).not.toMatch(/left|louder/);
});

test('a kernel that is not portable is refused', () => {
  const free = kernel('free', { cells: storage(u32) }, ({ cells }, i) => cells.put(i, 1));
  expect(() => toGlsl(free)).toThrow(KernelError);
  expect(() => toGlsl(free)).toThrow('"cells"');
});

test('without a browser the device is unavailable', async () => {
  await expect(createWebGl2Device()).rejects.toThrow(UnavailableError);
});

test('the builder and this back end fit in 60 kB gzipped', async () => {
  const script = await bundle(new URL('in-page.ts', import.meta.url), true);
  expect(gzipSync(script).length).toBeLessThan(60_000);
});
