import {
  exp,
  f32,
  f32x3,
  inout,
  input,
  invocationCount,
  kernel,
  output,
  range,
  u32,
  uniform,
  variable,
} from '@isobit/ir';
import { reduce } from '@isobit/primitives';
import { describe, expect, test } from 'vitest';
import { onEachBackend, openEngine, randomWords } from '../../../test/engines.ts';

const { fround } = Math;
const next = randomWords(3);
const floats = (length) => Float32Array.from({ length }, () => next() / 2 ** 31 - 1);

const scale = kernel(
  'scale',
  { a: uniform(f32), x: input(f32), y: output(f32) },
  ({ a, x }, i) => ({
    y: x.at(i).mul(a),
  }),
);
const add = kernel('add', { x: input(f32), y: input(f32), z: output(f32) }, ({ x, y }, i) => ({
  z: x.at(i).add(y.at(i)),
}));

/** Records `work`, runs it, and gives its result with the names of the kernels that ran. */
async function outcome(engine, work) {
  const program = engine.record(() => engine.scope(work));
  await engine.profile({ reset: true });
  const values = await program.run().read();
  const names = (await engine.profile()).kernels.map(({ name }) => name).toSorted();
  program.dispose();
  return { values, names };
}

onEachBackend('fusion', (setup) => {
  test('a chain of maps is one pass, and still rounds each operation', async () => {
    const { engine } = setup;
    const [xs, ys] = [floats(1001), floats(1001)];
    const [x, y] = [engine.buffer(xs), engine.buffer(ys)];
    let a = 0;
    const program = engine.record(() =>
      engine.scope(() => {
        const left = engine.run(scale, 1001, { a: () => a, x }).y;
        const right = engine.run(scale, 1001, { a: 7.1, x: y }).y;
        const sum = engine.run(add, 1001, { x: left, y: right }).z;
        return engine.run(scale, 1001, { a: () => -a, x: sum }).y;
      }),
    );
    await engine.profile({ reset: true });
    for (a of [fround(0.3), fround(1.7)]) {
      const wanted = xs.map((v, k) => fround(fround(v * a) + fround(ys[k] * fround(7.1))) * -a);
      expect(await program.run().read()).toEqual(wanted);
    }
    expect((await engine.profile()).dispatches).toBe(2);
  });

  test('a map that is not zero past its end fuses into a sum', async () => {
    const { engine } = setup;
    const mix = kernel(
      'mix',
      { at: input(u32), table: input(u32), y: output(u32) },
      ({ at, table }, i) => ({
        y: table.at(at.at(i)).add(i).add(invocationCount()).add(table.length),
      }),
    );
    const table = Uint32Array.from({ length: 50 }, next);
    for (const length of [1, 7, 70_001]) {
      const at = Uint32Array.from({ length }, () => next() % 60);
      const buffers = { at: engine.buffer(at), table: engine.buffer(table) };
      const { values, names } = await outcome(engine, () =>
        reduce(engine, engine.run(mix, length, buffers).y),
      );
      const term = (index, i) => (table[index] ?? 0) + i + length + 50;
      expect(values[0]).toBe(at.reduce((sum, index, i) => (sum + term(index, i)) >>> 0, 0));
      expect(names).not.toContain('mix');
    }
  });

  test('maps with functions or vectors sum to the bits that they give apart', async () => {
    const { engine } = setup;
    const decay = kernel('decay', { x: input(f32), y: output(f32) }, ({ x }, i) => ({
      y: exp(x.at(i)).div(3),
    }));
    const spread = kernel('spread', { x: input(f32), y: output(f32x3) }, ({ x }, i) => ({
      y: f32x3(x.at(i), 1, x.at(i).mul(3)),
    }));
    const x = engine.buffer(floats(9001));
    for (const map of [decay, spread]) {
      const apart = await reduce(engine, engine.run(map, 9001, { x }).y).read();
      const fused = await outcome(engine, () => reduce(engine, engine.run(map, 9001, { x }).y));
      expect(fused.values).toEqual(apart);
      expect(fused.names).not.toContain(map.name);
    }
  });

  test('a reader that runs past the map reads zeros there', async () => {
    const { engine } = setup;
    const x = engine.buffer(Float32Array.of(1, 2, 3, 4));
    const { values, names } = await outcome(
      engine,
      () => engine.run(add, 4, { x, y: engine.run(scale, 2, { a: 10, x }).y }).z,
    );
    expect([[...values], names]).toEqual([[11, 22, 3, 4], ['scale+add']]);
  });
});

test("a fused reader's tiny literals are still flushed", async () => {
  const engine = await openEngine('cpu', { flush: true });
  const nudge = kernel('nudge', { x: input(f32), y: output(f32) }, ({ x }, i) => ({
    y: x.at(i).add(f32(1e-39).mul(1e30)),
  }));
  const x = engine.allocate(f32, 1);
  const { values, names } = await outcome(
    engine,
    () => engine.run(nudge, 1, { x: engine.run(scale, 1, { a: 2, x }).y }).y,
  );
  expect([[...values], names]).toEqual([[0], ['scale+nudge']]);
});

describe('fusion is left out', async () => {
  const engine = await openEngine('cpu');
  const doubled = (x) => engine.run(scale, x.length, { a: 2, x }).y;
  const small = () => engine.buffer(Float32Array.of(1, 2, 3));

  test("when the map's input changes before the reader runs, or by it", async () => {
    const accumulate = kernel('accumulate', { y: input(f32), x: inout(f32) }, ({ x, y }, i) => ({
      x: x.get().add(y.at(i)),
    }));
    const [first, second] = [small(), small()];
    const filled = await outcome(engine, () => {
      const y = doubled(first);
      engine.fill(first, 5);
      return doubled(y);
    });
    expect([...filled.values]).toEqual([4, 8, 12]);
    const updated = await outcome(
      engine,
      () => engine.run(accumulate, 3, { y: doubled(second), x: second }).x,
    );
    expect([[...updated.values], updated.names]).toEqual([
      [3, 6, 9],
      ['accumulate', 'scale'],
    ]);
  });

  test('when the output is read twice, many times over, or only partly written', async () => {
    const total = kernel('total', { x: input(f32), y: output(f32) }, ({ x }) => {
      const sum = variable(f32(0));
      range(0, x.length, (j) => sum.set(sum.add(x.at(j))));
      return { y: sum };
    });
    const x = small();
    const twice = await outcome(engine, () => {
      const y = doubled(x);
      return engine.run(add, 3, { x: y, y }).z;
    });
    expect([...twice.values]).toEqual([4, 8, 12]);
    const often = await outcome(engine, () => engine.run(total, 2, { x: doubled(x) }).y);
    expect([[...often.values], often.names]).toEqual([
      [12, 12],
      ['scale', 'total'],
    ]);
    const partly = await outcome(engine, () =>
      doubled(engine.run(scale, 2, { a: 2, x, y: engine.allocate(f32, 3, 50) }).y),
    );
    expect([...partly.values]).toEqual([4, 8, 100]);
  });

  test('when the map asks for the length of its output', async () => {
    const countDown = kernel('countDown', { y: output(u32) }, ({ y }, i) => ({
      y: y.length.sub(i),
    }));
    const { values } = await outcome(engine, () => reduce(engine, engine.run(countDown, 10, {}).y));
    expect([...values]).toEqual([55]);
  });

  test('when the two together would span more bindings than there are', async () => {
    const narrow = await openEngine('cpu', { limits: { bindings: 6, bindingBytes: 4096 } });
    const x = narrow.allocate(f32, 2048, 1);
    const { names } = await outcome(
      narrow,
      () => narrow.run(add, 2048, { x, y: narrow.run(add, 2048, { x, y: x }).z }).z,
    );
    expect(names).toEqual(['add']);
  });

  test('outside a program, unless the buffer is large', async () => {
    for (const [length, dispatches] of [
      [3, 2],
      [100_000, 1],
    ]) {
      const x = engine.allocate(f32, length, 1);
      await engine.profile({ reset: true });
      const values = await engine.scope(() => doubled(doubled(x))).read();
      expect(values.every((value) => value === 4)).toBe(true);
      expect((await engine.profile()).dispatches).toBe(dispatches);
    }
  });
});
