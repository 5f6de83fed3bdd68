import { deviceRunner, runInterpreted, samplePrograms } from '@isobit/conformance/random';
import {
  inout,
  input,
  kernel,
  localArray,
  loopWhile,
  lower,
  output,
  range,
  u32,
  uniform,
  variable,
  LimitError,
  type Allocation,
  type Kernel,
  type Value,
} from '@isobit/ir';
import { createBrowserDevice } from '@isobit/remote';
import { afterAll, expect, test } from 'vitest';
import { GLSL_TARGET, toGlsl } from '../src/index.ts';

const [plain, tiny] = await Promise.all([
  createBrowserDevice('webgl2'),
  createBrowserDevice('webgl2', { limits: { gridSide: 4, bindingBytes: 128, bindings: 1 } }),
]);
afterAll(() => Promise.all([plain.dispose(), tiny.dispose()]));

const wordsOf = (length: number, seed: number) =>
  Uint32Array.from({ length }, (_, k) => Math.imul(k + seed, 0x9e3779b1));

async function expectAsInterpreted(built: Kernel, count: number, lengths: number[], device = tiny) {
  for (const deviceCount of [undefined, { word: count, max: count + 40 }]) {
    const buffers = lengths.map((length, k) => wordsOf(length, 1000 * k));
    const program = { kernel: built, count, deviceCount, buffers, uniforms: new Uint32Array(0) };
    expect(await deviceRunner(device)(program)).toEqual(runInterpreted(program));
  }
}

test.for([1, 2, 3, 5, 8, 64, 70])('slots of %i words, whole and cut short', async (slot) => {
  const mix = kernel(
    'mix',
    { x: input(u32), state: inout(u32, { slot }), out: output(u32, { slot }) },
    ({ x, state, out }, i) =>
      range(0, slot, (k) => {
        state.set(
          state
            .get(k)
            .add(state.get(k.add(1)))
            .add(x.at(i)),
          k,
        );
        out.set(state.get(k), k.xor(1));
      }),
  );
  await expectAsInterpreted(mix, 13, [13, 13 * slot, 13 * slot]);
  await expectAsInterpreted(mix, 13, [9, 13 * slot - 1, 200 + 13 * slot]);
  await expectAsInterpreted(mix, 13, [13, 300 + 13 * slot, 6 * slot + 1]);
});

test('every pass sees what the buffers held before the dispatch', async () => {
  const swap = kernel('swap', { a: inout(u32), b: inout(u32, { slot: 2 }) }, ({ a, b }) => {
    const earlier = a.get();
    a.set(b.get(1));
    b.set(earlier.add(a.get()));
  });
  await expectAsInterpreted(swap, 37, [37, 74]);
  await expectAsInterpreted(swap, 37, [5000, 74], plain);
});

test('invocations that share a texel do not share their local arrays', async () => {
  const tally = kernel('tally', { out: output(u32) }, (_, i) => {
    const seen = localArray(u32, 20);
    seen.put(i.rem(3), seen.at(i.rem(3)).add(1));
    return { out: seen.at(0).add(seen.at(1)).add(seen.at(2)) };
  });
  await expectAsInterpreted(tally, 9, [9]);
});

test('an invocation past the count does not run a loop that would never end', async () => {
  const zeros = kernel('zeros', { x: input(u32), out: output(u32) }, ({ x }, i) => {
    const [rest, steps] = [variable(x.at(i.add(1))), variable(u32(0))];
    loopWhile(
      () => rest.and(1).eq(0),
      () => (rest.set(rest.shr(1)), steps.set(steps.add(1))),
    );
    return { out: steps };
  });
  await expectAsInterpreted(zeros, 5, [6, 8]);
});

test("any word in the generated shaders can be a user's name", async () => {
  const shaders = samplePrograms({ runs: 12, seed: 3 }).flatMap((program) => {
    const { vertex, passes } = toGlsl(lower(program.kernel, GLSL_TARGET), { bindings: 1 });
    return [vertex, ...passes.map(({ fragment }) => fragment.replace(/\/\/.*/g, ''))];
  });
  const found = shaders.join(' ').match(/\b[A-Za-z_]+[234]?\b/g)!;
  const names = [...new Set([...found, 'first_texel', 'valueOf', 'constructor', 'gl', 'gl!'])];
  for (let first = 0; first < names.length; first += 150) {
    const some = names.slice(first, first + 150);
    const parameters = Object.fromEntries(some.map((name) => [name, uniform(u32)]));
    const sum = kernel('sum', { ...parameters, 'the sum': output(u32) }, (values) => ({
      'the sum': some.reduce(
        (total, name) => total.mul(3).add(values[name] as Value<'u32'>),
        u32(0),
      ),
    }));
    const uniforms = wordsOf(some.length, 1);
    const program = { kernel: sum, count: 3, buffers: [wordsOf(5, 0)], uniforms };
    expect(await deviceRunner(plain)(program)).toEqual(runInterpreted(program));
  }
});

test('indices past 2^24 are exact', async () => {
  const size = 0x1000000 + 7;
  const run = (built: Kernel, count: number, allocations: Allocation[]) => {
    const buffers = allocations.map((allocation) => ({ allocation, length: allocation.words }));
    const lowered = lower(built, plain.info.target);
    plain.submit([
      { kind: 'dispatch', kernel: lowered, count, buffers, uniforms: new Uint32Array(0) },
    ]);
  };
  const places = Uint32Array.of(size - 1, size - 4, 0xffffff, 0x100001, size);
  const [large, indices, picked] = [size, 5, 5].map((words) => plain.allocate(words));
  plain.write(indices, 0, places);
  run(
    kernel('iota', { out: output(u32) }, (_, i) => ({ out: i })),
    size,
    [large],
  );
  const gather = kernel(
    'gather',
    { x: input(u32), at: input(u32), out: output(u32) },
    ({ x, at }, i) => ({
      out: x.at(at.at(i)).add(1),
    }),
  );
  run(gather, 5, [large, indices, picked]);
  expect([...(await plain.read(picked, 0, 5))]).toEqual([size, size - 3, 0x1000000, 0x100002, 1]);

  const target = { allocation: large, length: size };
  plain.submit([
    {
      kind: 'scatter',
      op: 'store',
      signed: false,
      stride: 1,
      count: 5,
      indices,
      values: picked,
      target,
    },
  ]);
  const tail = await plain.read(large, size - 9, 9);
  expect([...tail].map((word, k) => word - (size - 9 + k))).toEqual([0, 1, 0, 0, 0, 1, 0, 0, 1]);
});

test('a buffer over the limit is refused, with its size', () => {
  const words = tiny.info.limits.bufferBytes / 4 + 1;
  expect(() => tiny.allocate(words)).toThrow(LimitError);
  expect(() => tiny.allocate(words)).toThrow(String(4 * words));
});
