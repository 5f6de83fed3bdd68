import { readFileSync } from 'node:fs';
import { seededRandom } from '@isobit/engine';

const random = seededRandom(8);
export const floats = (length, low = 0, high = 1) =>
  Float32Array.from({ length }, () => low + (high - low) * random());
export const words = (length, below = 2 ** 32) =>
  Uint32Array.from({ length }, () => random() * below);
const integers = (length) => Int32Array.from({ length }, () => random() * 2000 - 1000);
const f32 = (...values) => Float32Array.from(values);
const u32 = (...values) => Uint32Array.from(values);

/** Floats, but with small integers at these positions in every `period` words. */
function mixed(array, period, integersAt) {
  const bits = new Uint32Array(array.buffer);
  bits.forEach((_, k) => {
    if (k % period in integersAt) bits[k] = integersAt[k % period] ?? random() * 100;
  });
  return bits;
}

/**
 * The shaders in `kernels/`, with the workgroups that WebGPU dispatches and the count that isobit
 * is given. Uniforms are laid out by hand, so that Dawn checks the front end's layout.
 */
// prettier-ignore
export const WILD = {
  saxpy: { groups: [2], count: 100, data: { params: mixed(f32(2.5, 0), 2, { 1: 90 }), x: floats(100), y: floats(95) } },
  life: { groups: [2, 2], count: [16, 16], data: { grid: f32(16, 16), before: words(256, 2), after: words(256) } },
  rule110: { groups: [1], count: 64, overrides: { RULE: 30 }, data: { row: words(40), next: words(40) } },
  boids: { groups: [1], count: 64, data: { rules: f32(0.5, 0.4, 0.15, 0.02, 0.05, 0.1), now: floats(200, -1, 1), soon: floats(200) } },
  nbody: { groups: [1], count: 32, data: { bodies: floats(128), moved: floats(128), velocities: floats(128) } },
  'nbody-tiled': { groups: [2], count: 32, data: { bodies: floats(128), forces: floats(128) } },
  matmul: { groups: [1, 2], count: [8, 16], data: { a: f32(5, 7, ...floats(35)), b: f32(7, 9, ...floats(63)), product: floats(48) } },
  'matmul-tiled': { groups: [3, 2], count: [9, 5], data: { sizes: u32(5, 9, 7), A: floats(64), B: floats(96), C: floats(45) } },
  blur: { groups: [2, 2], count: [11, 7], data: { size: Int32Array.of(11, 7), pixels: words(77), blurred: floats(308) } },
  median: { groups: [8], count: 128, data: { image: integers(128), filtered: integers(128) } },
  histogram: { groups: [3], count: 150, data: { pixels: words(150), bins: words(64, 9) } },
  'histogram-shared': { groups: [2], count: 32, data: { samples: floats(200), bins: words(16, 9) } },
  statistics: { groups: [2], count: 100, data: { values: integers(100), stats: u32(0, 0, 0, 5, 0, 3, 1, 2, 3) } },
  'prefix-sum': { groups: [2], count: 64, data: { data: words(128), totals: words(2) } },
  reduce: { groups: [4], count: 100, data: { input: floats(100), output: floats(4) } },
  'pcg-hash': { groups: [1, 2], count: [64, 2], data: { seed: u32(42), noise: words(512) } },
  sha256: { groups: [1], count: 8, data: { K: words(64), blocks: words(128), digests: words(64) } },
  particles: { groups: [1], count: 50, isMixed: true, data: { world: mixed(floats(16, -1, 1), 16, { 12: 2 }), particles: mixed(floats(50 * 16), 16, { 11: null }) } },
  skinning: { groups: [1], count: 16, data: { camera: floats(32, -1, 1), bones: floats(64), vertices: mixed(floats(128), 8, { 3: null }), results: floats(192) } },
  mandelbrot: { groups: [6, 4], count: [24, 16], data: { counts: integers(384) } },
  raymarch: { groups: [1], count: 64, tolerance: 2e-3, data: { image: floats(192) } },
  bitonic: { groups: [2], count: 128, data: { stage: u32(16, 4), keys: words(128) } },
  permute: { groups: [2], count: 40, hazards: 1, data: { items: words(240, 1e9), places: u32(...Array(40).keys()).map((k) => (k * 7) % 41), sorted: words(246, 1e9) } },
  'heat-3d': { groups: [2, 2, 2], count: [8, 4, 4], data: { size: u32(5, 3, 4), heat: floats(60), fields: floats(180) } },
  softmax: { groups: [2], count: 8, data: { columns: u32(6), logits: floats(48, -5, 5), odds: floats(48) } },
  append: { groups: [2], count: 64, data: { points: floats(128), list: new Uint32Array(130) } },
  perlin: { groups: [1], count: 64, tolerance: 2e-3, data: { heights: floats(128) } },
  machine: { groups: [2], count: 64, data: { program: words(61), results: integers(256) } },
};

export const sourceOf = (name) =>
  readFileSync(new URL(`kernels/${name}.wgsl`, import.meta.url), 'utf8');
