import { describe, expect, test } from 'vitest';
import {
  add64,
  cos,
  deserialiseKernel,
  dot,
  exp,
  exp2,
  f32x2,
  f32x3,
  fromBits,
  input,
  interpret,
  kernel,
  length,
  log10,
  log2,
  lower,
  mul64,
  mulWide,
  OPS,
  output,
  packHalves,
  philox,
  pow,
  reciprocal,
  serialiseKernel,
  simplify,
  tan,
  toBits,
  u32x2,
  u32x4,
  unitFloat,
  unpackHalves,
  validate,
  type Value,
} from '../src/index.ts';
import { mapKernel, mismatches, operationsIn, randomWords, runMap } from './lowering-kit.ts';
import { argumentsFor, DERIVED, MEASURED, ulpError, worstError } from './maths-accuracy.ts';

type Float = Value<'f32'>;

function evaluate(build: (a: Float, b: Float) => Float, a: number[], b = a): number[] {
  const [x, y] = [a, b].map((values) => new Uint32Array(Float32Array.from(values).buffer));
  return [...new Float32Array(runMap(mapKernel('f32', 1, build), x, y).buffer)];
}

/** Runs `run`, and lists the float operations that met or made a subnormal, an infinity or a NaN. */
function outsideDomain(run: () => void): string[] {
  const found = new Set<string>();
  const isOrdinary = (x: number) => x === 0 || (Math.abs(x) >= 2 ** -126 && Math.abs(x) < Infinity);
  const watched = (['add', 'sub', 'mul', 'sqrt', 'floor', 'lt', 'gt', 'eq', 'ne'] as const).map(
    (op) => {
      const definition = OPS[op] as { evaluate: (typeof OPS)['add']['evaluate'] };
      const original = definition.evaluate;
      definition.evaluate = (args, scalar, to) => {
        const result = original(args, scalar, to);
        if (scalar !== 'f32') return result;
        const floats = (to === 'f32' ? [...args, result] : args).map((bits) =>
          fromBits('f32', bits),
        );
        const vanished = op === 'mul' && floats[2] === 0 && floats[0] * floats[1] !== 0;
        if (vanished || !floats.every(isOrdinary)) found.add(`${op} ${floats}`);
        return result;
      };
      return () => (definition.evaluate = original);
    },
  );
  try {
    run();
  } finally {
    for (const restore of watched) restore();
  }
  return [...found].slice(0, 5);
}

describe('elementary functions', () => {
  test.each(MEASURED)(
    '$name is within $bound ulp and never leaves the exact domain',
    (measured) => {
      const [a, b] = argumentsFor(measured, 200);
      const mapping = simplify(
        mapKernel('f32', measured.name === 'length' ? 1 : 4, measured.build),
      );
      let results!: Uint32Array;
      expect(outsideDomain(() => (results = runMap(mapping, a, b)))).toEqual([]);
      const worst = worstError(measured, a, b, results);
      expect(worst.ulps, `${worst.got} at ${worst.at}`).toBeLessThanOrEqual(measured.bound);
    },
  );

  test.each(DERIVED)('$name is within $bound ulp', (measured) => {
    const [a, b] = argumentsFor(measured, 100);
    const worst = worstError(measured, a, b, runMap(mapKernel('f32', 4, measured.build), a, b));
    expect(worst.ulps, `${worst.got} at ${worst.at}`).toBeLessThanOrEqual(measured.bound);
  });

  test('the checks above can fail', () => {
    expect(outsideDomain(() => evaluate((x) => x.mul(x), [1e-30]))).toHaveLength(1);
    expect([ulpError(1 + 3 * 2 ** -23, 1), ulpError(0, -0), ulpError(1, NaN)]).toEqual([
      3,
      Infinity,
      Infinity,
    ]);
  });

  test('huge angles and those closest to a quarter turn are reduced in full', () => {
    const angles = [1e9, 16367173 * 2 ** 72, 252.89820861816406, 3.4028234663852886e38];
    evaluate((x) => cos(x), angles).forEach((got, k) =>
      expect(ulpError(got, Math.cos(angles[k]))).toBeLessThan(1),
    );
  });

  test('powers of two and of ten are exact', () => {
    const exponents = Array.from({ length: 254 }, (_, k) => k - 126);
    const powers = exponents.map((k) => 2 ** k);
    expect(evaluate((x) => exp2(x), exponents)).toEqual(powers);
    expect(evaluate((x) => pow(2, x), exponents)).toEqual(powers);
    expect(evaluate((x) => log2(x), powers)).toEqual(exponents);
    const digits = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    expect(
      evaluate(
        (x) => log10(x),
        digits.map((k) => Number(`1e${k}`)),
      ),
    ).toEqual(digits);
    expect(evaluate((x) => reciprocal(x), powers.slice(0, 253))).toEqual(
      powers.slice(0, 253).toReversed(),
    );
  });

  test('fast mode takes native forms on a GPU, and only the cheaper ones on the CPU', () => {
    const source = deserialiseKernel(
      serialiseKernel(mapKernel('f32', 1, (x) => tan(exp(reciprocal(x))))),
    );
    const opsFor = (ieee: boolean) => {
      const lowered = lower(source, { ieee, lacks: [] }, { fast: true });
      validate(lowered);
      const [got] = runMap(lowered, Uint32Array.of(toBits('f32', -2)));
      expect(fromBits('f32', got)).toBeCloseTo(Math.tan(Math.exp(-0.5)), 6);
      return [...new Set(operationsIn(lowered).map(({ op }) => op))].toSorted();
    };
    expect(opsFor(false)).toEqual(['bitcast', 'nativeCos', 'nativeDiv', 'nativeExp', 'nativeSin']);
    expect(opsFor(true)).toContain('div');
    expect(opsFor(true).filter((op) => OPS[op].native)).toEqual([]);
  });

  test('dot adds in lane order, and length survives extreme scales', () => {
    expect(evaluate((x) => dot(f32x3(x, 1, 1), 1), [2 ** 24, 1])).toEqual([2 ** 24, 3]);
    const scales = [2 ** -125, 1, 2 ** 120];
    const measure = (x: Float) => length(f32x3(x.mul(2), x.mul(-3), x.mul(6)));
    expect(evaluate(measure, scales)).toEqual(scales.map((scale) => 7 * scale));
  });
});

test('64-bit integers agree with BigInt', () => {
  const [a, b] = [1, 2].map((seed) =>
    Uint32Array.of(0xffffffff, 0xffffffff, ...randomWords(400, seed)),
  );
  const [x, y] = [a, b].map((words) => new BigUint64Array(words.buffer));
  const run = (build: (p: Value<'u32x2'>, q: Value<'u32x2'>) => Value) =>
    new BigUint64Array(runMap(mapKernel('u32', 2, build as never), a, b).buffer);
  expect(run(add64)).toEqual(x.map((p, k) => p + y[k]));
  expect(run(mul64)).toEqual(x.map((p, k) => p * y[k]));
  expect(run((p, q) => mulWide(p.y, q.y))).toEqual(x.map((p, k) => (p >> 32n) * (y[k] >> 32n)));
});

describe('half floats', () => {
  /** The positive half float's value, with 2^16 standing for infinity. */
  const valueOf = (half: number) =>
    half < 0x400 ? half * 2 ** -24 : (1 + (half & 0x3ff) / 0x400) * 2 ** ((half >> 10) - 15);
  const halves = [
    0,
    1,
    2,
    0x3ff,
    0x400,
    0x7bff,
    ...randomWords(600, 3).map((word) => word % 0x7c00),
  ];

  test('unpack exactly', () => {
    const words = Uint32Array.from([
      ...halves.map((half) => half | ((half | 0x8000) << 16)),
      0x7c01fc00,
    ]);
    const lane = (k: number) => [
      ...new Float32Array(
        runMap(
          mapKernel('u32', 1, (word) => unpackHalves(word as never).lane(k)),
          words,
        ).buffer,
      ),
    ];
    expect(lane(0)).toEqual([...halves.map(valueOf), -Infinity]);
    expect(lane(1)).toEqual([...halves.map((half) => -valueOf(half)), NaN]);
  });

  test('pack to the nearest, with ties to even', () => {
    const cases = halves.flatMap((half) => {
      const tie = toBits('f32', (valueOf(half) + valueOf(half + 1)) / 2);
      return [
        [toBits('f32', valueOf(half)), half],
        [tie - 1, half],
        [tie, half + (half & 1)],
        [tie + 1, half + 1],
      ];
    });
    cases.push([1, 0], [toBits('f32', 1e-20), 0], [0x7f7fffff, 0x7c00], [0x7f800000, 0x7c00]);
    const floats = Uint32Array.from([...cases.map(([bits]) => bits), 0x7f800001]);
    const expected = Uint32Array.from([
      ...cases.map(([, half]) => half | ((half | 0x8000) << 16)),
      0x7e007e00,
    ]);
    const packing = mapKernel('f32', 1, (x) => packHalves(f32x2(x, x.neg())));
    expect(mismatches(runMap(packing, floats), expected, [floats])).toEqual([]);
  });
});

describe('random numbers', () => {
  const draw = kernel(
    'draw',
    { counter: input(u32x4), key: input(u32x2), out: output(u32x4) },
    ({ counter, key }, i) => ({ out: philox(counter.at(i), key.at(i)) }),
  );

  // The known-answer vectors that come with Random123.
  test.each([
    ['0 0 0 0', '0 0', '6627e8d5 e169c58d bc57ac4c 9b00dbd8'],
    [
      'ffffffff ffffffff ffffffff ffffffff',
      'ffffffff ffffffff',
      '408f276d 41c83b0e a20bc7c6 6d5451fd',
    ],
    [
      '243f6a88 85a308d3 13198a2e 03707344',
      'a4093822 299f31d0',
      'd16cfe09 94fdcceb 5001e420 24126ea1',
    ],
  ])('philox of %s under %s is %s', (...texts) => {
    const [counter, key, expected] = texts.map((text) =>
      Uint32Array.from(text.split(' '), (word) => parseInt(word, 16)),
    );
    const out = new Uint32Array(4);
    interpret(lower(draw, { ieee: false, lacks: ['mulHigh'] }), {
      count: 1,
      buffers: [counter, key, out],
    });
    expect(out).toEqual(expected);
  });

  test('unit floats reach 0 and stay below 1', () => {
    const units = runMap(
      mapKernel('u32', 1, (word) => unitFloat(word as never as Value<'u32'>)),
      Uint32Array.of(0xff, 0x80000000, 0xffffffff),
    );
    expect([...new Float32Array(units.buffer)]).toEqual([0, 0.5, 1 - 2 ** -24]);
  });
});
