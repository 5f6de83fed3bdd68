import { interpret } from '@isobit/ir';
import * as lang from 'isobit/lang';
import { expect, test } from 'vitest';
import { checkKernel } from '../../../src/testing.ts';
import { onEachBackendIfDeep } from '../../../test/engines.ts';
import { INPUTS, interpreted, kernelOf, marked } from './harness.ts';

const { array, f32, f32x2, kernel, output, storage, struct, u32, uniform } = lang;

const Pair = struct({ a: f32, b: f32 });
const Item = struct({ a: f32, b: f32, left: Pair, right: Pair, list: array(f32, 2) });
const items = () =>
  [10, 20, 30].map((n) => ({
    a: n,
    b: n + 1,
    left: { a: n + 2, b: n + 3 },
    right: { a: n + 4, b: n + 5 },
    list: [n + 6, n + 7],
  }));

test.each([
  'const p = all[j]; all[k].a = 5; p.b = p.a;',
  'const p = all[j], q = all[k]; p.a += 1; q.a += 2; p.b = p.a * q.a;',
  'const p = all.at(j); if (k > 0) all[j].a = 9; p.a += 1;',
  'const p = all[j]; for (let n = 0; n <= k; n++) { p.b += p.a; all[n].a *= 2; }',
  'const p = all[j]; for (const q of all) q.a += p.a;',
  'const p = all[j]; all[j] = all[k]; all[k] = p;',
  'const p = all[j]; all[k] = fresh(); p.a = 1; all[2].b = p.a + p.b;',
  'const p = all[j]; all[j] = p; p.a = 1;',
  'const { left } = all[j]; all[k].left.a = 1; left.b = left.a;',
  'const p = all[j], { left } = p; p.left = { a: 1, b: 2 }; p.left.a = left.a; left.b = 0;',
  'const p = all[j]; [p.left, p.right] = [p.right, p.left]; p.left.a++;',
  'const p = all[j]; all[k].list[k] = 1; p.list[1 - k] += p.list[k];',
])('structs in a buffer are objects: %s', (statements) => {
  const source = `(all, j, k, fresh) => { ${statements} }`;
  const [change, fresh] = [marked(source), () => items()[2]];
  const parameters = { all: storage(Item), jk: lang.input(u32) };
  const built = kernel('change', parameters, ({ all, jk }) => {
    'use kernel';
    change(all, jk[0], jk[1], fresh);
  });
  for (const [j, k] of [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ]) {
    const [expected, memory] = [items(), Item.pack(items())];
    new Function(`return ${source}`)()(expected, j, k, fresh);
    const buffers = [new Uint32Array(memory.buffer), Uint32Array.of(j, k)];
    interpret(built, { count: 1, buffers });
    expect(Item.unpack(memory), `${j}, ${k}`).toEqual(expected);
  }
});

test.each([
  ['let s = 0; for (let k = 0; k < i; k++) s += ++localArray(f32, 2)[1]; return s;', (i) => i],
  ['let s = 0; for (let k = 0; k < i; k++) s += ++localArray(Pair, 1)[0].b; return s;', (i) => i],
  ['const p = f32x3(i, 1, 2); if (i > 3) p.y = 5; return p.y + p.length;', (i) => (i > 3 ? 8 : 4)],
  ['const all = f32x2(1, i).lanes(); return all[i & 1];', (i) => (i & 1 ? i : 1)],
  ['const all = localArray(Counted, 1), p = all[0]; p.n = i / 2; return p.n;', (i) => i >> 1],
  ['return grid(ns, [1, 1]).at(floor(f32x2(i, 0) / 16 + 1) - 1);', () => 3],
])('%s', (statements, expected) => {
  const scope = { ...lang, Pair, Counted: struct({ n: u32 }) };
  const got = interpreted(kernelOf(marked(`({ i, ns }) => { ${statements} }`, undefined, scope)));
  expect([...got]).toEqual([...got.keys()].map(expected));
});

test("a fn's result is the number that its body gave", () => {
  const before = lang.fn('before', [u32], marked('(n) => { return n - 1; }'));
  const cell = lang.fn('cell', [f32], marked('(t) => { return Math.floor(Math.abs(t) / 2); }'));
  const compute = marked('({ u, v, x }) => { return before(u) + x[cell(v)]; }', undefined, {
    before,
    cell,
  });
  const { x, us } = INPUTS;
  const expected = x.map((v, i) => Math.fround(us[i] - 1) + x[Math.floor(Math.abs(v) / 2)]);
  expect(interpreted(kernelOf(compute))).toEqual(expected);
});

onEachBackendIfDeep('elements', (setup) => {
  test('an output can be read, and set a member or a lane at a time', async () => {
    const parameters = {
      n: uniform(u32),
      sums: output(f32, { slot: 2 }),
      pairs: output(Pair),
      points: output(f32x2),
    };
    const built = kernel('parts', parameters, ({ n, sums, pairs, points }, i) => {
      'use kernel';
      sums.set(10, 1);
      for (let k = 0; k < n; k++) sums[2 * i] += sums[2 * i + 1] + i;
      pairs[i].b = sums[2 * i];
      points[i].y = pairs[i].b + pairs[i].a;
      points[i].x--;
    });
    const { sums, pairs, points } = setup.engine.run(built, 2, { n: 3 });
    expect([...(await sums.read())]).toEqual([30, 10, 33, 10]);
    expect(Pair.unpack(await pairs.read())).toEqual([
      { a: 0, b: 30 },
      { a: 0, b: 33 },
    ]);
    expect([...(await points.read())]).toEqual([-1, 30, -1, 33]);
  });
});

test('invocations that use different members of a struct do not race', () => {
  const built = kernel('spread', { all: storage(Item) }, ({ all }, i) => {
    'use kernel';
    all[0].list[i] = i;
    const [own, other] = [all[i], all[1 - i]];
    own.a += other.b;
  });
  expect(checkKernel(built, 2, { all: Item.pack(items()) })).toEqual([]);
});
