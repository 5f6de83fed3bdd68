import { interpret, simplify, statementsIn } from '@isobit/ir';
import * as lang from 'isobit/lang';
import { expect, test } from 'vitest';
import * as builder from '../../../src/index.ts';
import { onEachBackend } from '../../../test/engines.ts';
import { interpreted, INPUTS, kernelOf } from './harness.ts';

const { atomic, collective, inout, input, kernel, output, storage, uniform } = lang;
const { f32, f32x2, f32x3, f32x4, i32, i32x2, u32, u32x2, u32x4 } = lang;

const kindsIn = (built) => statementsIn(simplify(built).body).map(({ kind }) => kind);

onEachBackend('marked kernels', (setup) => {
  const read = async (buffer) => [...(await buffer.read())];

  test('an early return sets only the outputs that it names', async () => {
    const parameters = { x: input(f32), a: output(f32), b: inout(i32), c: output(u32) };
    const built = kernel('early', parameters, ({ x, c }, i) => {
      'use kernel';
      if (i === 3) return;
      if (x[i] < 0) return { a: -1 };
      c[i] = x[i] * 2;
      return { a: i, b: -x[i] };
    });
    const { engine } = setup;
    const [x, b] = [Float32Array.of(1.75, -2, 3, 4), Int32Array.of(9, 9, 9, 9)].map((v) =>
      engine.buffer(v),
    );
    const { a, c } = engine.run(built, 4, { x, b });
    expect([await read(a), await read(b), await read(c)]).toEqual([
      [0, -1, 2, 0],
      [-1, 9, -3, 9],
      [3, 0, 6, 0],
    ]);
  });

  test('structs, vectors and matrices have operators, and members are assigned in place', async () => {
    const Particle = lang.struct({ place: f32x2, hits: u32, trail: lang.array(f32, 3) });
    const parameters = {
      turn: uniform(lang.matrix(2)),
      all: inout(Particle),
      pairs: output(f32, { slot: 2 }),
    };
    const built = kernel('move', parameters, ({ turn, all, pairs }, i) => {
      'use kernel';
      const particle = all[i];
      let step = f32x2(0, 0);
      for (let k = 0; k <= particle.hits; k++) step += (turn * particle.place) / 2;
      particle.place = -step + i;
      if (lang.any(particle.place > 2)) all[i].hits++;
      particle.trail[i + 1] = particle.trail[i] + 1;
      if (i > 0) all[i].place.y *= -1;
      step[i] += 1;
      step.yx = step - f32x2(1 - i, i);
      step = step.yx;
      const [first] = step;
      for (let k = 0; k < 2; k++) pairs[i * 2 + k] = first + step[k];
    });
    const { engine } = setup;
    const all = engine.buffer(
      Particle.pack([
        { place: [1, 2], hits: 0, trail: [1, 2, 3] },
        { place: [4, 6], hits: 1, trail: [4, 5, 6] },
      ]),
    );
    const { pairs } = engine.run(built, 2, {
      turn: [
        [0, 1],
        [-1, 0],
      ],
      all,
    });
    expect(Particle.unpack(await all.read())).toEqual([
      { place: [1, -0.5], hits: 0, trail: [1, 2, 3] },
      { place: [7, 3], hits: 2, trail: [4, 5, 6] },
    ]);
    expect(await read(pairs)).toEqual([-2, -0.5, -12, -2]);
  });

  test('+= on a collective is an emit, whose loop is counted', async () => {
    const built = kernel(
      'bins',
      { x: input(f32), bins: collective(i32, 'add') },
      ({ x, bins }, i) => {
        'use kernel';
        for (let k = 0; k < 100; k++) bins[Math.floor(x[i])]++;
        bins[2] -= i;
      },
    );
    const { engine } = setup;
    const [x, bins] = [engine.buffer(Float32Array.of(0.5, 1.5, 1.25, -1)), engine.allocate(i32, 3)];
    engine.run(built, 4, { x, bins });
    expect(await read(bins)).toEqual([100, 200, -6]);
  });

  test('workgroups share memory, atomics and storage', async () => {
    const parameters = { x: input(u32), sums: storage(u32), total: atomic(u32) };
    const built = kernel(
      'sum',
      parameters,
      ({ x, sums, total }, i) => {
        'use kernel';
        const [tile, lane] = [lang.workgroupArray(u32, 4), lang.localIndex()];
        tile[lane] = x[i];
        for (let half = 2; half > 0; half >>= 1) {
          lang.barrier();
          if (lane < half) tile[lane] += tile[lane + half];
        }
        if (lane > 0) return;
        sums[lang.workgroupIndex()] = tile[0];
        total[0] += tile[0];
      },
      { workgroupSize: 4 },
    );
    const { engine } = setup;
    const [sums, total] = [2, 1].map((length) => engine.allocate(u32, length));
    engine.run(built, 8, { x: engine.buffer(Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8)), sums, total });
    expect([await read(sums), await read(total)]).toEqual([[10, 26], [36]]);
  });
});

const smooth = (t) => {
  'use kernel';
  if (t < 0) return 0;
  return lang.smoothstep(0, 4, t) + lang.length(f32x2(3, 4) * t) + lang.clamp(t, 1, 2) + i32(t);
};

test('a marked helper gives the same numbers to plain JavaScript', () => {
  expect([smooth(-1), smooth(2), smooth(4)]).toEqual([0, 0.5 + 10 + 2 + 2, 1 + 20 + 2 + 4]);
  const inKernel = interpreted(kernelOf(({ v }) => smooth(v)));
  INPUTS.x.forEach((v, k) => expect(inKernel[k]).toBeCloseTo(smooth(v), 4));
  expect([f32(0.1), u32(-1), i32(-2.5), [...f32x3(1, f32x2(2, 3))]]).toEqual([
    Math.fround(0.1),
    2 ** 32 - 1,
    -2,
    [1, 2, 3],
  ]);
});

test('fn, grid and the library take any kind of number', () => {
  const halve = lang.fn('halve', [f32, i32], (t, times) => {
    'use kernel';
    for (let k = 0; k < times; k++) {
      if (t < 1) return -1;
      t /= 2;
    }
    return t;
  });
  const built = kernelOf(({ x, i }) => {
    'use kernel';
    const image = lang.grid(x, [4, 3], { edges: 'clamp' });
    const [column, row] = [i % 4, Math.floor(i / 4)];
    let left = 0;
    while (left + 1 < column) left++;
    const noise = lang.unitFloat(lang.philox(u32x4(i ^ 1, 0, 0, 0), u32x2(1, 2)).x);
    return (
      image.at(left, row - 1) +
      halve(i, 2) +
      lang.mix(0, i, 0.5) +
      lang.floor(noise) +
      lang.dot(i32x2(i, 1), f32x2(0.5, 2))
    );
  });
  const expected = INPUTS.x.map(
    (_, i) =>
      INPUTS.x[Math.max((i % 4) - 1, 0) + 4 * Math.max((i >> 2) - 1, 0)] +
      (i < 2 ? -1 : i / 4) +
      i +
      2,
  );
  expect(interpreted(built)).toEqual(expected);
  expect(halve(6, 1)).toBe(3);
});

test('vectors, masks and arrays of structs work as values', () => {
  const Pair = lang.struct({ key: u32, weights: lang.array(f32, 2) });
  const built = kernelOf(({ v, i }) => {
    'use kernel';
    const pairs = lang.localArray(Pair, 2);
    pairs[i & 1] = Pair({ key: i, weights: [v, 1] });
    pairs[1].key += 100;
    const [left] = lang.invocationId() - 1;
    const sides = lang.select(f32x2(v, -v) > 0, i, 0.5);
    const { x: whole } = lang.floor(f32x2(v, 0));
    const sum = pairs[1].weights.reduce((a, b) => a + b);
    return (
      pairs[1].key +
      sum +
      sides.x * 2 +
      sides.y +
      [0, 1][Math.abs(whole) % 2] +
      (lang.bitcast(v, u32) >>> 31) +
      (left < 0)
    );
  });
  const expected = INPUTS.x.map(
    (v, i) =>
      100 +
      (i & 1) * (i + v + 1) +
      (v > 0 ? i : 0.5) * 2 +
      (v < 0 ? i : 0.5) +
      (Math.floor(v) & 1) +
      (1 / v < 0) +
      (i === 0),
  );
  const out = new Float32Array(12);
  const buffers = [...Object.values(INPUTS), out].map(({ buffer }) => new Uint32Array(buffer));
  interpret(built, { count: 12, buffers, uniforms: [12, 1, 1] });
  expect(out).toEqual(expected);
});

test("the builder's spelling and marked code call each other", () => {
  const { range, select, variable } = builder;
  const larger = (a, b) => select(a.gt(b), a, b);
  const total = (x, n) => {
    'use kernel';
    let sum = 0;
    range(0, n, (k) => {
      sum += larger(x[k], f32(0));
    });
    return sum;
  };
  const built = kernelOf(({ x, i }) => variable(total(x, i)).mul(2));
  const expected = INPUTS.x.map(
    (_, i) => 2 * INPUTS.x.slice(0, i).reduce((s, v) => s + Math.max(v, 0), 0),
  );
  expect(interpreted(built)).toEqual(expected);
});

test('the effects of host code happen once, however often the kernel is built', () => {
  let [built, state] = [0, 0];
  const [log, draw] = [[], () => ++state];
  const kernelBuilt = kernelOf(({ v, i }) => {
    'use kernel';
    built++;
    log.push('start');
    let sum = draw();
    for (let k = 0; k < i; k++) sum += v;
    for (let k = 0; k < 40; k++) sum += draw();
    return sum;
  });
  expect([built, log, state]).toEqual([1, ['start'], 41]);
  expect(interpreted(kernelBuilt)).toEqual(INPUTS.x.map((v, i) => v * i + 861));
});

test('a host function under a kernel condition sees each change to its argument', () => {
  const first = (items) => items[0];
  const built = kernelOf(({ v }) => {
    'use kernel';
    if (v <= 0) return 0;
    const items = [0];
    return [1, 2, 3].reduce((sum, k) => ((items[0] = k), sum + first(items)), 0);
  });
  expect(interpreted(built)).toEqual(INPUTS.x.map((v) => (v > 0 ? 6 : 0)));
});

test('a long loop is one counted loop, and a short one is unrolled', () => {
  const summing = (rounds) =>
    kernelOf(({ x, v }) => {
      'use kernel';
      let sum = 0;
      for (let k = 0; k < rounds; k++) {
        if (sum > v) break;
        sum += x[k];
      }
      return sum;
    });
  expect(kindsIn(summing(1e9)).filter((kind) => kind === 'for')).toHaveLength(1);
  expect(kindsIn(summing(1e9))).toEqual(kindsIn(summing(100)));
  expect(kindsIn(summing(4))).not.toContain('for');
});

test('a marked kernel is made of the same operations as one from the builder', () => {
  const parameters = { n: uniform(u32), a: input(f32), b: input(f32x4), out: output(f32x4) };
  const written = kernel('product', parameters, ({ n, a, b }, i) => {
    'use kernel';
    let sum = f32x4(0);
    for (let k = 0; k < n; k++) sum += b[k] * a[i * n + k];
    return { out: sum };
  });
  const { range, variable } = builder;
  const built = builder.kernel('product', parameters, ({ n, a, b }, i) => {
    const sum = variable(builder.f32x4(0));
    range(0, n, (k) => sum.set(sum.add(b.at(k).mul(a.at(i.mul(n).add(k))))));
    return { out: sum };
  });
  const operationsIn = (each) =>
    statementsIn(simplify(each).body)
      .map((s) => s.expression?.op ?? s.expression?.kind ?? s.kind)
      .sort();
  expect(operationsIn(written)).toEqual(operationsIn(built));
});

test("isobit/lang has the builder's names, and takes plain numbers in every function of the library", async () => {
  expect(Object.keys(builder).filter((name) => !(name in lang))).toEqual([]);
  const maths = Object.keys(await import('../../ir/src/maths/index.ts'));
  expect(
    maths.filter(
      (name) => typeof lang[name] === 'function' && lang[name] === Reflect.get(builder, name),
    ),
  ).toEqual([]);
});

test.each(
  'acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log10 log1p log2 sin sinh sqrt tan tanh'.split(
    ' ',
  ),
)('Math.%s is near what JavaScript gives', (name) => {
  const found = interpreted(
    kernelOf(({ v }) => {
      'use kernel';
      return Math[name](v);
    }),
  );
  INPUTS.x.forEach((v, k) => {
    const expected = Math[name](v);
    if (!Number.isFinite(expected) || expected === 0) expect(found[k]).toBe(expected);
    else expect(Math.abs(found[k] / expected - 1)).toBeLessThan(5e-7);
  });
});
