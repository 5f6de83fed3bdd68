/** What a GPU back end does only to a large dispatch: drop needless checks, and cut it into slices. */
import { createEngine } from '@isobit/engine';
import { inout, input, kernel, output, range, u32, u32x4, uniform, variable } from '@isobit/ir';
import { expect, onTestFinished, test } from 'vitest';
import { reduce, scatter } from '../src/index.ts';
import { backends, floats, oracle, words } from './helpers.ts';

const COUNT = 8192;

async function open(backend, options = {}) {
  const engine = await createEngine({ backend, selfTest: false, ...options });
  onTestFinished(() => engine.dispose());
  return engine;
}

const neighbours = kernel(
  'neighbours',
  { own: input(u32), ahead: input(u32), quads: input(u32), sums: inout(u32) },
  ({ own, ahead, quads, sums }, i) => {
    const quad = quads.vectorAt(i.mul(4), 4);
    return {
      sums: sums
        .get()
        .add(own.at(i))
        .add(ahead.at(i.add(1)))
        .add(quad.w),
    };
  },
);

test.each(backends)(
  '%s reads zero just past an end, and writes nothing past the count',
  async (backend) => {
    const engine = await open(backend);
    const data = words(4 * COUNT + 16);
    const whole = engine.buffer(data);
    // Each input is a view, so real words lie just beyond it.
    for (const [count, short] of [
      [COUNT, 0],
      [COUNT, 1],
      [COUNT + 1, 0],
      [COUNT + 3, 1],
    ]) {
      const lengths = [count, count + 1, 4 * count].map((length) => length - short);
      const [own, ahead, quads] = lengths.map((length) => whole.first(length));
      const at = (which, k) => (k < lengths[which] ? data[k] : 0);
      const sums = engine.allocate(u32, COUNT + 8, 7);
      engine.run(neighbours, count, { own, ahead, quads, sums });
      const expected = new Uint32Array(COUNT + 8).map((_, i) =>
        i < count ? 7 + at(0, i) + at(1, i + 1) + at(2, 4 * i + 3) : 7,
      );
      expect(await sums.read(), `${count}, short by ${short}`).toEqual(expected);
    }
  },
);

const iterate = kernel(
  'iterate',
  { rounds: uniform(u32), state: inout(u32), wide: output(u32x4) },
  ({ rounds, state }, i) => {
    const x = variable(state.get());
    range(0, rounds, () => x.set(x.mul(3).add(i)));
    return { state: x, wide: u32x4(i) };
  },
);

const LOW = [{ submitSteps: 3000 }, { submitSteps: 3000, gridSide: 16 }];

test.each(backends.flatMap((backend) => LOW.map((limits) => [backend, limits])))(
  '%s gives the same bits in slices, with %j',
  async (backend, limits) => {
    const engine = await open(backend, { limits });
    const length = 10_001;
    for (const count of [length, 7001]) {
      const state = engine.allocate(u32, length, 1);
      const onDevice = { buffer: engine.buffer(Uint32Array.of(count)), max: length };
      const { wide } = engine.run(iterate, count < length ? onDevice : count, { rounds: 2, state });
      expect(await state.read()).toEqual(
        new Uint32Array(length).map((_, i) => (i < count ? 9 + 4 * i : 1)),
      );
      expect(await wide.read(0, count)).toEqual(new Uint32Array(4 * count).map((_, k) => k >> 2));
    }
    const reals = floats(200_001);
    expect([...(await reduce(engine, engine.buffer(reals)).read())]).toEqual([oracle.sumOf(reals)]);
    const [indices, values] = [words(length, 2, 100), words(length)];
    const stored = scatter(
      engine,
      engine.allocate(u32, 100),
      engine.buffer(indices),
      engine.buffer(values),
    );
    const expected = new Uint32Array(100);
    indices.forEach((index, record) => (expected[index] = values[record]));
    expect(await stored.read()).toEqual(expected);
  },
);
