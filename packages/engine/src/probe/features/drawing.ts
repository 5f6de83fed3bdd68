/** What a device that computes by drawing relies on: points, render targets and texture layers. */
import { input, kernel, output, u32x4, type ScatterCommand } from '@isobit/ir';
import { difference, pattern, patternWord, type Bench, type Check } from './check.ts';

/** Past the end of the longest row that points are drawn on. */
const SCATTER_TARGETS = 4100;
const MOST_RENDER_TARGETS = 8;
/** A buffer of more would be slow to allocate. */
const LARGEST_LAYER_BYTES = 4 << 20;

async function scatterFault(bench: Bench, op: 'store' | 'min'): Promise<string | undefined> {
  const length = Math.min(SCATTER_TARGETS, Math.floor(bench.info.limits.bufferBytes / 4));
  const places = [0, 1, 255, 2047, 2048, 4095, 4096, length - 1, length, 0xffffffff];
  const indices = Uint32Array.from(
    { length: 4 * places.length },
    (_, k) => places[k % places.length],
  );
  // Half of the places get words that differ only in their lowest bits, which a depth buffer loses.
  const values = indices.map((_, k) =>
    k % 2 ? patternWord(k) : 0x80000100 + (patternWord(k) >>> 28),
  );
  const expected = pattern(length, 1000);
  const target = { allocation: bench.upload(expected), length };
  const command: ScatterCommand = {
    kind: 'scatter',
    op,
    signed: true,
    stride: 1,
    count: indices.length,
    indices: bench.upload(indices),
    values: bench.upload(values),
    target,
  };
  await bench.submit(command);
  indices.forEach((index, k) => {
    if (index < length)
      expected[index] = op === 'store' ? values[k] : Math.min(expected[index] | 0, values[k] | 0);
  });
  const got = await bench.device.read(target.allocation, 0, length);
  return difference(`a ${op} scattered as points`, got, expected);
}

export const checkScatter: Check = async (bench) => {
  if (!bench.info.features.includes('scatter')) return undefined;
  const faults = await Promise.all([scatterFault(bench, 'store'), scatterFault(bench, 'min')]);
  const description = faults.find(Boolean);
  if (!description) return undefined;
  return {
    description,
    cure: { without: ['scatter', 'blending'], outcome: 'scatters are sorted' },
  };
};

export const checkRenderTargets: Check = async (bench) => {
  const { features, limits } = bench.info;
  if (features.includes('stores') || limits.outputs === 1) return undefined;
  const names = Array.from(
    { length: Math.min(limits.outputs, MOST_RENDER_TARGETS) },
    (_, k) => `out${k}`,
  );
  const outputs = Object.fromEntries(names.map((name) => [name, output(u32x4)]));
  const built = kernel('selfTestTargets', { words: input(u32x4), ...outputs }, ({ words }, index) =>
    Object.fromEntries(names.map((name, k) => [name, words.at(index).add(k)])),
  );
  const words = pattern(12);
  const blanks = Object.fromEntries(names.map((name) => [name, new Uint32Array(words.length)]));
  const written = await bench.run(built, words.length / 4, { words, ...blanks });
  const description = names
    .map((name, k) =>
      difference(
        `render target ${k + 1} of ${names.length}`,
        written[name],
        words.map((word) => word + k),
      ),
    )
    .find(Boolean);
  if (!description) return undefined;
  return { description, cure: { limits: { outputs: 1 }, outcome: 'each output takes a pass' } };
};

/** Layers are checked where a small buffer has them, which takes lowered limits. */
export const checkLayers: Check = async (bench) => {
  const { bindingBytes, bufferBytes } = bench.info.limits;
  if (bindingBytes > LARGEST_LAYER_BYTES || bindingBytes + 64 > bufferBytes || bindingBytes < 128)
    return undefined;
  return (await import('./layers.ts')).checkSecondLayer(bench);
};
