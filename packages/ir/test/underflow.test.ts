import { describe, expect, test } from 'vitest';
import { runInterpreted, samplePrograms } from '../../../conformance/src/random/index.ts';
import {
  barrier,
  f32,
  input,
  kernel,
  loopWhile,
  lower,
  output,
  range,
  routinesIn,
  select,
  statementsIn,
  toBits,
  u32,
  uniform,
  validate,
  variable,
  when,
  type Target,
} from '../src/index.ts';
import { onFlushingDevice } from './flushing-device.ts';
import { mapKernel, mismatches, operationsIn, randomWords, runMap } from './lowering-kit.ts';

const GPU: Target = { ieee: false, lacks: [] };
const IEEE: Target = { ieee: true, lacks: [] };
const { fround } = Math;

const wordsOf = (...values: number[]) => Uint32Array.from(values, (x) => toBits('f32', x));
const floatsOf = (words: Uint32Array) => new Float32Array(words.buffer);
const onGpu = (source, a: Uint32Array, b = a) =>
  onFlushingDevice(() => runMap(lower(source, GPU), a, b));
const gradualRoutinesOf = (lowered) =>
  routinesIn(lowered.body).filter(({ name }) => name.startsWith('gradual'));

describe('on a device that flushes subnormals', () => {
  test('unlowered arithmetic loses them, so the tests below can fail', () => {
    const halve = mapKernel('f32', 1, (a) => a.mul(0.5));
    expect(onFlushingDevice(() => runMap(halve, Uint32Array.of(6)))).toEqual(Uint32Array.of(0));
    expect(onGpu(halve, Uint32Array.of(6))).toEqual(Uint32Array.of(3));
  });

  test.each([
    ['add', (x, y) => x + y, 0x81ffffff, 0],
    ['sub', (x, y) => x - y, 0x8fffffff, 0],
    ['mul', (x, y) => x * y, 0x80ffffff, 0x3e800000],
    ['div', (x, y) => x / y, 0x80ffffff, 0x3f800000],
  ] as const)('%s rounds once among them', (op, ideal, mask, offset) => {
    const a = randomWords(1000, 3).map((word) => word & mask);
    // Few digits make exact ties, and many make the ones that only seem so.
    const b = randomWords(1000, 4).map(
      (word, k) => (word & mask & (k % 4 ? -1 : ~0xfffff)) + offset,
    );
    const expected = wordsOf(...Array.from(floatsOf(a), (x, k) => ideal(x, floatsOf(b)[k])));
    const source = mapKernel('f32', 4, (x, y) => x[op](y));
    expect(mismatches(onGpu(source, a, b), expected, [a, b])).toEqual([]);
  });

  test('a division that becomes a multiplication keeps them', () => {
    const halve = mapKernel('f32', 1, (a) => a.div(2));
    expect(onGpu(halve, Uint32Array.of(6, 0x800002))).toEqual(Uint32Array.of(3, 0x400001));
  });

  test('a loop runs again from the values that it began with', () => {
    const damp = mapKernel('f32', 1, (a, b) => {
      const [speed, place] = [variable(a), variable(b)];
      range(0, 40, () => {
        speed.set(speed.mul(0.25));
        place.set(place.add(speed));
      });
      return place.sub(speed);
    });
    const [speeds, places] = [wordsOf(1, 1e-15, 3e-38, 0, 1e-44), wordsOf(1, 0, -1e-38, -0, 1e-45)];
    const expected = Array.from(floatsOf(speeds), (speed, k) => {
      let place = floatsOf(places)[k];
      for (let step = 0; step < 40; step++) place = fround(place + (speed = fround(speed * 0.25)));
      return place - speed;
    });
    expect(onGpu(damp, speeds, places)).toEqual(wordsOf(...expected));
  });

  test('a loop that flushing would make endless ends', () => {
    const doublings = mapKernel('f32', 1, (a) => {
      const [x, count] = [variable(a), variable(u32(0))];
      loopWhile(
        () => x.lt(1),
        () => {
          x.set(x.mul(2));
          count.set(count.add(1));
        },
      );
      return count;
    });
    expect(onGpu(doublings, wordsOf(2 ** -149, 0.25))).toEqual(Uint32Array.of(149, 2));
  });

  test('ordinary values and zeros never take the second attempt', () => {
    const source = mapKernel('f32', 1, (a, b) => {
      const total = variable(f32(0));
      range(0, 3, () => total.set(total.add(a.mul(b))));
      return total;
    });
    const lowered = lower(source, GPU);
    const firstAttempt = { ...lowered, body: lowered.body.filter(({ kind }) => kind !== 'if') };
    const flag = statementsIn(lowered.body).find(({ kind }) => kind === 'if').condition;
    const store = lowered.body.at(-1);
    const flagged = {
      ...lowered,
      body: [
        ...firstAttempt.body.slice(0, -1),
        {
          kind: 'if',
          condition: flag,
          accept: [{ ...store, value: u32(1).operand() }],
          reject: [],
        },
      ],
    };
    expect(gradualRoutinesOf(firstAttempt)).toEqual([]);
    const [a, b] = [wordsOf(0, -0, 1e-12, 3e38, NaN, 1e-30), wordsOf(1, 0, 1e-12, 2, 1, 1)];
    expect([...runMap(flagged, a, b)]).toEqual([0, 0, 0, 0, 0, 1]);
  });

  test('a kernel that declares normal floats still divides correctly', () => {
    const [a, b] = [1, 2].map((seed) =>
      randomWords(2000, seed).map((word) => (word & 0x9fffffff) + 0x30000000),
    );
    a.set(wordsOf(0, -0));
    const source = { ...mapKernel('f32', 1, (x, y) => x.div(y)), normalFloats: true };
    const quotients = floatsOf(a).map((x, k) => x / floatsOf(b)[k]);
    expect(floatsOf(onGpu(source, a, b))).toEqual(quotients);
  });

  test('what cannot underflow, or is declared not to, stays native', () => {
    const provable = mapKernel('f32', 1, (a, b) => a.floor().mul(0.1).add(b.add(1)));
    const product = mapKernel('f32', 1, (a, b) => a.mul(b));
    expect(gradualRoutinesOf(lower(product, GPU))).toHaveLength(1);
    for (const lowered of [
      lower(provable, GPU),
      lower({ ...product, normalFloats: true }, GPU),
      lower(product, { ...GPU, keepsSubnormals: true }),
    ])
      expect(gradualRoutinesOf(lowered)).toEqual([]);
  });

  test('a barrier under a condition on uniform floats stays uniform', () => {
    const parameters = { dt: uniform(f32), x: input(f32), out: output(f32) };
    const source = kernel(
      'meeting',
      parameters,
      ({ dt, x }, i) => {
        const [time, own] = [variable(f32(0)), variable(x.at(i))];
        range(0, 4, () => {
          time.set(time.add(dt));
          own.set(own.mul(own));
        });
        when(time.gt(1), barrier);
        return { out: own };
      },
      { workgroupSize: 4 },
    );
    expect(() => validate(lower(source, GPU))).not.toThrow();
  });

  test('long arithmetic takes turns at a few copies of the gradual form', () => {
    const filter = (mul, add, sub, abs) => (a, b) => {
      let [even, odd] = [a, b];
      for (let tap = 1; tap <= 60; tap++) {
        [even, odd] = [sub(mul(odd, 0.75), even), add(mul(even, 0.125), tap % 20 ? b : abs(odd))];
      }
      return even;
    };
    const onDevice = ['mul', 'add', 'sub', 'abs'].map(
      (op) =>
        (x, ...rest) =>
          x[op](...rest),
    );
    const ideal = filter(
      (x, y) => fround(x * y),
      (x, y) => fround(x + y),
      (x, y) => fround(x - y),
      Math.abs,
    );
    const [a, b] = [5, 6].map((seed) => randomWords(6, seed).map((word) => word & 0x80ffffff));
    const expected = floatsOf(a).map((x, k) => ideal(x, floatsOf(b)[k]));
    for (const lanes of [1, 3]) {
      const source = mapKernel('f32', lanes, filter(...onDevice));
      expect(floatsOf(onGpu(source, a, b))).toEqual(expected);
      const calls = statementsIn(lower(source, GPU).body).filter((s) => s.expression?.routine);
      expect(calls.length).toBeLessThan((240 * lanes) / 10);
    }
  });

  test('few loops are repeated for a driver that caps them', () => {
    const source = mapKernel('f32', 1, (a, b) => {
      const x = variable(a);
      for (let stage = 0; stage < 8; stage++) range(0, 2, () => x.set(x.mul(b)));
      return x;
    });
    const lowered = lower(source, { ...GPU, loopCap: 65535 });
    expect(statementsIn(lowered.body).filter((statement) => statement.body)).toHaveLength(10);
    const halved = onFlushingDevice(() => runMap(lowered, wordsOf(2 ** -120), wordsOf(0.5)));
    expect(halved).toEqual(wordsOf(2 ** -136));
  });

  test.each([20, 120])('random programs of up to %i steps keep their results', (size) => {
    for (const program of samplePrograms({ runs: 720 / size, seed: 5, size, scheduled: true })) {
      const lowered = lower(program.kernel, GPU);
      validate(lowered);
      expect(onFlushingDevice(() => runInterpreted({ ...program, kernel: lowered }))).toEqual(
        runInterpreted(program),
      );
    }
  });
});

describe.each([GPU, IEEE])('NaN, with ieee $ieee', (target) => {
  const PAYLOAD = 0xff812345;
  const run = (build, ...pairs: number[][]) => {
    const [a, b] = [0, 1].map((side) => Uint32Array.from(pairs, (pair) => pair[side]));
    const lowered = lower(mapKernel('f32', 1, build), target);
    return [...onFlushingDevice(() => runMap(lowered, a, b))];
  };
  const [ZERO, ONE] = wordsOf(0, 1);

  test('a copy keeps its bits where it merges with a result', () => {
    const choose = (a, b) => select(b.gt(0), a.mul(2), a);
    expect(run(choose, [PAYLOAD, ZERO], [PAYLOAD, ONE])).toEqual([PAYLOAD, 0x7fc00000]);
  });

  test('so does a variable, until a loop updates it', () => {
    const repeat = (a, b) => {
      const x = variable(a);
      range(0, b.to('u32'), () => x.set(x.mul(2)));
      return x;
    };
    expect(run(repeat, [PAYLOAD, ZERO], [PAYLOAD, ONE])).toEqual([PAYLOAD, 0x7fc00000]);
  });

  test.each(['neg', 'abs', 'min', 'max', 'floor'])('%s gives the one NaN', (op) => {
    expect(run((a, b) => a[op](b), [PAYLOAD, ONE])).toEqual([0x7fc00000]);
  });
});

test('a chain of operations on the CPU looks for NaN once', () => {
  const source = mapKernel('f32', 1, (a, b) => {
    const x = variable(a);
    range(0, 9, () => x.set(x.mul(b).add(a).max(0)));
    return x;
  });
  expect(operationsIn(lower(source, IEEE)).filter(({ op }) => op === 'ne')).toHaveLength(1);
});
