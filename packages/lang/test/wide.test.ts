import { interpret, KernelError } from '@isobit/ir';
import * as lang from 'isobit/lang';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { marked } from './harness.ts';

const { f32, f64, i32, i64, input, kernel, output, u64 } = lang;

const INPUTS = {
  ds: Float64Array.of(0.1, -2.5, 0, -0, 1e300, 5e-324, 4294967299.7, -1 / 3, 7, 2 ** 70 + 2 ** 30),
  fs: Float32Array.of(0.1, 3, -7.7, 1, 0, 2, 9.5, 1e-3, -4, 6),
  ns: Int32Array.of(3, -7, 0, 12, -1, 5, -20, 1, 2147483647, 70),
  ls: BigInt64Array.of(
    0n,
    -1n,
    5n,
    -77n,
    2n ** 62n,
    -(2n ** 63n),
    2n ** 53n + 1n,
    9n,
    -(2n ** 40n),
    3n,
  ),
  ws: BigUint64Array.of(0n, 1n, 2n ** 64n - 1n, 2n ** 63n, 77n, 2n ** 32n, 3n, 10n ** 19n, 64n, 2n),
};
const PARAMETERS = {
  ds: input(f64),
  fs: input(f32),
  ns: input(i32),
  ls: input(i64),
  ws: input(u64),
};
const TYPES = new Map([
  [Float64Array, f64],
  [BigInt64Array, i64],
  [BigUint64Array, u64],
]);

function kernelOf(compute, Result) {
  return kernel('case', { ...PARAMETERS, out: output(TYPES.get(Result)) }, (all, i) => {
    'use kernel';
    const { ds, fs, ns, ls, ws } = all;
    return { out: compute({ d: ds[i], f: fs[i], n: ns[i], l: ls[i], w: ws[i], i, ds, ls, ws }) };
  });
}

function inJavaScript(compute, Result) {
  const { ds, fs, ns, ls, ws } = INPUTS;
  return Result.from([...ds.keys()], (i) =>
    compute({ d: ds[i], f: fs[i], n: ns[i], l: ls[i], w: ws[i], i, ds, ls, ws }),
  );
}

function interpreted(built, Result) {
  const out = new Result(INPUTS.ds.length);
  const buffers = [...Object.values(INPUTS), out].map(({ buffer }) => new Uint32Array(buffer));
  interpret(built, { count: out.length, buffers });
  return out;
}

const sourceOf = (body) => `({ d, f, n, l, w, i, ds, ls, ws }) => { ${body} }`;

const DOUBLES = [
  'return d * 0.1 + Math.PI - d / 3;',
  'return d + f * 2 + n;',
  'return i / 3 + i * 0.1 + Math.sqrt(i);',
  'return (n > 0 ? 0.1 : 0.7) * d + [0.1, 0.2, 1 / 3][i % 3];',
  'let t = 0.1; for (let k = 0; k < i; k++) t *= 1.1; return t * d;',
  'let s = 0; for (let k = 0; k < i; k++) s += ds[k] * k; return s;',
  'let s = 1; if (n > 0) s = d; else if (n < -5) s = 1e-310; return s;',
  'return d % 0.3 + d ** 2;',
  'return Math.min(d, -0) + Math.max(d, 0.1) + Math.max(d, f);',
  'return Math.round(d) + Math.floor(d) + Math.sign(d) + Math.abs(d);',
  'return Math.fround(d) * 0.1;',
  'return (d | 0) + (d >>> 3) + (-d ^ 5);',
  'return ds[Math.floor(Math.abs(d)) % 10 | 0] + +Number.isInteger(d) + +isNaN(d / d) + (d ? 1 : 2);',
  'return ds[Math.floor(i * 0.7 + 5e9) - 5e9] + ds[Number(l % 2n + 2n ** 40n) - 2 ** 40 + 1];',
  'const a = new Float64Array(12); a[i] = 0.1; a[i + 1] += f; return a[i] + a[i + 1];',
  'const p = { x: 0.1, y: 0 }; for (let k = 0; k < i; k++) p.y += p.x; return p.y;',
  'return Number(l) + Number(w) / 7;',
  'return ds[w % 10n] + ds[3n] + +(typeof l === "bigint") + (w ? 1 : 0);',
  'return +(l < w) + 2 * +(w >= -1n) + 4 * +(l == w) + 8 * +(l !== 5n) + 16 * +(w > n) + 32 * +(l <= 9);',
];

const LONGS = [
  'return l * 6364136223846793005n + w - 1n;',
  'return l / 7n + (l % 1000n) + w / 3n + (w % 10n);',
  'return (l >> 3n) ^ (w >> 60n) ^ ~l ^ -w ^ (w & ~0xffn);',
  'return (1n << BigInt(i * 9)) + (l >> BigInt(i * 9)) + (w >> BigInt(i * 9)) + (l << BigInt(n % 9));',
  'let h = 14695981039346656037n; for (let k = 0; k < i; k++) h = BigInt.asUintN(64, (h ^ ws[k]) * 1099511628211n); return h >> 7n;',
  'let s = 0n; for (let k = 0n; k < w % 50n; k++) s += k * l; return s;',
  'let s = 0n; s++; if (n > 0) s--; return s + (n < 0 ? -3n : 4n);',
  'return BigInt.asIntN(40, l) / 3n + BigInt.asUintN(33, l) + l ** 3n;',
  'return ((l >> 8n) + BigInt(i)) / 3n + (((l >> 8n) - (1n << BigInt(i))) >> 1n) + (BigInt(i) * -7n) / 2n;',
  'return (BigInt(i) - BigInt(n)) / 2n + BigInt(Math.trunc(f)) + [1n, -2n, 3n][i % 3];',
  'const a = new BigInt64Array(10); a[i] = w; return a[i] / 2n;',
];

const CASES = [
  ...DOUBLES.map((body) => [body, Float64Array]),
  ...LONGS.map((body) => [body, BigInt64Array]),
];
const plain = (body) => new Function(`return ${sourceOf(body)}`)();

test.each(CASES)('%s', (body, Result) => {
  const [expected, compute] = [inJavaScript(plain(body), Result), marked(sourceOf(body))];
  expect(interpreted(kernelOf(compute, Result), Result)).toEqual(expected);
  expect(inJavaScript(compute, Result)).toEqual(expected);
});

test('vectors and the library take them, in a kernel and outside one', () => {
  const compute = marked(
    sourceOf(`const v = f64x3(d, 0.1, i) * 0.3 + 1; const q = u64x2(w, 5n) / 2n + 1n;
      return v.y + sqrt(2) + clamp(v.z, 1.1, 2.2) + f64(min(q.x, 99n) + countOneBits(w) + bitcast(d, u64) % 7n);`),
    undefined,
    lang,
  );
  const bits = new BigUint64Array(INPUTS.ds.buffer);
  const expected = inJavaScript(({ w, i }) => {
    const whole =
      (w / 2n < 99n ? w / 2n + 1n : 99n) + BigInt(w.toString(2).replaceAll('0', '').length);
    return (
      0.1 * 0.3 +
      1 +
      Math.SQRT2 +
      Math.min(Math.max(i * 0.3 + 1, 1.1), 2.2) +
      Number(whole + (bits[i] % 7n))
    );
  }, Float64Array);
  expect(interpreted(kernelOf(compute, Float64Array), Float64Array)).toEqual(expected);
  expect([f64(0.1), u64(-1), i64(2.9), lang.u32(2n ** 32n + 5n)]).toEqual([
    0.1,
    2n ** 64n - 1n,
    2n,
    5,
  ]);
});

test.each([
  ['return l + d;', /does not mix with an f64/],
  ['return l + 0.5;', /does not mix with the number 0.5/],
  ['return d;', /does not mix with an f64/],
  ['return l === 0 ? 1n : 2n;', /Write 0n/],
  ['return w / l;', /two u64 or two signed/],
  ['return w % 2n ** 64n;', /does not fit in 64 bits/],
  ['let best = -1n; if (n > 0) best = w; return best;', /chooses between/],
  ['return BigInt(d);', /whole number/],
  ['return i64(fn("half", [f32], (x) => x / 2)(d));', /expected f32 but got f64/],
])('%s is refused', (body, message) => {
  const build = () => kernelOf(marked(sourceOf(body), undefined, lang), BigInt64Array);
  expect(build).toThrow(KernelError);
  expect(build).toThrow(message);
});

onEachBackend('64-bit types in marked code', (setup) => {
  test('totals add up', async () => {
    const { engine } = setup;
    const parameters = {
      ds: input(f64),
      sum: lang.collective(f64, 'add'),
      count: lang.atomic(i64),
    };
    const total = kernel('total', parameters, ({ ds, sum, count }, i) => {
      'use kernel';
      sum[0] += ds[i];
      count[0] -= 1n << 40n;
    });
    const [sum, count] = [engine.allocate(f64, 1), engine.allocate(i64, 1, 1n)];
    engine.run(total, 3, {
      ds: engine.buffer(Float64Array.of(2 ** 60, 0.125, -(2 ** 60))),
      sum,
      count,
    });
    expect([...(await sum.read()), ...(await count.read())]).toEqual([0.125, 1n - (3n << 40n)]);
  });
});
