import {
  collective,
  f32,
  f32x2,
  f32x3,
  f32x4,
  inout,
  input,
  InputError,
  kernel,
  matrix,
  output,
  struct,
  u32,
  uniform,
} from '@isobit/ir';
import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../../test/engines.ts';
import { spanningForest } from '../../graph/src/index.ts';
import { planFft, reduce } from '../../primitives/src/index.ts';
import { fromWgsl } from '../../wgsl/src/index.ts';
import { createEngine, digest } from '../src/index.ts';

const listOf = async (buffer) => [...(await buffer.read())];
const counting = (length) => Float32Array.from({ length }, (_, k) => k + 1);
const increment = kernel('increment', { x: input(f32), out: output(f32) }, ({ x }, i) => ({
  out: x.at(i).add(1),
}));

onEachBackend('swapping', (setup) => {
  test('a recorded program takes turns between two buffers, and other programs follow', async () => {
    const { engine } = setup;
    const [a, b, seen] = [0, 100, 0].map((value) => engine.allocate(f32, 2, value));
    const look = engine.record(() => engine.copy(a, seen));
    const step = engine.record(() => {
      engine.run(increment, 2, { x: a, out: b });
      engine.swap(a, b);
    });
    expect(await listOf(a)).toEqual([0, 0]);
    for (let round = 1; round <= 3; round++) {
      step.run();
      look.run();
      expect(await Promise.all([a, b, seen].map(listOf))).toEqual(
        [round, round - 1, round].map((value) => [value, value]),
      );
    }
    const thrice = engine.record(() => [1, 2, 3].forEach(() => step.run()));
    thrice.run();
    step.run();
    thrice.run();
    thrice.run();
    expect(await listOf(a)).toEqual([13, 13]);
  });

  test('three buffers rotate, through collectives and changing uniforms', async () => {
    const { engine } = setup;
    const parameters = {
      by: uniform(u32),
      a: input(u32),
      b: input(u32),
      sum: collective(u32, 'store'),
    };
    const next = kernel('next', parameters, ({ by, a, b, sum }) =>
      sum.emit(0, a.at(0).add(b.at(0)).add(by)),
    );
    const [a, b, sum] = [0, 1, 0].map((value) => engine.allocate(u32, 1, value));
    let [by, expected] = [0, [0, 1]];
    const step = engine.record(() => {
      engine.run(next, 1, { by: () => by, a, b, sum });
      engine.swap(a, b);
      engine.swap(b, sum);
    });
    for (by = 0; by < 8; by++) {
      step.run();
      expected = [expected[1], expected[0] + expected[1] + by];
    }
    expect([...(await a.read()), ...(await b.read())]).toEqual(expected);
  });

  test("a program's own buffer, and a part of one, swap too", async () => {
    const { engine } = setup;
    const [a, b] = [counting(3), counting(1)].map((array) => engine.buffer(array));
    const step = engine.record(() =>
      engine.scope(() => engine.swap(a, engine.run(increment, 3, { x: a }).out)),
    );
    for (let round = 0; round < 3; round++) step.run();
    engine.swap(a.first(1), b);
    expect([await listOf(a), await listOf(b)]).toEqual([[1, 5, 6], [4]]);
    expect(() => engine.swap(a, b)).toThrow('cannot swap 3 of f32 with 1 of f32');
    expect(() => engine.run(increment, 1, { x: () => a })).toThrow('engine.swap(a, b)');
    expect(() => step.run({ dt: 1 })).toThrow('takes no arguments');

    const c = engine.allocate(f32, 1);
    engine.record(() => (engine.swap(b, c), c.dispose()));
    engine.allocate(f32, 1, 9);
    expect(await listOf(b)).toEqual([4]);
  });
});

const engine = await openEngine('cpu');

describe('buffers of structs', () => {
  const Point = struct({ p: f32x3 });
  const places = kernel('places', { x: input(Point), out: output(f32x3) }, ({ x }, i) => ({
    out: x.at(i).p,
  }));
  const shader = fromWgsl(`
    @group(0) @binding(0) var<storage> x: array<vec3f>;
    @group(0) @binding(1) var<storage, read_write> out: array<f32>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      for (var k = 0u; k < 3; k++) { out[3 * id.x + k] = x[id.x][k]; }
    }`);
  const padded = (count, filler) =>
    Float32Array.from({ length: 4 * count }, (_, k) => (k % 4 === 3 ? filler : k - (k >> 2) + 1));

  describe.each([
    ['the builder', places, f32x3, 1],
    ['WGSL', shader, f32, 3],
  ])('from %s', (_, get, type, width) => {
    const run = (count, x) =>
      engine.run(get, count, { x, out: engine.allocate(type, width * count) }).out;

    test.each([1, 4, 5, 48])('a flat array of %i points is refused', (count) => {
      const flat = engine.buffer(counting(3 * count));
      for (const x of [flat, flat.as(f32x3), engine.allocate(f32, 3 * count)])
        expect(() => run(count, x)).toThrow(/no padding.*pack\(\)/);
    });

    test('an array that is packed, or padded by hand, is read', async () => {
      const packed = Point.pack([{ p: [1, 2, 3] }, { p: [4, 5, 6] }, { p: [7, 8, 9] }]);
      const buffers = [packed, padded(3, 0), padded(3, 1)].map((array) => engine.buffer(array));
      buffers.push(engine.buffer(padded(3, 0), Point), engine.buffer(padded(3, 7), f32x4));
      for (const x of buffers) {
        expect(await listOf(run(4, x))).toEqual([...counting(9), 0, 0, 0]);
        expect(await listOf(run(3, x))).toEqual([...counting(9)]);
      }
    });
  });

  test('lengths and ranges count structs', async () => {
    const Body = struct({ at: f32x3, id: u32, turn: matrix(2) });
    const body = (id) => ({
      at: [id, 0, 0],
      id,
      turn: [
        [1, 0],
        [0, id],
      ],
    });
    const [given, made] = [engine.buffer(Body.pack([1, 2, 3].map(body))), engine.allocate(Body, 4)];
    expect([given.length, made.length, made.byteLength, made.struct]).toEqual([3, 4, 128, Body]);
    engine.copy(given, made, { from: 1, to: 2 });
    made.write(Body.pack([body(9)]), 1);
    expect(Body.unpack(await made.read(1, 3))).toEqual([9, 2, 3].map(body));
    const echo = kernel('echo', { x: input(Body), out: output(Body) }, ({ x }, i) => ({
      out: x.at(i),
    }));
    const { out } = engine.run(echo, 2, { x: given.first(2) });
    expect([out.length, out.as(u32).length, out.as(u32).as(Body).length]).toEqual([2, 16, 2]);
    expect(out.struct.unpack(await out.read())).toEqual([1, 2].map(body));
  });

  test('another type is refused', () => {
    const [Ours, Theirs] = [struct({ at: f32x2, by: f32x2 }), struct({ by: f32x2, at: f32x2 })];
    const move = kernel('move', { x: inout(Ours) }, ({ x }) => ({ x: { at: x.get().by } }));
    const theirs = engine.allocate(Theirs, 1);
    expect(() => engine.run(move, 1, { x: theirs })).toThrow(
      'struct { at, by }, not of struct { by, at }',
    );
    expect(() => theirs.write(Ours.pack([{ at: [1, 2], by: [3, 4] }]))).toThrow(
      'not of struct { at, by }',
    );
    expect(() => engine.buffer(counting(12), Point)).toThrow('no padding');
    expect(() => reduce(engine, theirs)).toThrow('buffer.as(f32)');
    expect(() => engine.allocate(struct({ a: f32, b: u32 }), 1, 1)).toThrow('only 0');
    expect(() => Ours.unpack(theirs.read())).toThrow('await');
  });
});

describe('a uniform as bytes', () => {
  const echoed = (type, u) => {
    const shader = fromWgsl(`
      @group(0) @binding(0) var<storage, read_write> out: ${type};
      @group(0) @binding(1) var<uniform> u: ${type};
      @compute @workgroup_size(1) fn main() { out = u; }`);
    return listOf(engine.run(shader, 1, { u }).out);
  };

  test.each([
    ['vec4f', Float32Array.of(1.5, 2, 3, 4), 4],
    ['vec3f', Float32Array.of(1.5, 0, -3, 1), 3],
    ['f32', Float32Array.of(1.5), 1],
    ['f32', Float32Array.of(1.5, 0, 0, 0), 1],
    ['vec2i', Int32Array.of(-1, 7), 2],
    ['u32', Uint32Array.of(0xfffffffe), 1],
  ])('%s', async (type, array, lanes) => {
    const views = [Uint8Array, Uint32Array, Int32Array, DataView].map(
      (View) => new View(array.buffer),
    );
    for (const given of [array, array.buffer, ...views])
      expect(await echoed(type, given)).toEqual([...array.subarray(0, lanes)]);
  });

  test('numbers stay numbers, and what is neither is refused', async () => {
    expect(await echoed('vec2u', Float32Array.of(640, 480))).toEqual([640, 480]);
    expect(await echoed('vec4f', Uint8Array.of(255, 0, 0, 9))).toEqual([255, 0, 0, 9]);
    expect(() => echoed('vec2f', Uint32Array.of(640, 480))).toThrow('look like numbers');
    expect(() => echoed('vec2f', Uint32Array.of(640, 5_000_000))).toThrow('look like numbers');
    expect(() => echoed('vec2f', new ArrayBuffer(4))).toThrow('has 4 bytes, and a f32x2 takes 8');
    expect(() => echoed('f32', Float32Array.of(1, 2))).toThrow('has 8 bytes');
  });

  test("integers and doubles are not taken for a struct's bytes", async () => {
    const shader = fromWgsl(`
      struct Size { width: f32, height: f32 }
      @group(0) @binding(0) var<storage, read_write> out: f32;
      @group(0) @binding(1) var<uniform> size: Size;
      @compute @workgroup_size(1) fn main() { out = size.width * size.height; }`);
    const area = (size) => listOf(engine.run(shader, 1, { size }).out);
    expect(await area(new Uint32Array(Float32Array.of(1.5, 4).buffer))).toEqual([6]);
    expect(() => area(Uint32Array.of(640, 480))).toThrow('look like numbers');
    expect(() => area(Float64Array.of(640, 480))).toThrow('Float64Array');
  });
});

test('a digest is of the bytes, wherever they are', async () => {
  const array = counting(3);
  const expected = createHash('sha256').update(array).update(array).digest('hex');
  const buffer = engine.buffer(array);
  const digests = [array, array.buffer, buffer, buffer.read()].map((each) => digest(array, each));
  engine.fill(buffer, 0);
  array.fill(0);
  expect(await Promise.all(digests)).toEqual(Array(4).fill(expected));
  for (const wrong of [[1, 2], 'text', { buffer }, undefined, Promise.resolve(1)])
    await expect(digest(wrong)).rejects.toThrow(InputError);
});

const GRAPH = {
  nodeCount: 3,
  sources: Uint32Array.of(0, 1),
  targets: Uint32Array.of(1, 2),
  weights: Float32Array.of(1, 2),
};

test('what a scope took from a job or a plan is blamed on the scope', async () => {
  let job;
  engine.scope(() => void (job = spanningForest(engine, GRAPH)));
  await expect(job).rejects.toThrow(/^a buffer .* engine.scope\(\).*start jobs/);
  expect(() => engine.scope(() => spanningForest(engine, GRAPH))).toThrow(/await that outside/);
  const plan = engine.scope(() => planFft(engine, [67]));
  expect(() => plan.forward(engine.allocate(f32x2, 67))).toThrow(/plans outside/);
});

test('an engine that was not awaited says so', async () => {
  const promise = createEngine({ backend: 'cpu', threads: 1 });
  const cure = 'await createEngine()';
  expect(() => promise.buffer(counting(1))).toThrow(cure);
  expect(() => reduce(promise, engine.allocate(f32, 1))).toThrow(cure);
  await expect(spanningForest(promise, GRAPH)).rejects.toThrow(cure);
  await (await promise).dispose();
});

test('an option that would be ignored is refused', () => {
  const [a, b] = [1, 2].map(() => engine.allocate(u32, 2));
  expect(() => engine.copy(a, b, { offset: 1 })).toThrow('unknown option "offset"');
  expect(() => engine.run(increment, { buffer: a, at: 1, max: 2 }, {})).toThrow(
    'unknown option "at"',
  );
  expect(() => fromWgsl('', { override: {} })).toThrow('unknown option "override"');
});
