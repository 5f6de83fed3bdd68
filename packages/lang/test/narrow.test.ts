import {
  clamped,
  collective,
  dot,
  f16,
  f16x2,
  f64,
  fn,
  grid,
  i16,
  i8,
  inout,
  input,
  kernel,
  localArray,
  output,
  storage,
  u16,
  u32,
  u8,
  u8x4,
  uniform,
  f32,
} from 'isobit/lang';
import { expect, test } from 'vitest';
import { nearestHalf } from '../../../conformance/src/oracles/halves.ts';
import { onEachBackendIfDeep } from '../../../test/engines.ts';

const a = Uint8Array.of(0, 1, 2, 5, 127, 128, 200, 254, 255, 3, 77, 9);
const b = Int16Array.of(-32768, 32767, -1, 0, 300, -300, 255, 1, 2, 3, 7, -9);
const h = Float32Array.of(0.1, -2.5, 2048, 65504, 2 ** -20, NaN, -0, 1, 3.5, 300.7, -1, 0.5).map(
  nearestHalf,
);

const LINES = [
  ({ a, b }, i) => {
    'use kernel';
    return a[i] + b[i];
  },
  ({ a }, i) => {
    'use kernel';
    return (a[i] + a[11 - i]) / 2;
  },
  ({ a }, i) => {
    'use kernel';
    return a[i] + a[i] - a[11 - i] * 3;
  },
  ({ a, b }, i) => {
    'use kernel';
    return a[i] < b[i] ? -a[i] : ~a[i] >> 1;
  },
  ({ a }, i) => {
    'use kernel';
    return a[i] * 1.5 - 20.5;
  },
  ({ h }, i) => {
    'use kernel';
    return h[i] + 1 + 1 - h[i];
  },
  ({ h, a }, i) => {
    'use kernel';
    return h[i] ? Math.floor(h[i] * a[i]) : 300;
  },
];

onEachBackendIfDeep('narrow types in marked code', (setup) => {
  test.each(LINES.map((line, k) => [k, line]))(
    'line %i stores what JavaScript would',
    async (_, line) => {
      const { engine } = setup;
      const outputs = {
        u8: output(u8),
        i8: output(i8),
        u16: output(u16),
        i16: output(i16),
        held: clamped(output(u8)),
        half: output(f16),
      };
      const built = kernel(
        'line',
        { a: input(u8), b: input(i16), h: input(f16), ...outputs },
        (p, i) => {
          'use kernel';
          const value = line(p, i);
          p.i8[i] = value;
          return { u8: value, u16: value, i16: value, held: value, half: value };
        },
      );
      const results = engine.run(built, a.length, {
        a: engine.buffer(a),
        b: engine.buffer(b),
        h: engine.buffer(h, f16),
      });
      const values = Array.from(a, (_, i) => line({ a, b, h }, i));
      const arrays = {
        u8: Uint8Array,
        i8: Int8Array,
        u16: Uint16Array,
        i16: Int16Array,
        held: Uint8ClampedArray,
      };
      for (const [name, Typed] of Object.entries(arrays))
        expect([...(await results[name].read())], name).toEqual([...Typed.from(values)]);
      expect([...(await results.half.read())]).toEqual(values.map(nearestHalf));
    },
  );

  test("a pixel's lanes go below zero as numbers do", async () => {
    const { engine } = setup;
    const sharpen = kernel(
      'sharpen',
      { x: input(u8x4), out: clamped(output(u8x4)) },
      ({ x }, i) => {
        'use kernel';
        return { out: x[i] * 2 - grid(x, [3]).at(2 - i) };
      },
    );
    const { out } = engine.run(sharpen, 3, { x: engine.buffer(a, u8x4) });
    const expected = Uint8ClampedArray.from(a, (byte, k) => 2 * byte - a[8 - k + 2 * (k % 4)]);
    expect([...(await out.read())]).toEqual([...expected]);
  });

  test.each([Uint8ClampedArray, Uint8Array])(
    'lanes are stored as in a typed array (%#)',
    async (Bytes) => {
      const { engine } = setup;
      const pixels = () => (Bytes === Uint8Array ? inout(u8x4) : clamped(inout(u8x4)));
      const built = kernel('paint', { x: pixels(), y: pixels(), z: pixels() }, ({ x, y, z }, i) => {
        'use kernel';
        const byte = new Bytes(1);
        byte[0] = x[i].a * 3.5 - 20;
        x[i].r = 1.7;
        for (let k = 1; k < 3; k++) x[i][k] = x[i][k] * 1.5 - 20;
        x[i].a = byte[0];
        y[i].rgb = y[i].rgb * 1.5 - 20;
        z[i] = z[i] * 1.5 - 20;
      });
      const [x, y, z] = [0, 1, 2].map(() => engine.buffer(Bytes.from(a), u8x4));
      engine.run(built, 3, { x, y, z });
      const scaled = (lanes) => [
        ...Bytes.from(a, (byte, k) => lanes(byte, byte * 1.5 - 20)[k % 4]),
      ];
      expect([...(await x.read())]).toEqual(
        scaled((old, next) => [1.7, next, next, old * 3.5 - 20]),
      );
      expect([...(await y.read())]).toEqual(scaled((old, next) => [next, next, next, old]));
      expect([...(await z.read())]).toEqual(scaled((_, next) => [next, next, next, next]));
    },
  );

  test('a double is rounded once into a lane of halves', async () => {
    const { engine } = setup;
    const built = kernel('once', { x: input(f64), out: output(f16x2) }, ({ x, out }, i) => {
      'use kernel';
      out[i].x = x[i];
      out[i].y = Number.isSafeInteger(x[i]);
    });
    const x = engine.buffer(Float64Array.of(2049.0000001, 3, 2 ** 53));
    const { out } = engine.run(built, 3, { x });
    expect([...(await out.read())]).toEqual([2050, 0, 3, 1, Infinity, 0]);
  });

  test('a difference of words is clamped by its value', async () => {
    const { engine } = setup;
    const out = clamped(output(u8, { slot: 2 }));
    const built = kernel('gap', { x: input(u32), out }, ({ x, out }, i) => {
      'use kernel';
      out[i * 2] = x[i] - 5;
      out[i * 2 + 1] = 5 - x[i];
    });
    const results = engine.run(built, 3, { x: engine.buffer(Uint32Array.of(0, 9, 0xfffffff0)) });
    expect([...(await results.out.read())]).toEqual([0, 5, 4, 0, 255, 0]);
  });

  test('a clamped sum is refused, since it would wrap', () => {
    const sums = clamped(collective(u8, 'add'));
    expect(() => kernel('sum', { sums }, () => {})).toThrow('"sums" cannot be clamped');
  });

  test('a vector of halves is rounded only where it is stored', async () => {
    const { engine } = setup;
    const built = kernel('grow', { x: input(f16x2), out: output(f16x2) }, ({ x }, i) => {
      'use kernel';
      const v = f16x2(x[i]);
      let w = x[i];
      w.x += 1;
      if (i > 0) w = -w;
      const sums = [x[i].y, 0];
      for (let k = 0; k < x.length; k++) sums[k % 2] += x[k].x;
      return { out: w + 1 + dot(v, x[i]) * 0 + (i > 0 ? sums[0] : x[i].y) - sums[1] * 0 };
    });
    const x = engine.buffer(Float32Array.of(2048, 0, 1, 2), f16x2);
    expect([...(await engine.run(built, 2, { x }).out.read())]).toEqual([2050, 1, 2048, 2048]);
  });

  test('the types convert, and arrays, uniforms and functions hold them', async () => {
    const { engine } = setup;
    const double = fn('double', [f16], (x) => {
      'use kernel';
      return x + x + 1;
    });
    const parameters = { gain: uniform(f16), bytes: storage(u8), out: output(f32, { slot: 5 }) };
    const built = kernel('convert', parameters, ({ gain, bytes, out }, i) => {
      'use kernel';
      const shorts = localArray(i16, 2);
      shorts[i] = 40000.5;
      bytes[i] += 200;
      bytes[i]++;
      let sum = gain;
      for (let k = 0; k < bytes.length + 2; k++) sum += gain;
      [shorts[i], u8(-bytes[i] - 0.5), f16(sum), double(2049 + i), f16x2(i + 0.1, 1).x].forEach(
        (value, k) => out.set(value, k),
      );
    });
    const { bytes, out } = engine.run(built, 1, {
      gain: 0.1,
      bytes: engine.buffer(Uint8Array.of(100)),
    });
    expect([...(await bytes.read()), ...(await out.read())]).toEqual([
      45,
      -25536,
      211,
      nearestHalf(4 * nearestHalf(0.1)),
      4097,
      nearestHalf(0.1),
    ]);
  });
});

test('in plain JavaScript, the types give the number that a buffer would hold', () => {
  expect([f16(0.1), f16(1 + 2 ** -11 + 2 ** -40), u8(-1), i8(200.7)]).toEqual([
    nearestHalf(0.1),
    1 + 2 ** -10,
    255,
    -56,
  ]);
});
