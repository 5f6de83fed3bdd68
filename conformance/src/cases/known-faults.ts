/** Wrong answers that other engines and drivers have shipped. */
import {
  collective,
  f32,
  f32x4,
  fn,
  i32,
  i32x4,
  localArray,
  shuffle,
  input,
  kernel,
  output,
  range,
  u32,
  variable,
} from '@isobit/ir';
import golden from '../../golden/known-faults.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

function integerAnswers(): Case {
  const answers = kernel(
    'answers',
    { x: input(i32), out: output(i32, { slot: 12 }) },
    ({ x, out }) => {
      const three = x.at(6).bitcast(u32);
      [
        i32(12568701).or(771751936),
        x.at(0).or(771751936),
        x.at(0).or(x.at(1)),
        i32(91).rem(x.at(2)),
        x.at(3).rem(x.at(2)),
        i32(-1).rem(768),
        x.at(4).rem(768),
        x.at(4).rem(x.at(5)),
        i32(-1).rem(x.at(5)),
        ...[
          u32(4294967294).rem(three),
          x.at(7).bitcast(u32).rem(3),
          x.at(4).bitcast(u32).shr(31),
        ].map((word) => word.bitcast(i32)),
      ].forEach((answer, position) => out.set(answer, position));
    },
  );
  return defineCase({
    name: 'integers do not pass through floats, and remainders keep their sign',
    async run(engine) {
      const x = engine.buffer(Int32Array.of(12568701, 771751936, 7, 91, -1, 768, 3, -2));
      return { answers: await engine.run(answers, 1, { x }).out.read() };
    },
    expected: () => ({
      answers: Int32Array.of(784320637, 784320637, 784320637, 0, 0, -1, -1, -1, -1, 2, 2, 1),
    }),
  });
}

function byteSum(): Case {
  const [words, run] = [1 << 20, 256];
  const bytes = (): Uint8Array => new Uint8Array(new Dice(4).words(words).buffer);
  const addBytes = kernel(
    'addBytes',
    { x: input(u32), total: collective(u32, 'add') },
    ({ x, total }, i) => {
      const sum = variable(u32(0));
      range(0, run, (k) => {
        const word = x.at(i.mul(run).add(k));
        for (const shift of [0, 8, 16, 24]) sum.set(sum.add(word.shr(shift).and(0xff)));
      });
      total.emit(0, sum);
    },
  );
  return defineCase({
    name: 'the sum of 4M bytes is exact',
    large: true,
    async run(engine) {
      const x = engine.buffer(new Uint32Array(bytes().buffer));
      const { total } = engine.run(addBytes, words / run, { x, total: engine.allocate(u32, 1) });
      return { total: await total.read() };
    },
    expected: () => ({ total: Uint32Array.of(bytes().reduce((sum, byte) => sum + byte, 0)) }),
  });
}

function twoSetsOfBuffers(): Case {
  const twice = kernel('twice', { x: input(f32), out: output(f32) }, ({ x }, i) => ({
    out: x.at(i).mul(2),
  }));
  return defineCase({
    name: 'one kernel run on two sets of buffers fills both',
    async run(engine) {
      const sets = [Float32Array.of(1, 2, 3), Float32Array.of(4, 5, 6)].map((data) => ({
        x: engine.buffer(data),
        out: engine.allocate(f32, 3),
      }));
      for (const set of sets) engine.run(twice, 3, set);
      return { first: await sets[0].out.read(), second: await sets[1].out.read() };
    },
    expected: () => ({ first: Float32Array.of(2, 4, 6), second: Float32Array.of(8, 10, 12) }),
  });
}

function roundedLiterals(): Case {
  const rounded = fn('rounded', [f32], (a) =>
    f32x4(a.trunc(), a.floor(), a.neg().ceil(), a.round()),
  );
  const scale = kernel('scale', { x: input(f32x4), out: output(f32x4) }, ({ x }, i) => ({
    out: rounded(0.007).mul(x.at(i)),
  }));
  return defineCase({
    name: 'a literal that a function rounds to zero still gives a product its sign',
    async run(engine) {
      const x = engine.buffer(Float32Array.of(-3, -3, -3, -3), f32x4);
      return { products: await engine.run(scale, 1, { x }).out.read() };
    },
    expected: () => ({ products: Float32Array.of(-0, -0, 0, -0) }),
  });
}

function swizzledZeros(): Case {
  const invert = kernel('invert', { out: output(i32x4, { slot: 4 }) }, ({ out }) => {
    const array = localArray(i32x4, 2);
    const sources = [
      variable(i32x4(0)).get(),
      array.at(1),
      array.at(7),
      localArray(i32, 8).vectorAt(1, 4),
    ];
    sources.forEach((zeros, position) => out.set(shuffle([zeros], [2, 2, 0, 1]).not(), position));
  });
  return defineCase({
    name: 'zeros that a compiler can see survive a swizzle',
    run: async (engine) => ({ inverted: await engine.run(invert, 1, {}).out.read() }),
    expected: () => ({ inverted: new Int32Array(16).fill(-1) }),
  });
}

export const knownFaults: Area = {
  name: 'known-faults',
  golden,
  cases: () => [
    integerAnswers(),
    byteSum(),
    twoSetsOfBuffers(),
    roundedLiterals(),
    swizzledZeros(),
  ],
};
