import { f32, InputError, struct, u32, UnavailableError, variants } from '@isobit/ir';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';

let engine;
beforeAll(async () => {
  engine = await openEngine('cpu');
});
afterAll(() => engine.dispose());

describe('variants', () => {
  test('are built once for each distinct list of choices', () => {
    const echo = variants((...choices) => ({ choices }));
    const lists = [[], [undefined], [NaN], [Infinity], [0], [-0], ['0'], [1, 2], ['1,2'], [true]];
    const built = lists.map((list) => echo(...list));
    expect(built.map(({ choices }) => choices)).toEqual(lists);
    lists.forEach((list, k) => expect(echo(...list)).toBe(built[k]));
  });

  test.each([[f32], [{ size: 1 }], [null]])('refuse %o, which has no key', (choice) => {
    expect(() => variants(() => 1)(choice)).toThrow(InputError);
  });
});

describe('choose', () => {
  const operation = (first) => ({
    name: 'mine',
    strategies: [
      { name: 'first', run: 1, ...first },
      { name: 'last', needs: [], run: 2 },
    ],
  });

  test('passes over a strategy whose features or limits the device lacks', () => {
    expect(engine.choose(operation({ needs: ['tasks'], limits: { outputs: 1 } }))).toBe(1);
    expect(engine.choose(operation({ needs: ['blending'] }))).toBe(2);
    expect(engine.choose(operation({ needs: [], limits: { bufferBytes: 2 ** 53 } }))).toBe(2);
  });

  test.each([
    [{ needs: ['atomic'] }, /"first" of mine needs "atomic": expected stores, atomics/],
    [{ needs: [], limits: { bufferSize: 1 } }, /unknown option "bufferSize"/],
    [{}, /must list its needs/],
  ])('refuses the strategy %j', (first, message) => {
    expect(() => engine.choose(operation(first))).toThrow(message);
  });
});

test('scratch holds structs', () => {
  const pairs = engine.scratch(struct({ id: u32, mass: f32 }), 3);
  expect([pairs.length, pairs.byteLength]).toEqual([3, 24]);
});

test('views share memory, and copies do not', () => {
  const [a, b] = [engine.allocate(f32, 4), engine.allocate(f32, 4)];
  expect([a.first(1).as(u32), b].map((other) => a.sharesMemoryWith(other))).toEqual([true, false]);
});

test('a read takes the memory of an array to reuse, if it has the length', async () => {
  const buffer = engine.buffer(Float32Array.of(1, 2, 3));
  const whole = Float32Array.of(9, 9, 9, 9);
  const read = await buffer.read(1, 2, { reuse: whole.subarray(1, 3) });
  expect([[...read], [...whole]]).toEqual([
    [2, 3],
    [9, 2, 3, 9],
  ]);
  expect([...(await buffer.read({ reuse: whole }))]).toEqual([1, 2, 3]);
  await expect(buffer.read({ reuse: [0, 0, 0] })).rejects.toThrow(InputError);
});

test('blend is refused where bits are promised', () => {
  const [target, values] = [engine.allocate(f32, 1), engine.allocate(f32, 1)];
  expect(() => engine.blend(target, engine.allocate(u32, 1), values)).toThrow(UnavailableError);
});
