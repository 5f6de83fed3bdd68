import { describe, expect, test } from 'vitest';
import * as ir from '../src/index.ts';
import { f32, f32x2, f32x3, f32x4, i32, i32x2, input, kernel, output, u32 } from '../src/index.ts';
import { mapKernel, randomWords, runMap } from './lowering-kit.ts';
import { ulpError } from './maths-accuracy.ts';

/** The lanes of what `build` makes, as numbers. */
function valueOf(build) {
  let type;
  const once = kernel('once', { out: output(u32, { slot: 4 }) }, ({ out }) => {
    const made = build();
    const value = made.type.startsWith('bool') ? made.to(u32) : made;
    type = value.type;
    out.set(value.bitcast(u32));
  });
  const words = new Uint32Array(4);
  ir.interpret(once, { count: 1, buffers: [words] });
  const lanes = [...words.slice(0, ir.lanesOf(type))].map((word) =>
    ir.fromBits(ir.scalarOf(type), word),
  );
  return lanes.length === 1 ? lanes[0] : lanes;
}

describe('against doubles', () => {
  const each = (a, b, join) => a.map((lane, k) => join(lane, b[k]));
  const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const unit = (v) => v.map((lane) => Math.fround(lane / Math.hypot(...v)));
  const ofOne = () => 1;

  // Two vectors of length 1, and a number from 0 to 1. The error is in ulp of `scale`, or of the result.
  test.each([
    {
      name: 'mix',
      bound: 2,
      scale: (a, b, _t, k) => Math.max(Math.abs(a[k]), Math.abs(b[k])),
      build: (a, b, t) => ir.mix(a, b, t),
      ideal: (a, b, t) => each(a, b, (x, y) => x + (y - x) * t),
    },
    {
      name: 'fma',
      bound: 2,
      scale: (a, b, t, k) => Math.max(Math.abs(a[k] * b[k]), t),
      build: (a, b, t) => ir.fma(a, b, t),
      ideal: (a, b, t) => each(a, b, (x, y) => x * y + t),
    },
    {
      name: 'smoothstep',
      bound: 2,
      scale: ofOne,
      build: (a, _, t) => ir.smoothstep(-0.5, t, a),
      ideal: (a, _, t) =>
        a
          .map((x) => Math.min(Math.max((x + 0.5) / (t + 0.5), 0), 1))
          .map((x) => 3 * x ** 2 - 2 * x ** 3),
    },
    {
      name: 'fract',
      bound: 0.5,
      build: (a) => ir.fract(a.mul(4)),
      ideal: (a) => a.map((x) => (4 * x + 8) % 1),
    },
    {
      name: 'radians',
      bound: 1.5,
      build: (a) => ir.radians(a),
      ideal: (a) => a.map((x) => (x * Math.PI) / 180),
    },
    {
      name: 'degrees',
      bound: 1.5,
      build: (a) => ir.degrees(a),
      ideal: (a) => a.map((x) => (x * 180) / Math.PI),
    },
    {
      name: 'distance',
      bound: 3,
      build: (a, b) => f32x3(ir.distance(a, b)),
      ideal: (a, b) => a.map(() => Math.hypot(...each(a, b, (x, y) => x - y))),
    },
    {
      name: 'normalize',
      bound: 3,
      build: (a) => ir.normalize(a.mul(2 ** 100)),
      ideal: (a) => a.map((x) => x / Math.hypot(...a)),
    },
    {
      name: 'cross',
      bound: 1,
      scale: ofOne,
      build: (a, b) => ir.cross(a, b),
      ideal: ([x, y, z], [p, q, r]) => [y * r - z * q, z * p - x * r, x * q - y * p],
    },
    {
      name: 'reflect',
      bound: 3,
      scale: ofOne,
      build: (a, b) => ir.reflect(a, b),
      ideal: (a, b) => each(a, b, (x, n) => x - 2 * dot(a, b) * n),
    },
    {
      name: 'refract',
      bound: 4,
      scale: ofOne,
      build: (a, b) => ir.refract(a, b, 0.75),
      ideal: (a, b) =>
        each(
          a,
          b,
          (x, n) =>
            0.75 * (x - dot(a, b) * n) - n * Math.sqrt(1 - 0.75 ** 2 * (1 - dot(a, b) ** 2)),
        ),
    },
  ])('$name is within $bound ulp', ({ build, ideal, bound, scale }) => {
    const COUNT = 2000;
    const uniforms = [...randomWords(7 * COUNT, 5)].map((word) => Math.fround(word / 2 ** 31 - 1));
    const rows = Array.from({ length: COUNT }, (_, k) => uniforms.slice(7 * k, 7 * k + 7)).map(
      (row) => [unit(row.slice(0, 3)), unit(row.slice(3, 6)), Math.abs(row[6])] as const,
    );
    const parameters = { a: input(f32x3), b: input(f32x3), t: input(f32), out: output(f32x3) };
    const mapping = kernel('mapping', parameters, ({ a, b, t }, i) => ({
      out: build(a.at(i), b.at(i), t.at(i)),
    }));
    const out = new Float32Array(3 * COUNT);
    const columns = [0, 1, 2].map((k) => Float32Array.from(rows.flatMap((row) => row[k])));
    ir.interpret(mapping, {
      count: COUNT,
      buffers: [...columns, out].map(({ buffer }) => new Uint32Array(buffer)),
    });
    const errors = rows.flatMap((row, at) =>
      ideal(...row).map((wanted, k) => {
        const size = scale ? scale(...row, k) : Math.abs(wanted);
        return Math.abs(out[3 * at + k] - wanted) / 2 ** (Math.floor(Math.log2(size)) - 23);
      }),
    );
    expect(Math.max(...errors)).toBeLessThanOrEqual(bound);
  });

  test('normalVariate is within 4 ulp of the quantile, and odd about the middle', () => {
    const density = (z) => Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
    /** Marsaglia's series for the chance of lying between 0 and z. */
    const fromZero = (z) => {
      let [sum, term] = [z, z];
      for (let odd = 3; odd < 300; odd += 2) sum += term *= (z * z) / odd;
      return sum * density(z);
    };
    const random = [...randomWords(3000, 9)];
    const words = Uint32Array.from([
      0,
      1,
      0x7fffffff,
      ...random,
      ...random.map((word, k) => word >>> (k % 32)),
      ...random.map((word, k) => 0x7fffffff - (word >>> (1 + (k % 31)))),
    ]);
    const mapping = mapKernel('u32', 1, (word) => ir.normalVariate(word as never));
    const variates = new Float32Array(runMap(mapping, words).buffer);
    const errors = [...variates].map((z, k) =>
      ulpError(z, z - (fromZero(z) - ((words[k] + 0.5) / 2 ** 32 - 0.5)) / density(z)),
    );
    expect(Math.max(...errors)).toBeLessThanOrEqual(4);
    expect(
      new Float32Array(
        runMap(
          mapping,
          words.map((word) => ~word),
        ).buffer,
      ),
    ).toEqual(variates.map((z) => -z));
  });
});

test.each([
  [() => ir.sign(f32x4(-3, 0, 1e-45, NaN)), [-1, 0, 1, 0]],
  [() => ir.sign(i32x2(-7, 7)), [-1, 1]],
  [() => ir.step(1, f32x3(0.5, 1, 2)), [0, 1, 1]],
  [() => ir.clamp(u32(9), 2, 5), 5],
  [() => ir.max(0, f32x2(-1, 1)), [0, 1]],
  [() => ir.isNaN(f32x3(NaN, Infinity, 1)), [1, 0, 0]],
  [() => ir.isInf(f32x3(NaN, -Infinity, 1)), [0, 1, 0]],
  [() => ir.isFinite(f32x3(NaN, Infinity, 3e38)), [0, 0, 1]],
  [() => ir.any(f32x2(1, 2).gt(1)).and(ir.all(f32x2(1, 2).gt(1)).not()), 1],
  [() => ir.modf(f32(-2.25)).fract, -0.25],
  [() => ir.frexp(f32x2(-12, 2 ** -149)).exp, [4, -148]],
  [() => ir.ldexp(3, i32x2(-2, 4) as never), [0.75, 48]],
  [() => f32x3(5.5, -5.5, -4).rem(2), [1.5, -1.5, -0]],
  [() => ir.refract(f32x2(0.8, -0.6), f32x2(0, 1), 1.5), [0, 0]],
  [() => ir.faceForward(f32x2(1, 2), f32x2(1, 0), f32x2(1, 0)), [-1, -2]],
  [() => f32x4(1, 2, 3, 4).wzx, [4, 3, 1]],
  [() => f32x4(1, 2, 3, 4).bgra.rr, [3, 3]],
  [() => f32x2(1.5, -2.5).to(i32x2), [1, -2]],
  [() => ir.pack4x8unorm(f32x4(0, 0.5, 1, 7)), 0xffff8000],
  [() => ir.pack2x16snorm(f32x2(-2, 0.5)), 0x40008001],
  [() => ir.unpack4x8snorm(0x7f008081), [-1, -1, 0, 1]],
  [() => ir.unpack4xI8(0x01ff807f), [127, -128, -1, 1]],
  [() => ir.dot4U8Packed(0x01020304, 0xff000002), 263],
  [() => ir.quantizeToF16(f32(1 + 2 ** -12)), 1],
  [() => ir.extractBits(i32(0xf0), 4, 4), -1],
  [() => ir.insertBits(u32(0xffffffff), 0, 28, 8), 0x0fffffff],
  [() => ir.reverseBits(u32(6)), 0x60000000],
  [() => ir.firstLeadingBit(i32x2(-1, -9)), [-1, 3]],
])('exact result %#', (build, expected) => expect(valueOf(build), String(build)).toEqual(expected));

test.each([
  [() => ir.mix(u32(1) as never, 2, 3), /mix takes f32 or .*, not u32/],
  [() => (ir.step as Function)(f32(1)), /step takes 2 arguments but got 1/],
  [() => ir.mix(f32x2(1), f32x3(1) as never, 0), /expected f32x2 but got f32x3/],
  [() => f32x2(1).xyz, /f32x2 has no lane 2/],
  [() => f32x3(1).to(i32x2 as never), /cannot convert f32x3 to i32x2/],
])('a wrong argument is refused: %#', (build, message) =>
  expect(() => valueOf(build)).toThrow(message),
);
