import * as ir from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import {
  deserialiseKernel,
  f16,
  f16x2,
  f32,
  f64,
  i32,
  input,
  kernel,
  output,
  serialiseKernel,
  u16,
  u32,
} from '../../src/index.ts';
import { onEachBackend, onEachBackendIfDeep, takesRepeats } from '../../test/engines.ts';
import { Dice } from '../src/dice.ts';
import { halfFromBits, halfToBits } from '../src/oracles/halves.ts';
import { narrowProgram } from '../src/random/narrow/program.ts';
import { expectNarrowPrograms } from './narrow-programs.ts';

const ALL = Uint16Array.from({ length: 0x10000 }, (_, bits) => bits);
const VALUES = Array.from(ALL, halfFromBits);
const toEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

/** The first few places at which two lists of bits are over `ulps` apart. */
const misses = (actual, expected, ulps = 0) =>
  expected
    .flatMap((bits, k) =>
      Math.abs(actual[k] - bits) <= ulps ? [] : `${k}: ${actual[k]} for ${bits}`,
    )
    .slice(0, 4);

describe('halves on the host', () => {
  test('the oracle has the values that the standard lists', () => {
    expect([1, 0x3ff, 0x400, 0x3555, 0x3c01, 0x7bff, 0xc000].map(halfFromBits)).toEqual([
      2 ** -24,
      1023 * 2 ** -24,
      2 ** -14,
      0.333251953125,
      1 + 2 ** -10,
      65504,
      -2,
    ]);
  });

  test('each is read rightly, and each tie and its neighbours round rightly', () => {
    expect(VALUES.filter((value, bits) => !Object.is(ir.fromBits('f16', bits), value))).toEqual([]);
    const near = VALUES.flatMap((value, bits) => {
      const tie =
        Math.abs(value) === 65504 ? value * (65520 / 65504) : (value + VALUES[bits + 1]) / 2;
      return [value, tie, tie * (1 + 2 ** -52), tie * (1 - 2 ** -52)];
    }).concat(1e300, -1e-300);
    expect(near.filter((x) => ir.toBits('f16', x) !== halfToBits(x))).toEqual([]);
  });
});

onEachBackend('narrow types', (setup) => {
  test('random programs give what typed arrays do', () =>
    expectNarrowPrograms(setup.engine, 10, takesRepeats(setup.backend) ? 60 : 4));
});

onEachBackendIfDeep('halves', (setup) => {
  async function mapped(from, to, data, compute) {
    const { engine } = setup;
    const map = kernel('map', { x: input(from), out: output(to) }, ({ x }, i) => ({
      out: compute(x.at(i)),
    }));
    const x = engine.buffer(data).as(from);
    const { out } = engine.run(map, x.length, { x });
    return (to === f16 ? out.as(u16) : out).read();
  }

  test.each([
    ['neg', (x) => -x],
    ['abs', Math.abs],
    ['sqrt', Math.sqrt],
    ['floor', Math.floor],
    ['ceil', Math.ceil],
    ['trunc', Math.trunc],
    ['round', toEven],
  ])('%s is right for all 65,536', async (name, oracle) => {
    const bits = await mapped(f16, f16, ALL, (x) => x[name]());
    expect(
      misses(
        bits,
        VALUES.map((x) => halfToBits(oracle(x))),
      ),
    ).toEqual([]);
  });

  const FUNCTIONS =
    'exp expm1 log log2 log10 log1p cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh';
  test.each([
    ...FUNCTIONS.split(' ').map((name) => [name, Math[name]]),
    ['exp2', (x) => 2 ** x],
    ['rsqrt', (x) => 1 / Math.sqrt(x)],
  ])('%s is the nearest half or the next for all 65,536', async (name, oracle) => {
    const bits = await mapped(f16, f16, ALL, Reflect.get(ir, name));
    expect(
      misses(
        bits,
        VALUES.map((x) => halfToBits(oracle(x))),
        1,
      ),
    ).toEqual([]);
  });

  test('all 65,536 convert, and keep their bits through copies and bitcasts', async () => {
    const saturated = (low, high) =>
      VALUES.map((x) => Math.min(Math.max(Math.trunc(x), low), high) || 0);
    const floats = new Uint32Array(Float32Array.from(VALUES).buffer);
    const asBits = await mapped(f16, u32, ALL, (x) => f32(x).bitcast(u32));
    expect(
      misses(
        asBits,
        VALUES.map((x, k) => (Number.isNaN(x) ? 0x7fc00000 : floats[k])),
      ),
    ).toEqual([]);
    expect(misses(await mapped(f16, i32, ALL, i32), saturated(-(2 ** 31), 2 ** 31 - 1))).toEqual(
      [],
    );
    expect(misses(await mapped(f16, u32, ALL, u32), saturated(0, 2 ** 32 - 1))).toEqual([]);
    expect(misses(await mapped(u16, f16, ALL, f16), [...ALL].map(halfToBits))).toEqual([]);
    expect(misses(await mapped(f16, f16, ALL, (x) => x), [...ALL])).toEqual([]);
    const recast = (x) => x.bitcast(f16).bitcast(u32);
    expect(misses(await mapped(u16, u16, ALL, recast), [...ALL])).toEqual([]);
  });

  test.each([
    [f32, Float32Array, 2 ** -23],
    [f64, Float64Array, 2 ** -52],
  ])('wider floats beside each tie round once', async (type, Floats, step) => {
    const ties = VALUES.map((value, bits) => (value + VALUES[bits + 1]) / 2).concat(
      65520,
      1e-42,
      1e38,
    );
    const x = Floats.from(ties.flatMap((tie) => [tie, tie * (1 + step), tie * (1 - step)]));
    expect(misses(await mapped(type, f16, x, f16), Array.from(x, halfToBits))).toEqual([]);
  });

  test('arithmetic on random pairs rounds correctly, and fma rounds once', async () => {
    const dice = new Dice(5);
    // Few digits make many ties, which a tiny addend then decides.
    const x = Uint16Array.from(
      { length: 90000 },
      (_, k) => dice.word() & (k < 45000 ? 0xffff : [0xffff, 0xff00, 0x8003][k % 3]),
    );
    const bits = await mapped('f16x3', 'f16x4', x, (v) => {
      const [sum, product] = [v.x.add(v.y), f16x2(v.x.mul(v.y), v.x.div(v.y))];
      return ir.f16x4(sum, product, ir.fma(v.x, v.y, v.z));
    });
    let twiceRounded = 0;
    const expected = Array.from({ length: x.length / 3 }, (_, k) => {
      const [a, b, c] = [0, 1, 2].map((lane) => halfFromBits(x[3 * k + lane]));
      if (halfToBits(Math.fround(a * b + c)) !== halfToBits(a * b + c)) twiceRounded++;
      return [a + b, a * b, a / b, a * b + c].map(halfToBits);
    });
    expect(twiceRounded).toBeGreaterThan(100);
    expect(misses(Array.from(bits, halfToBits), expected.flat())).toEqual([]);
  });

  test('stored kernels give the same', async () => {
    for (let seed = 10; seed < 16; seed++) {
      const program = narrowProgram(seed);
      const stored = deserialiseKernel(serialiseKernel(program.kernel));
      expect(await program.run(setup.engine, stored)).toEqual(program.expected());
    }
  });
});
