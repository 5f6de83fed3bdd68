import { f64, seededRandom } from '@isobit/engine';
import * as ir from '@isobit/ir';
import { expect, test } from 'vitest';
import { ulpsFrom } from '../../../conformance/src/oracles/long-maths.ts';
import { isDeep, onEachBackendIfDeep } from '../../../test/engines.ts';

const SAMPLES = Number(process.env.ISOBIT_SAMPLES ?? (isDeep ? 4000 : 40));
const random = seededRandom(64);
const unit = () => random() + random() / 2 ** 32;
const between = (low, high) => () => low + (high - low) * unit();
const sized = (low, high) => () => (1 + unit()) * 2 ** Math.floor(between(low, high)());
const signed = (draw) => () => (random() < 0.5 ? -draw() : draw());
const near = (centre) => () => centre * (1 + signed(sized(-54, -2))());
const belowOne = signed(() => 1 - sized(-53, -2)());
const [POSITIVE, ANY, SMALL] = [
  sized(-1074, 1023),
  signed(sized(-1074, 1023)),
  signed(sized(-60, -1)),
];
const TINY = signed(sized(-1074, -1));
const quarterTurns = () => (Math.round(sized(0, 40)()) * Math.PI) / 2;
/** Of all doubles, the nearest to a whole number of quarter turns. */
const NEAREST = 6381956970095103 * 2 ** 797;

const ANGLES = [ANY, SMALL, between(-7, 7), sized(18, 24), quarterTurns, () => NEAREST];
const POWERS = [between(-710, 709.7), between(-2, 2), SMALL, TINY];
const LOGARITHMS = [POSITIVE, between(0.5, 2), near(1)];
const RATIOS = [between(-1, 1), SMALL, TINY, belowOne];
/** A power whose result is anywhere in the range. */
const powerOf = (draw) => () => {
  const x = draw();
  return [x, between(-744, 709)() / Math.log(x)];
};

/** The hard ranges of each function. */
const RANGES = {
  exp: [...POWERS, between(-745, -700)],
  exp2: [...POWERS, between(-1074, 1023.9)],
  expm1: [...POWERS, between(-40, 40)],
  sinh: [...POWERS, between(709, 710.4)],
  cosh: [...POWERS, between(709, 710.4)],
  tanh: [...POWERS, between(-20, 20)],
  ...{ log: LOGARITHMS, log2: LOGARITHMS, log10: LOGARITHMS },
  log1p: [POSITIVE, ...RATIOS],
  ...{ sin: ANGLES, cos: ANGLES, tan: ANGLES, asin: RATIOS, acos: RATIOS, atanh: RATIOS },
  atan: [ANY, SMALL, between(-3, 3)],
  asinh: [ANY, SMALL, between(-3, 3), sized(24, 32)],
  acosh: [sized(0, 1023), between(1, 3), () => 1 + sized(-52, 0)(), sized(24, 32)],
  cbrt: [ANY, between(1, 8)],
  rsqrt: [POSITIVE],
  reciprocal: [sized(-1023, 1023)],
  pow: [
    ...[...LOGARITHMS, between(1.38, 1.44), between(0.69, 0.72)].map(powerOf),
    () => [between(-9, 9)(), Math.round(between(-99, 99)())],
  ],
  ...Object.fromEntries(
    ['atan2', 'hypot'].map((name) => [
      name,
      [ANY, between(-1, 1), sized(-1074, -1000), sized(1000, 1022)].map((draw) => () => [
        draw(),
        draw(),
      ]),
    ]),
  ),
};

const SPECIAL = [0, 5e-324, 0.5, 1, 2, 3, 2.5, 710, 746, 1e22, Number.MAX_VALUE, Infinity]
  .flatMap((x) => [x, -x])
  .concat(NaN);
const PAIRS = SPECIAL.flatMap((x) => SPECIAL.map((y) => [x, y]));

/** JavaScript's own, with C's special cases. */
const HOST = {
  ...Object.fromEntries(Object.keys(RANGES).map((name) => [name, Math[name]])),
  exp2: (x) => (x < -1080 ? 0 : 2 ** x),
  rsqrt: (x) => 1 / Math.sqrt(x),
  reciprocal: (x) => 1 / x,
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
  hypot: (x, y) => (Number.isNaN(x) || Number.isNaN(y) ? NaN : Math.hypot(x, y)),
};

const library = { ...ir, hypot: (x, y) => ir.length(ir.construct('f64x2', [x, y])) };
const arityOf = (name) => (['pow', 'atan2', 'hypot'].includes(name) ? 2 : 1);

onEachBackendIfDeep('functions of doubles', (setup) => {
  function applied(body, rows, type = f64.type) {
    const { engine } = setup;
    const parameters = { x: ir.input(type), y: ir.input(type), z: ir.output(type) };
    const mapped = ir.kernel('mapped', parameters, ({ x, y }, i) => ({
      z: body(x.at(i), y.at(i)),
    }));
    return engine.scope(() => {
      const [x, y] = [0, 1].map((k) =>
        engine.buffer(
          Float64Array.from(rows, (row) => row[k] ?? 0),
          type,
        ),
      );
      return [engine.run(mapped, x.length, { x, y }).z.read()];
    })[0];
  }

  test.each(Object.keys(RANGES))('%s is within 2 ulp, and has its special values', async (name) => {
    const body = (...args) => library[name](...args.slice(0, arityOf(name)));
    const drawn = RANGES[name].flatMap((draw) =>
      Array.from({ length: SAMPLES }, () => [draw()].flat()),
    );
    const rows = [...drawn, ...(arityOf(name) === 2 ? PAIRS : SPECIAL.map((x) => [x]))];
    while (rows.length % 3 !== 0) rows.push(rows[0]);
    const results = await applied(body, rows);
    let worst = { ulps: 0 };
    rows.forEach((row, at) => {
      const host = HOST[name](...row);
      const isPlain =
        row.every((x) => Number.isFinite(x) && x !== 0) && Number.isFinite(host) && host !== 0;
      const isFlat = /^(tanh|expm1)$/.test(name) && Math.abs(row[0]) > 800;
      if (!isPlain || isFlat) return expect(results[at], `${name}(${row})`).toBe(host);
      const ulps = ulpsFrom(name, results[at], ...row);
      if (ulps > worst.ulps) worst = { ulps, row };
    });
    if (SAMPLES > 1000) console.log(name, worst.ulps.toFixed(2));
    expect(worst.ulps, `${name}(${worst.row})`).toBeLessThan(1.6);
    if (isDeep ? name !== 'hypot' : name === 'sin' || name === 'pow')
      expect(await applied(body, rows, 'f64x3')).toEqual(results);
  });

  test('what can be exact is', async () => {
    const whole = Array.from({ length: 22 }, (_, k) => k + 1);
    const exact = async (body, rowOf, expected = whole) =>
      expect([...(await applied(body, whole.map(rowOf)))]).toEqual(expected);
    await exact(
      (x) => ir.log10(x),
      (k) => [Number(`1e${k}`)],
    );
    await exact(
      (x) => ir.log2(x),
      (k) => [1 << k],
    );
    await exact(
      (x) => ir.cbrt(x),
      (k) => [k * k * k],
    );
    await exact(
      (x) => ir.exp2(x),
      (k) => [k],
      whole.map((k) => 1 << k),
    );
    await exact(
      ir.pow,
      (k) => [3, k],
      whole.map((k) => Number(3n ** BigInt(k))),
    );
  });

  test("the remainder is JavaScript's", async () => {
    const draws = [ANY, between(-99, 99), sized(-1074, -990)];
    const rows = [
      ...PAIRS,
      ...draws.flatMap((draw) => Array.from({ length: 999 }, () => [draw(), draw()])),
    ];
    const expected = Float64Array.from(rows, ([x, y]) => x % y);
    expect(await applied((x, y) => x.rem(y), rows)).toEqual(expected);
    expect(await applied((x, y) => x.rem(y), rows, 'f64x2')).toEqual(expected);
  });

  test('frexp and ldexp take a double apart and round it once', async () => {
    const rows = [...SPECIAL, ...Array.from({ length: 99 }, ANY)].map((x) => [x]);
    const joined = (x) => ir.ldexp(ir.frexp(x).fract, ir.frexp(x).exp);
    expect([...(await applied(joined, rows))]).toEqual(rows.flat());
    expect([...(await applied((x) => ir.frexp(x).fract, [[-12], [5e-324]]))]).toEqual([-0.75, 0.5]);
    const shifts = [
      [1.5, -1074],
      [1 + 2 ** -52, -1075],
      [5e-324, 2097],
      [1, 1024],
      [-1, -(2 ** 31)],
    ];
    const shifted = await applied((x, y) => ir.ldexp(x, y.to('i32')), shifts);
    expect([...shifted]).toEqual([1e-323, 5e-324, 2 ** 1023, Infinity, -0]);
  });

  test('geometry takes doubles', async () => {
    const of = async (body, a, b) => [
      ...(await applied(
        body,
        a.map((x, k) => [x, b[k]]),
        'f64x3',
      )),
    ];
    const [tiny, up] = [1 + 2 ** -40, [0, 0, 1]];
    expect(await of(ir.cross, [tiny, 0, 0], [0, 1, 0])).toEqual([0, 0, tiny]);
    expect(await of((v) => ir.normalize(v), [3 * 2 ** 1000, 0, 2 ** 1002], up)).toEqual([
      0.6, 0, 0.8,
    ]);
    expect(await of(ir.distance, [3, 4, 1], up)).toEqual([5, 5, 5]);
    expect(await of(ir.reflect, [tiny, 0, -1], up)).toEqual([tiny, 0, 1]);
    expect(await of((v, n) => ir.refract(v, n, 1), [0.6, 0, -0.8], up)).toEqual([
      0.6,
      0,
      expect.closeTo(-0.8, 15),
    ]);
    expect(await of((v, n) => ir.faceForward(v, v, n), [tiny, 2, 1], up)).toEqual([-tiny, -2, -1]);
  });
});
